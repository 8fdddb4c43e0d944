"""Running a derivation script."""

from __future__ import annotations

import contextlib
import linecache
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from symverify.core.limits import FILE_BYTES
from symverify.core.source import Problem
from symverify.core.step import Source, Step
from symverify.script.places import as_problem, is_library, start_of
from symverify.script.recording import Recording, recordings_in

_MODULE_NAME = "__symverify_script__"


def read_script(path: str | os.PathLike[str]) -> Source:
    """Run the script and record its derivations. Whatever goes wrong becomes a problem with a place."""
    file = os.fspath(path)
    try:
        if Path(file).stat().st_size > FILE_BYTES:
            return _refused(file, f"the file is over the limit of {FILE_BYTES // 10**6} MB")
        text = decode_source(Path(file).read_bytes())
    except OSError as error:
        return _refused(file, f"cannot open the file: {error.strerror}")
    except (SyntaxError, UnicodeDecodeError):
        return _refused(file, "the file is not UTF-8 text")
    problems = []
    with _running(file, text) as namespace:
        try:
            exec(compile(text, file, "exec", dont_inherit=True), namespace)
        except (Exception, SystemExit) as error:
            problems.append(as_problem(error, start_of(file)))
        recordings = recordings_in(namespace)
        if not recordings and not problems:
            remedy = "mark a function with symverify's @derivation"
            problems.append(Problem("note", "the script defines no derivation", start_of(file), remedy))
        return as_source(file, recordings, problems)


def as_source(file: str, recordings: list[Recording], earlier: Iterable[Problem] = ()) -> Source:
    """With one ledger. Derivations that these use, and that are not among them, become its background."""
    everything = _in_order_of_use(recordings)
    ledger = {entry: statement for each in everything for entry, statement in each.ledger.items()}
    positions = {entry: position for position, entry in enumerate(ledger)}
    passages = tuple(
        replace(each.passage, steps=tuple(_renumbered(step, positions) for step in each.passage.steps))
        for each in recordings
    )
    others = [each for each in everything if each not in recordings]
    background = tuple(_renumbered(step, positions) for each in others for step in each.passage.steps)
    problems = (*earlier, *(problem for recording in recordings for problem in recording.problems))
    files = [file, *(problem.span.file for problem in problems)]
    files += [other for recording in recordings for other in recording.files]
    texts = tuple((name, None, "".join(linecache.getlines(name))) for name in dict.fromkeys(files))
    return Source(
        file,
        passages,
        tuple(dict.fromkeys(problems)),
        texts=texts,
        ledger=tuple(ledger.values()),
        background=background,
    )


def _in_order_of_use(recordings: Iterable[Recording]) -> list[Recording]:
    found: dict[Recording, None] = {}

    def visit(recording: Recording) -> None:
        if recording not in found:
            for used in recording.used:
                visit(used)
            found[recording] = None

    for recording in recordings:
        visit(recording)
    return list(found)


def _renumbered(step: Step, positions: dict[int, int]) -> Step:
    assert step.entry is not None
    readings = tuple(
        replace(reading, uses=tuple(replace(use, entry=positions[use.entry]) for use in reading.uses))
        for reading in step.readings
    )
    return replace(step, entry=positions[step.entry], readings=readings)


def _refused(file: str, message: str) -> Source:
    return Source(file, problems=(Problem("fatal", message, start_of(file)),))


@contextlib.contextmanager
def _running(file: str, text: str) -> Iterator[dict[str, object]]:
    """The namespace of a script that can import its neighbours, and whose printing stays out of reports."""
    module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)
    module.__file__ = file
    folder, imported = str(Path(file).resolve().parent), set(sys.modules)
    search_path, arguments = sys.path[:], sys.argv
    sys.path.insert(0, folder)
    sys.argv = [file]
    linecache.checkcache()
    linecache.cache[file] = (len(text), None, [line + "\n" for line in text.split("\n")], file)
    try:
        with contextlib.redirect_stdout(sys.stderr), contextlib.chdir(os.curdir):
            yield vars(module)
    finally:
        sys.path[:], sys.argv = search_path, arguments
        linecache.cache.pop(file, None)
        sys.modules.pop(_MODULE_NAME, None)
        # The next script may have other neighbours of the same names, or these may have been edited.
        for name in set(sys.modules) - imported:
            origin = getattr(sys.modules[name], "__file__", None) or ""
            if origin.startswith(folder + os.sep) and not is_library(origin):
                del sys.modules[name]
