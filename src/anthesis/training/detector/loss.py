"""Task-aligned assignment of predictions to boxes, with quality focal and complete-IoU losses."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_iou, complete_box_iou_loss

from anthesis.training.detector.crops import Sample

_POSITIVES_PER_BOX = 8
_MAX_ANCHOR_RATIO = 3.5
_BOX_WEIGHT = 2.0


def detection_loss(
    corners: Tensor, logits: Tensor, priors: Tensor, samples: list[Sample]
) -> Tensor:
    targets, weights = torch.zeros_like(logits), torch.ones_like(logits)
    matched = torch.zeros_like(corners)
    with torch.no_grad():
        for image, sample in enumerate(samples):
            # An object that the crop cut down to a sliver is neither a target nor background.
            slivers = torch.as_tensor(sample.slivers_px).to(corners)
            weights[image, (box_iou(slivers, corners[image]) > 0.2).any(dim=0)] = 0
            if len(sample.classes):
                truth = torch.as_tensor(sample.corners_px).to(corners)
                classes = torch.as_tensor(sample.classes, device=corners.device)
                scores = logits[image].sigmoid().T[classes]
                chosen, owners, quality = _assign(truth, corners[image], scores, priors)
                targets[image, chosen, classes[owners]] = quality
                weights[image, chosen] = 1
                matched[image, chosen] = truth[owners]
            for (left, top, right, bottom), unlabelled in sample.unlabelled:
                x, y = priors[:, 0], priors[:, 1]
                inside = (x >= left) & (x < right) & (y >= top) & (y < bottom)
                unknown = inside[:, None] & torch.as_tensor(unlabelled, device=inside.device)
                weights[image, unknown & (targets[image] == 0)] = 0

    focus = weights * (targets - logits.sigmoid()).abs() ** 1.5
    score_loss = focus * functional.binary_cross_entropy_with_logits(
        logits, targets, reduction="none"
    )
    quality = targets.amax(dim=-1)
    positive = quality > 0
    box_loss = complete_box_iou_loss(corners[positive], matched[positive]) * quality[positive]
    return (score_loss.sum() + _BOX_WEIGHT * box_loss.sum()) / quality.sum().clamp(min=len(samples))


def _assign(
    truth: Tensor, corners: Tensor, scores: Tensor, priors: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The predictions that answer for a true box, the box of each, and its target score."""
    centres, sizes = (truth[:, :2] + truth[:, 2:]) / 2, truth[:, 2:] - truth[:, :2]
    reach = torch.maximum(sizes[:, None] * 0.35, priors[:, 4:])
    near = ((centres[:, None] - priors[:, :2]).abs() <= reach).all(dim=-1)
    misfit = (sizes[:, None] / priors[:, 2:4]).log().abs().amax(dim=-1).exp()
    fits = misfit <= misfit.amin(dim=1, keepdim=True).clamp(min=_MAX_ANCHOR_RATIO)

    overlaps = box_iou(truth, corners)
    alignment = scores.clamp(min=1e-4).sqrt() * overlaps.clamp(min=0.02) ** 4 * (near & fits)
    cutoff = alignment.topk(_POSITIVES_PER_BOX, dim=1).values[:, -1:]
    wanted = (alignment >= cutoff) & (alignment > 0)
    chosen = wanted.any(dim=0).nonzero()[:, 0]
    owners = torch.where(wanted, overlaps, -1)[:, chosen].argmax(dim=0)
    # The root keeps a certain flower with a fuzzy outline from scoring like a doubtful one.
    best = (overlaps * wanted).amax(dim=1).clamp(min=0.01).sqrt()
    return (
        chosen,
        owners,
        (alignment[owners, chosen] / alignment.amax(dim=1)[owners]) * best[owners],
    )
