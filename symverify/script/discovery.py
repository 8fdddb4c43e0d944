"""Telling a derivation script from other Python files, without running it."""

from __future__ import annotations

import ast
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

_DECORATOR_LINE = re.compile(rb"^@(symverify\.)?derivation\b", re.MULTILINE)


def defines_derivation(path: str | os.PathLike[str]) -> bool:
    """Whether the file applies symverify's `@derivation` outside any function or class."""
    try:
        content = Path(path).read_bytes()
    except OSError:
        return False
    if b"symverify" not in content or b"derivation" not in content:
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = list(_top_level(ast.parse(content)))
    except (SyntaxError, ValueError, RecursionError):
        # A script with a typing slip must be reported, not passed over.
        return _DECORATOR_LINE.search(content) is not None
    spellings = {spelling for statement in statements for spelling in _spellings(statement)}
    return any(
        ast.unparse(decorator) in spellings
        for statement in statements
        if isinstance(statement, ast.FunctionDef)
        for decorator in statement.decorator_list
    )


def _top_level(parent: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(parent):
        yield node
        if not isinstance(node, ast.expr | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from _top_level(node)


def _spellings(statement: ast.AST) -> list[str]:
    """The names that an import gives the decorator."""
    match statement:
        case ast.Import(names=names):
            return [f"{name.asname or name.name}.derivation" for name in names if name.name == "symverify"]
        case ast.ImportFrom(module="symverify", names=names):
            return [name.asname or "derivation" for name in names if name.name in ("derivation", "*")]
    return []
