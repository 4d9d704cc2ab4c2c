"""Writes a trained network as one ONNX file that carries its card, and reads its weights back."""

import copy
import logging
import warnings
from pathlib import Path

import onnx
import torch

from anthesis.datasets.entries import name_key
from anthesis.errors import UserError
from anthesis.files import write_whole
from anthesis.inference.card import METADATA_KEY, OUTPUTS, ModelCard
from anthesis.inference.prepare import COARSEST_STRIDE_PX
from anthesis.training.network import Network


def export(network: torch.nn.Module, card: ModelCard, path: Path) -> None:
    """The file takes any batch, and without a shape in the card any image of whole strides."""
    dimension = torch.export.Dim
    shape = {0: dimension("batch")}
    if not card.input_shape_px:
        shape[1] = COARSEST_STRIDE_PX * dimension("rows")
        shape[2] = COARSEST_STRIDE_PX * dimension("columns")
    width_px, height_px = card.input_shape_px or (128, 96)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            copy.deepcopy(network).cpu().eval().to(memory_format=torch.contiguous_format),
            (torch.zeros(2, height_px, width_px, 3, dtype=torch.uint8),),
            input_names=["images"],
            output_names=OUTPUTS[card.kind],
            dynamic_shapes=(shape,),
            opset_version=18,
            # ONNX Runtime folds batch norms on loading. Unfolded, the weights can be trained on.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes a stack trace on each node, with paths of the machine that trained it.
    for owner in (model.graph, *model.graph.node, *model.graph.initializer, *model.graph.input):
        owner.ClearField("metadata_props")
    model.graph.ClearField("value_info")
    drop_zero_biases(model.graph)
    write_model(model, card, path)


def write_model(model: onnx.ModelProto, card: ModelCard, path: Path) -> None:
    onnx.helper.set_model_props(model, {METADATA_KEY: card.model_dump_json()})
    write_whole(path, model.SerializeToString())


def drop_zero_biases(graph: onnx.GraphProto) -> None:
    """The exporter computes them at run time, which blocks folding and doubles the cost."""
    zeros = {node.output[0] for node in graph.node if node.op_type == "Expand"}
    for node in graph.node:
        if node.op_type == "Conv" and zeros.intersection(node.input[2:]):
            del node.input[2]
    needed = {port.name for port in graph.output}
    for number, node in reversed(list(enumerate(graph.node))):
        if needed.isdisjoint(node.output):
            del graph.node[number]
        else:
            needed.update(node.input)


def inherit(network: Network, card: ModelCard, path: Path, parent: ModelCard) -> None:
    """Every layer that the two share. Labels are matched by name, so their order is free."""
    stored = {
        tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load(path).graph.initializer
    }
    own = network.state_dict()
    learnt = [name for name, _ in network.named_parameters()]
    if any(name.startswith("backbone.") and name not in stored for name in learnt):
        raise UserError(
            f"{path} cannot be trained further. Give a model as `anthesis train` wrote it."
        )
    # What has no layer's name, such as the anchors, and the last layers belong to the new data.
    shared = [name for name in own if name in stored and "." in name]
    shared = [name for name in shared if name.split(".")[0] not in network.LAST_LAYERS]
    network.load_state_dict({name: stored[name] for name in shared}, strict=False)
    if parent.kind == card.kind:
        numbers = {name_key(label): number for number, label in enumerate(parent.labels)}
        network.adopt_head(stored, [numbers.get(name_key(label)) for label in card.labels])
