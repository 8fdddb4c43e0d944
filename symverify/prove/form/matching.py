"""Proposing values for a hypothesis's variables. A proposal is only a guess: its user checks the ranges."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from symverify.prove.form import atoms
from symverify.prove.form.poly import Atom, Kind, Poly, Variable
from symverify.prove.form.workspace import current, spend

Binding = dict[Variable, Poly]
_MOST_BINDINGS = 24


def match_atom(
    pattern: Atom, target: Atom, variables: Collection[Variable], known: Binding
) -> Iterator[Binding]:
    """The ways to extend `known` so that `pattern` becomes `target`."""
    if pattern.head == target.head:
        for order in pattern.head.symmetries or [range(pattern.head.arity)]:
            pairs = [
                (atoms.value_of(variable), atoms.value_of(target.arguments[position]))
                for variable, position in zip(pattern.arguments, order, strict=True)
            ]
            if (found := _solve(pairs, variables, known)) is not None:
                yield found
    elif pattern.kind == target.kind and not pattern.head.bound and pattern.head.operands:
        pairs = list(zip(pattern.operands, target.operands, strict=False))
        is_alike = len(pattern.operands) == len(target.operands)
        if is_alike and (found := _solve(pairs, variables, known)) is not None:
            yield found


def _solve(pairs: list[tuple[Poly, Poly]], variables: Collection[Variable], known: Binding) -> Binding | None:
    """Each pattern may be fixed, a variable plus something fixed, or one atom."""
    spend()
    found = dict(known)
    for pattern, target in pairs:
        open_variables = [variable for variable in pattern.variables if variable in variables]
        if not open_variables:
            if pattern != target:
                return None
            continue
        variable = open_variables[0]
        shift = pattern - atoms.value_of(variable)
        if not any(other in variables for other in shift.variables):
            if found.setdefault(variable, target - shift) != target - shift:
                return None
        elif pattern.atom is not None and target.atom is not None:
            deeper = next(match_atom(pattern.atom, target.atom, variables, found), None)
            if deeper is None:
                return None
            found = deeper
        else:
            return None
    return found


def triggered(pattern: Poly, variables: Collection[Variable], target: Poly) -> list[Binding]:
    """Values for all the `variables` that make some atoms inside `pattern` into atoms inside `target`."""
    memo, targets = current().memo, atoms.inner_atoms(target)
    key = ("triggered", pattern, tuple(variables), *targets)
    found: list[Binding] | None = memo.get(key)
    if found is None:
        found = memo[key] = _triggered(pattern, variables, targets)
    return found


def _triggered(pattern: Poly, variables: Collection[Variable], targets: Sequence[Atom]) -> list[Binding]:
    triggers = [a for a in atoms.inner_atoms(pattern) if any(v in variables for v in a.arguments)]
    telling = [atom for atom in triggers if atom.kind is not atoms.INDEX]
    partial: list[Binding] = [{}]
    for trigger in [*telling, *(atom for atom in triggers if atom not in telling)]:
        if trigger.kind is atoms.INDEX and any(len(binding) == len(variables) for binding in partial):
            break
        for known in [
            binding
            for binding in partial
            if len(binding) < len(variables) and (binding or trigger in telling or not telling)
        ]:
            for atom in [atom for atom in targets if atom.kind is trigger.kind]:
                for binding in match_atom(trigger, atom, variables, known):
                    if binding not in partial and len(partial) < _MOST_BINDINGS:
                        partial.append(binding)
    # A binder hides its members, so their indices are compared one by one.
    cues = [cue for atom in triggers if atom.head.bound for cue in _indices_under(atom)]
    for kind, position, index in cues:
        waiting = [
            known for known in partial if any(v in variables and v not in known for v in index.variables)
        ]
        for atom in targets if waiting else ():
            for other in (cue[2] for cue in _indices_under(atom) if cue[:2] == (kind, position)):
                for known in waiting:
                    found = _solve([(index, other)], variables, known)
                    if found is not None and found not in partial and len(partial) < _MOST_BINDINGS:
                        partial.append(found)
    return [binding for binding in partial if len(binding) == len(variables)]


def _indices_under(atom: Atom) -> list[tuple[Kind, int, Poly]]:
    """The operands of the members in an atom that use no bound variable, each with its kind and position."""
    memo = current().memo
    found: list[tuple[Kind, int, Poly]] | None = memo.get(("indices", atom))
    if found is None:
        free = set(atom.arguments)
        inside = atoms.inner_atoms(atom.alone, under_binders=True) if atom.head.bound else [atom]
        members = (member for member in inside if member.kind.is_member)
        cues = (
            (m.kind, *cue)
            for m in members
            for cue in enumerate(m.operands)
            if free.issuperset(cue[1].variables)
        )
        found = memo["indices", atom] = list(dict.fromkeys(cues))
    return found
