"""`anthesis serve`: its answers and refusals in this process, and the command in a browser."""

import base64
import io
import re
import shutil
import signal
import socket
import subprocess

import cv2
import onnx.parser
import polars as pl
import pytest
import toy
import toy_roots
from foreign_toy import ultralytics_metadata, write_yolo
from playwright.sync_api import expect, sync_playwright
from workflow_runs import ENVIRONMENT, require_programs

from anthesis.commands import serve as command
from anthesis.errors import UserError
from anthesis.inference.card import METADATA_KEY, ModelCard
from anthesis.inference.folder import predict_folder
from anthesis.inference.session import open_model
from anthesis.serve.app import MAX_UPLOAD_BYTES, create_app
from anthesis.serve.subjects import model_subject

LABELS = ["red", "<i>green", "=blue"]
FLOWERS = cv2.imencode(".png", toy.picture(flowers=2)[..., ::-1])[1].tobytes()


def write_model(path, kind):
    """A label's score is its channel's mean, and a pixel's label its brightest channel."""
    if kind == "detect":
        return toy.write_model(path)
    name = {"classify": "scores", "regress": "values"}.get(kind)
    ports = f"float[1, 3] {name}, float[1, 3, h, w] maps" if name else "uint8[1, h, w] mask"
    last = f"{name} = ReduceMean<keepdims = 0>(maps, both)" if name else "mask = Cast<to = 2>(best)"
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["" : 18]>
        toy (uint8[1, h, w, 3] images) => ({ports}) <float white = {{255}}, int64[2] both = {{2, 3}}> {{
            numbers = Cast<to = 1>(images)
            planes = Transpose<perm = [0, 3, 1, 2]>(numbers)
            maps = Div(planes, white)
            best = ArgMax<axis = 1, keepdims = 0>(maps)
            {last}
        }}""")  # noqa: E501
    shape = (96, 128) if name else None
    card = ModelCard(kind=kind, labels=LABELS, input_size_px=128, input_shape_px=shape)
    model.metadata_props.add(key=METADATA_KEY, value=card.model_dump_json())
    onnx.save(model, path)
    return path


def client_of(path):
    return create_app(model_subject(open_model(path), path)).test_client()


@pytest.fixture
def client(tmp_path):
    return client_of(toy.write_model(tmp_path / "toy.onnx"))


@pytest.mark.parametrize(
    ("kind", "fact"),
    [
        ("detect", ["flower", "2"]),
        ("classify", ["Class", "red"]),
        ("regress", ["=blue", f"{toy.picture(flowers=2)[..., 2].mean() / 255:.4f}"]),
        ("segment", ["<i>green", "1,008 px (100.00%)"]),
    ],
)
def test_every_kind_gives_the_table_of_predict(tmp_path, kind, fact):
    model, image = write_model(tmp_path / "model.onnx", kind), tmp_path / "a.png"
    image.write_bytes(FLOWERS)
    client = client_of(model)
    assert "<i>" not in client.get("/").text
    reply = client.post("/analyse", data=FLOWERS).json
    assert fact in reply["facts"]
    assert reply["picture"].startswith("data:image/jpeg;base64,")
    saved = client.post("/table.csv", json=[row | {"path": "a.png"} for row in reply["rows"]])
    assert ",=blue" not in saved.text
    predicted = predict_folder(open_model(model), image, None)[0]
    table = pl.read_csv(io.StringIO(saved.text.replace("'=", "=")), schema=predicted.schema)
    assert table.equals(predicted)


def test_another_tools_detector_is_served_under_its_own_names(tmp_path):
    metadata = ultralytics_metadata(["bud", "open flower"])
    fields = "centre, size, tiny, sure"
    model = write_yolo(tmp_path / "m.onnx", fields=fields, metadata=metadata, in_columns=True)
    red = toy_roots.section(stele=None, vessels=())
    red[red[..., 0] > 0, 1] = 51
    content = toy_roots.save(tmp_path / "a.png", red).read_bytes()
    assert client_of(model).post("/analyse", data=content).json["facts"] == [["open flower", "1"]]


def test_the_threshold_is_the_users_to_set(client):
    assert client.post("/analyse?number=0.9", data=FLOWERS).json["facts"] == [["flower", "0"]]
    for typed in ("0", "nan", "high"):
        assert (
            "from 0.05 to 1" in client.post(f"/analyse?number={typed}", data=FLOWERS).json["error"]
        )


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "localhost.other.invalid"}, 403),
        ({"Origin": "https://other.invalid"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
    ],
)
def test_only_the_page_itself_is_answered(client, headers, status):
    reply = client.post("/analyse", data=FLOWERS, headers=headers)
    assert reply.status_code == status
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


def test_bad_uploads_are_refused_with_a_reason(client):
    claimed = {"CONTENT_LENGTH": str(MAX_UPLOAD_BYTES + 1)}
    reply = client.post("/analyse", data=FLOWERS, environ_overrides=claimed)
    assert (reply.status_code, reply.json["error"]) == (413, "the file is over the limit of 200 MB")
    assert client.post("/analyse", data=FLOWERS[:99]).json["warning"].startswith("unreadable")
    assert client.post("/table.csv", json=[{"path": "a.png"}]).status_code == 400


def test_the_command_says_what_stops_it(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as own, pytest.raises(UserError, match="is taken"):
        command.serve("starter", port=own.getsockname()[1], device="cpu")
    with pytest.raises(UserError, match="are for `anthesis serve roots`"):
        command.serve("starter", um_per_px=1.2)
    monkeypatch.setattr(command, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=re.escape('".[serve]"')):
        command.serve("starter")


@pytest.fixture
def address(tmp_path):
    require_programs("chromium")
    models = toy_roots.write_root_models(tmp_path)
    options = [f"--{name.replace('_', '-')}={path}" for name, path in models.items()]
    words = ["anthesis", "serve", "roots", "--port=0", *options]
    with subprocess.Popen(words, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGTERM)


_DROP = """([name, encoded]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(encoded), c => c.charCodeAt(0))], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def test_a_person_measures_sections_in_a_browser(address, tmp_path):
    section = toy_roots.save(tmp_path / "=<b>1.png", toy_roots.section())
    bare = toy_roots.save(tmp_path / "bare.png", toy_roots.section(stele=None, vessels=()))
    (tmp_path / "notes.png").write_text("not an image")
    with (tmp_path / "huge.tif").open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("request", lambda r: r.url.startswith(address) or problems.append(r.url))
        page.goto(address)
        page.set_input_files("#files", [section, tmp_path / "notes.png", tmp_path / "huge.tif"])
        page.evaluate(_DROP, [section.name, base64.b64encode(bare.read_bytes()).decode()])
        page.wait_for_selector("#download:enabled")
        cards = page.locator("#results figure")
        expect(cards.first).to_contain_text(re.compile(r"=<b>1.png\s*Root diameter41\d px"))
        assert cards.first.locator("img").evaluate("image => image.decode().then(() => true)")
        expect(cards.nth(2)).to_contain_text("over the limit of 200 MB")
        expect(page.locator("#status")).to_have_text("4 images, 1 left out of the CSV")

        page.get_by_label("Micrometres per pixel").fill("-1")
        expect(page.locator("#download")).to_be_disabled()
        page.get_by_label("Micrometres per pixel").fill("2")
        with page.expect_download() as download:
            page.click("#download")
        table = pl.read_csv(download.value.path())
        page.click("#clear")
        expect(cards).to_have_count(0)
        browser.close()
    assert not problems
    assert table.select("path", "status", "metaxylem_count").rows() == [
        ("'=<b>1.png", "ok", 2),
        ("notes.png", "unreadable", None),
        ("'=<b>1.png (2)", "no_stele", None),
    ]
    assert table["root_diameter_um"][0] == pytest.approx(832, rel=0.01)
