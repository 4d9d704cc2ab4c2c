"""Listens on this machine alone."""

import errno
import logging
import socket

import flask
from werkzeug.serving import BaseWSGIServer, make_server

from anthesis.errors import UserError

LOOPBACK = "127.0.0.1"


def listen(app: flask.Flask, port: int) -> BaseWSGIServer:
    """Port 0 takes any free one. The socket is opened here, as Werkzeug would exit on failure."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        opened = socket.create_server((LOOPBACK, port))
    except OSError as error:
        problem = "is taken" if error.errno == errno.EADDRINUSE else "may not be used"
        raise UserError(
            f"Port {port} {problem}. Choose another with --port, or --port 0 for any free one."
        ) from error
    with opened:
        return make_server(LOOPBACK, port, app, threaded=True, fd=opened.fileno())
