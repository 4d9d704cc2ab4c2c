"""Digests of the code behind each stage, so that cached work is redone when that code changes.

They are derived, so nobody can forget to raise one. Comments, docstrings and the wording of
errors do not count, so that most releases redo no image work.
"""

import ast
import functools
from pathlib import Path

import xxhash

from anthesis.bundled import PACKAGE
from anthesis.store.paths import digest

_ENTRY_MODULES = {
    "ingest": ["store.decode"],
    "infer": ["inference.detector"],
    "measure": ["traits.masks", "traits.measure", "traits.quality"],
    "models": ["inference.raw_answer"],
    "segments": ["traits.segments"],
    "volume": ["traits.volume"],
}
# These hold no method, or only values that are part of the cache's keys themselves.
_LEFT_OUT = ("arrays", "errors", "limits", "settings", "tables", "inference.card")


def revisions() -> dict[str, str]:
    """`package` covers every file, and is for the cheap stages."""
    files = sorted(
        path
        for path in PACKAGE.rglob("*.*")
        if {"__pycache__", "project"}.isdisjoint(path.relative_to(PACKAGE).parts) and path.is_file()
    )
    package = digest(*(xxhash.xxh3_64_hexdigest(path.read_bytes()) for path in files))
    stages = {stage: revision_of(modules) for stage, modules in _ENTRY_MODULES.items()}
    return {"package": package} | stages


def revision_of(modules: list[str]) -> str:
    """A digest of some modules, and of all of ours that they import."""
    return digest(*(_code(_file_of(name))[0] for name in sorted(_reached_from(modules))))


def _reached_from(modules: list[str]) -> set[str]:
    reached: set[str] = set()
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if name not in reached and not name.startswith(_LEFT_OUT):
            reached.add(name)
            waiting += _code(_file_of(name))[1]
    return reached


def _file_of(module: str) -> Path:
    return PACKAGE / f"{module.replace('.', '/')}.py"


@functools.cache
def _code(path: Path) -> tuple[str, list[str]]:
    """A module's code in a normal form, and the modules of ours that it imports."""
    if not path.is_file():
        return "", []
    tree = ast.parse(path.read_bytes())
    imported = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("anthesis."):
            parent = str(node.module).removeprefix("anthesis.")
            imported += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Raise):
            node.exc = node.cause = None
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [line for line in body if not _is_docstring(line)]
    return ast.unparse(tree), imported


def _is_docstring(line: ast.AST) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
