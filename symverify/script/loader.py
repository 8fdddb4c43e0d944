"""Running a derivation script."""

from __future__ import annotations

import contextlib
import linecache
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from symverify.core.limits import FILE_BYTES
from symverify.core.source import Problem
from symverify.core.step import Source
from symverify.script.places import as_problem, is_library, start_of
from symverify.script.recording import Recording, defined_in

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
        recordings = [derivation.recording for derivation in defined_in(namespace)]
        if not recordings and not problems:
            remedy = "mark a function with symverify's @derivation"
            problems.append(Problem("note", "the script defines no derivation", start_of(file), remedy))
        return as_source(file, recordings, problems)


def as_source(file: str, recordings: list[Recording], earlier: Iterable[Problem] = ()) -> Source:
    problems = (*earlier, *(problem for recording in recordings for problem in recording.problems))
    files = [file, *(problem.span.file for problem in problems)]
    files += [other for recording in recordings for other in recording.files]
    texts = tuple((name, None, "".join(linecache.getlines(name))) for name in dict.fromkeys(files))
    passages = tuple(recording.passage for recording in recordings)
    return Source(file, passages, tuple(dict.fromkeys(problems)), texts=texts)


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
