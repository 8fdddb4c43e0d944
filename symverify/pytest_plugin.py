"""Derivations and documents as pytest tests, one for each step.

pytest loads this module in every project where symverify is installed, so it imports the rest only once
there is something to check.
"""

from __future__ import annotations

import sys
from collections.abc import Generator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("symverify_documents", "patterns of the documents whose steps are tests", type="args")
    parser.addini("symverify_strict", "a document's step fails unless it is proved or given", type="bool")


@pytest.hookimpl(hookwrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Any, None]:
    outcome = yield
    if outcome.excinfo:
        return
    collectors = outcome.get_result()
    if _is_script(file_path, collectors) or _is_document(file_path, parent.session, collectors):
        from symverify.pytest_nodes import CheckedFile

        collectors.append(CheckedFile.from_parent(parent, path=file_path))


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, obj: object) -> Any:
    """The derivations of a module that pytest has imported itself."""
    recording = sys.modules.get("symverify.script.recording")
    if recording is None or not issubclass(type(obj), recording.Derivation):
        return None
    from symverify.pytest_nodes import collect_from_module

    return collect_from_module(collector) if isinstance(collector, pytest.Module) else []


def _is_script(path: Path, collectors: list[pytest.Collector]) -> bool:
    if path.suffix != ".py" or any(type(collector) is pytest.Module for collector in collectors):
        return False
    try:
        if b"symverify" not in path.read_bytes():
            return False
    except OSError:
        return False
    from symverify.script import defines_derivation

    return defines_derivation(path)


def _is_document(path: Path, session: pytest.Session, collectors: list[pytest.Collector]) -> bool:
    """One that the configuration asks for, or that was named and that no other plugin has a use for."""
    config = session.config
    patterns = (str(config.rootpath / pattern) for pattern in config.getini("symverify_documents"))
    if not ((session.isinitpath(path) and not collectors) or any(fnmatch(str(path), p) for p in patterns)):
        return False
    from symverify.read.scan.formats import is_document

    return is_document(str(path))
