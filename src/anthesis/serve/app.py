"""The page and its two requests. The server keeps nothing: the page holds the results."""

import base64
import os
import re
import threading
from pathlib import Path
from typing import Any

import cv2
import flask
import polars as pl
from werkzeug.exceptions import HTTPException

from anthesis.bundled import PACKAGE
from anthesis.serve.subjects import Finding, NumberField, Subject
from anthesis.store.decode import UnreadableImageError
from anthesis.tables.csv_copy import csv_bytes

MAX_UPLOAD_BYTES = 200_000_000  # holds 29 megapixels of 16-bit colour, uncompressed
TOO_LARGE = f"the file is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB"
_MOST_AT_ONCE = min(os.cpu_count() or 1, 2)  # each holds a decoded image
# At any port, since an SSH tunnel may change it.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_REPORT_FILES = PACKAGE / "report" / "static"


def create_app(subject: Subject) -> flask.Flask:
    app = flask.Flask(__name__, root_path=str(Path(__file__).parent))
    app.before_request(_refuse_strangers)
    app.before_request(_refuse_oversized)
    app.after_request(_with_headers)
    app.register_error_handler(HTTPException, _as_json)
    turn = threading.Semaphore(_MOST_AT_ONCE)

    @app.get("/")
    def page() -> str:
        limit = {"max_bytes": MAX_UPLOAD_BYTES, "too_large": TOO_LARGE}
        return flask.render_template("page.html", subject=subject, **limit)

    @app.get("/report/<any('page.css', 'icon.svg'):name>")
    def shared_with_report(name: str) -> flask.Response:
        return flask.send_from_directory(_REPORT_FILES, name)

    @app.post("/analyse")
    def analyse() -> dict[str, Any]:
        """The body is the image's file."""
        number = _number(subject.field, flask.request.args.get("number", ""))
        with turn:
            try:
                frame = subject.decode(flask.request.get_data(cache=False))
            except UnreadableImageError as error:
                rows = subject.unreadable(str(error), number)
                return {"rows": rows, "facts": [], "warning": f"unreadable: {error}"}
            return _as_reply(subject.examine(frame, number))

    @app.post("/table.csv")
    def table() -> flask.Response:
        """The body is the rows that `analyse` gave, each with its `path`."""
        rows = flask.request.get_json()
        try:
            columns = {name: [row[name] for row in rows] for name in subject.schema}
            content = csv_bytes(pl.DataFrame(columns, subject.schema))
        except (TypeError, KeyError, ValueError, OverflowError, pl.exceptions.PolarsError):
            flask.abort(400, "these rows are not this model's. Reload the page")
        return flask.Response(content, mimetype="text/csv")

    return app


def _refuse_strangers() -> None:
    """Any site that the browser has open can send to this machine, or point a name at it."""
    headers, request = flask.request.headers, flask.request
    host = headers.get("Host", "")
    is_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    is_own_site = headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    is_own_origin = headers.get("Origin", f"http://{host}") == f"http://{host}"
    if not (_OWN_HOST.fullmatch(host) and is_own_origin and (is_own_site or is_link)):
        flask.abort(403, "only this page may ask. Open the address that `anthesis serve` printed")


def _refuse_oversized() -> None:
    """From the header, before any of the body is read."""
    length = flask.request.content_length
    if flask.request.method == "POST" and length is None:
        flask.abort(411, "the upload does not say how large it is")
    if (length or 0) > MAX_UPLOAD_BYTES:
        flask.abort(413, TOO_LARGE)


def _with_headers(response: flask.Response) -> flask.Response:
    response.headers.update(_HEADERS)
    return response


def _as_json(error: HTTPException) -> tuple[dict[str, str | None], int]:
    return {"error": error.description}, error.code or 500


def _number(field: NumberField | None, typed: str) -> float | None:
    if field is None or not typed.strip():
        return None
    try:
        if field.lowest <= (number := float(typed)) <= field.highest:
            return number
    except ValueError:
        pass
    flask.abort(400, f"{field.title} must be a number from {field.lowest} to {field.highest}")


def _as_reply(finding: Finding) -> dict[str, Any]:
    encoded = cv2.imencode(".jpg", finding.picture[..., ::-1])[1]
    return {
        "rows": finding.rows,
        "facts": finding.facts,
        "warning": finding.warning,
        "picture": f"data:image/jpeg;base64,{base64.b64encode(encoded).decode()}",
    }
