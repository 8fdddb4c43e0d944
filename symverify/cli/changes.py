"""`--changed-since`: the steps that differ from those of a git revision, in themselves or in their context.

The documents of that revision are read from git's objects. A step is unchanged if they hold one with the same
cache key, which covers its definitions and premises and no place. Only git's plumbing is called, which starts
no hook, filter or monitor that a repository may name.
"""

from __future__ import annotations

import os
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from symverify.check import Checker, Inputs
from symverify.check.run.files import is_script
from symverify.check.run.keys import step_key
from symverify.check.run.reading import Reader
from symverify.check.run.selection import Wanted, among
from symverify.check.run.settle import Dependencies
from symverify.cli.output import UsageError
from symverify.core.limits import NOTEBOOK_BYTES
from symverify.core.step import Source, Step
from symverify.read.documents import scan_documents
from symverify.read.scan.files import Memory

_REGULAR_FILE = b"100"


class Revision(Mapping[str, bytes]):
    """The files of one commit, by their path in the repository."""

    def __init__(self, folder: str, name: str) -> None:
        self.top = os.path.realpath(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").rstrip(b"\r\n")))
        try:
            tree = _git(self.top, "rev-parse", "--verify", "--end-of-options", f"{name}^{{tree}}").decode()
        except UsageError:
            raise UsageError(f"--changed-since: git knows no revision {name} in {self.top}") from None
        self._objects: dict[str, str] = {}
        self._contents: dict[str, bytes] = {}
        for row in _git(self.top, "ls-tree", "-r", "-l", "-z", tree.strip()).split(b"\0")[:-1]:
            details, _, path = row.partition(b"\t")
            mode, _, identity, size = details.split()
            if mode.startswith(_REGULAR_FILE) and size.isdigit() and int(size) <= NOTEBOOK_BYTES:
                self._objects[os.fsdecode(path)] = identity.decode()

    def __getitem__(self, path: str) -> bytes:
        if path not in self._contents:
            self._contents[path] = _git(self.top, "cat-file", "blob", self._objects[path])
        return self._contents[path]

    def __contains__(self, path: object) -> bool:
        return path in self._objects

    def __iter__(self) -> Iterator[str]:
        return iter(self._objects)

    def __len__(self) -> int:
        return len(self._objects)

    @cached_property
    def files(self) -> Memory:
        return Memory(self, self.top)

    def is_as_on_disk(self, path: str) -> bool:
        try:
            return path in self and Path(self.top, path).read_bytes().splitlines() == self[path].splitlines()
        except OSError:
            return False


class Changes:
    """A `Selector`. Each named path is compared in its own repository."""

    def __init__(self, revision: str, inputs: Inputs, checker: Checker) -> None:
        self._inputs = inputs
        self._reader = Reader(checker.cache)
        self._revisions: list[Revision] = []
        for path in inputs.paths:
            if self._revision_of(path) is None and (path == "-" or os.path.exists(path)):
                folder = path if os.path.isdir(path) else os.path.dirname(path) or os.curdir
                self._revisions.append(Revision(folder, revision))

    def __call__(self, source: Source) -> Wanted | None:
        revision = self._revision_of(source.file)
        if revision is None:
            return None
        if is_script(source.file):
            return among(()) if _is_same_script(source, revision) else None
        inputs = self._inputs
        config = inputs.config if inputs.config and _path_in(revision, inputs.config) in revision else None
        old = next(scan_documents([source.file], inputs.folders, config=config, files=revision.files), None)
        if old is None or _path_in(revision, source.file) not in revision:
            return None
        if tuple(old.texts) == source.texts:
            return among(())
        earlier = self._reader.read(old, version="@earlier")
        known = {(problem.severity, problem.message) for problem in earlier.problems}
        problems = [
            problem for problem in source.problems if (problem.severity, problem.message) not in known
        ]
        return among([*changed_steps(earlier, source), *problems])

    def _revision_of(self, file: str) -> Revision | None:
        real = Path(os.path.realpath(file))
        return next((revision for revision in self._revisions if real.is_relative_to(revision.top)), None)


def changed_steps(earlier: Source, source: Source) -> list[Step]:
    """Those that are new or mean something else, and those that are offered one of them or continue it."""
    known = Counter(map(_key, earlier.steps))
    dependencies = Dependencies(source)
    changed: set[int] = set()
    for position, key in enumerate(map(_key, dependencies.steps)):
        known[key] -= 1
        if key is None or known[key] < 0:
            changed.add(position)
    for position in dependencies.in_order_of_use(dependencies.listed):
        if not changed.isdisjoint(dependencies.needs(position)):
            changed.add(position)
    return [dependencies.steps[position] for position in changed]


def _key(step: Step) -> bytes | None:
    try:
        return step_key(step)
    except RecursionError:
        return None


def _is_same_script(source: Source, revision: Revision) -> bool:
    """Its old code is never run, so it counts as changed if it or a module that it could import has."""
    folder = _path_in(revision, source.file).rpartition("/")[0]
    beside = (path for path in revision if is_script(path) and path.startswith(folder and f"{folder}/"))
    own = (_path_in(revision, file) for file in (source.file, *(file for file, _, _ in source.texts)))
    return all(map(revision.is_as_on_disk, {*own, *beside}))


def _path_in(revision: Revision, file: str) -> str:
    return Path(os.path.relpath(os.path.realpath(file), revision.top)).as_posix()


def _git(folder: str, *arguments: str) -> bytes:
    # A partial clone would fetch a missing object, with whatever program its configuration names.
    environment = os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        run = subprocess.run(
            ["git", "-C", folder, *arguments], stdin=subprocess.DEVNULL, capture_output=True, env=environment
        )
    except OSError as error:
        raise UsageError(f"--changed-since needs git: {error.strerror}") from error
    if run.returncode:
        reason = run.stderr.decode(errors="replace").strip().removeprefix("fatal: ").partition("\n")[0]
        raise UsageError(f"--changed-since: {reason}")
    return run.stdout
