"""The cases of `pytest.mark.parametrize`, read from its marks, so that the command runs the same ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

from symverify.core.source import InputError


class Case(NamedTuple):
    arguments: dict[str, Any]
    title: str
    marks: tuple[Any, ...]


def cases_of(marks: Iterable[Any]) -> list[Case]:
    """Every combination, as pytest makes them."""
    axes = [list(_cases(*mark.args, **mark.kwargs)) for mark in marks if mark.name == "parametrize"]
    if not all(axes):
        raise InputError("parametrize was given no values")
    return [
        Case(
            {name: value for case in cases for name, value in case.arguments.items()},
            "-".join(case.title for case in cases),
            tuple(mark for case in cases for mark in case.marks),
        )
        for cases in (product(*axes) if axes else ())
    ]


def _cases(argnames: Any, argvalues: Iterable[Any], ids: Any = None, **others: Any) -> Iterator[Case]:
    if any(others.values()):
        raise InputError(f"a derivation is no test function, so parametrize takes no {', '.join(others)}")
    is_text = isinstance(argnames, str)
    names = [name.strip() for name in argnames.split(",") if name.strip()] if is_text else list(argnames)
    titles = iter(() if ids is None or callable(ids) else ids)
    for given in argvalues:
        values, title, marks = (given,) if is_text and len(names) == 1 else given, next(titles, None), ()
        if type(given).__name__ == "ParameterSet":
            values, title, marks = given.values, given.id or title, tuple(given.marks)
        if len(values) != len(names):
            raise InputError(f"parametrize has {len(names)} names, and a case with {len(values)} values")
        shown = (ids(value) if callable(ids) else None for value in values)
        parts = (str(value if text is None else text) for value, text in zip(values, shown, strict=True))
        yield Case(
            dict(zip(names, values, strict=True)), "-".join(parts) if title is None else str(title), marks
        )
