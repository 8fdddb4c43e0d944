"""Questions that differ only in the names of their variables, so that one answer serves for all.

A variable can be renamed if nothing is known of it but its range. Then what follows for it follows for any
other variable of that range.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from symverify.prove.form.poly import Poly, Variable
from symverify.prove.form.workspace import current


def outline(polys: Sequence[Poly], since: int = 0) -> tuple[Hashable, list[Variable]]:
    """A key for the forms, and the variables that it does not name. Those made before `since` are named."""
    workspace = current()
    named, since = workspace.knowledge.variables, max(since, workspace.last_stand_in)
    key: list[Any] = []
    unnamed: list[Variable] = []
    pending = list(polys)
    for poly in pending:
        key.append(poly.outline)
        for variable in poly.variables:
            if variable < since or variable in named:
                key.append(variable)
            elif variable in unnamed:
                key.append((unnamed.index(variable),))
            else:
                unnamed.append(variable)
                sort, lower, upper = variable.range
                key.append((sort, lower is None, upper is None))
                pending += [end for end in (lower, upper) if end is not None]
    return tuple(key), unnamed


def recalled(label: Hashable, polys: Sequence[Poly], compute: Callable[[], Poly]) -> Poly:
    """`compute()`, which may depend only on the label, the forms and the hypotheses. Its notes are kept."""
    workspace = current()
    if workspace.alignment is not None:
        return compute()
    shape, variables = outline(polys)
    memo, key = workspace.knowledge.memo, (label, shape, workspace.last_stand_in)
    known = memo.get(key)
    if known is None:
        rules, used, workspace.rules, workspace.used = workspace.rules, workspace.used, {}, set()
        try:
            known = memo[key] = (compute(), variables, workspace.rules, workspace.used)
        finally:
            workspace.rules, workspace.used = rules | workspace.rules, used | workspace.used
    found, old, rules, used = known
    workspace.rules.update(rules)
    workspace.used.update(used)
    return moved(found, old, variables)


def moved(poly: Poly, old: list[Variable], new: list[Variable]) -> Poly:
    """An answer in the variables of one outline, put into those of an equal one."""
    return poly if old == new else poly.renamed(dict(zip(old, new, strict=True)))
