"""Canonical names for variables: colour refinement, then a search among the ties."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from symverify.prove.form.poly import Poly, Variable
from symverify.prove.form.workspace import spend

Colours = dict[Variable, int]


def candidate_orders(
    operands: Sequence[Poly], free: Sequence[Variable], bound: Sequence[Variable]
) -> Iterator[list[Variable]]:
    """Orders of the variables, free ones first, chosen without regard to their present names.

    The least renaming among them is canonical, and they hold every symmetry of the free variables.
    """
    if len(free) <= 1 and len(bound) <= 1:
        yield [*free, *bound]
    else:
        yield from _Labeller(operands, bound).orders({**dict.fromkeys(free, 0), **dict.fromkeys(bound, 1)})


class _Labeller:
    def __init__(self, operands: Sequence[Poly], bound: Sequence[Variable]) -> None:
        self.operands = operands
        self.bound = bound
        rows = [
            ((position, value, [(atom.head, exponent) for atom, exponent in monomial]), monomial)
            for position, operand in enumerate(operands)
            for monomial, value in operand
        ]
        self.uses = [
            (label, atom, exponent)
            for label, monomial in rows
            for atom, exponent in monomial
            if atom.arguments
        ]

    def orders(self, colours: Colours) -> Iterator[list[Variable]]:
        colours = self._refined(colours)
        order = sorted(colours, key=colours.__getitem__)
        tied = next((colours[a] for a, b in itertools.pairwise(order) if colours[a] == colours[b]), None)
        if tied is None:
            yield order
            return
        tried: list[Variable] = []
        for chosen in (variable for variable in order if colours[variable] == tied):
            if chosen in self.bound and any(self._interchangeable(chosen, other) for other in tried):
                continue
            tried.append(chosen)
            yield from self.orders({v: 2 * colour + (v != chosen) for v, colour in colours.items()})

    def _interchangeable(self, first: Variable, second: Variable) -> bool:
        swap = {first: second, second: first}
        return all(operand.renamed(swap) == operand for operand in self.operands)

    def _refined(self, colours: Colours) -> Colours:
        while (classes := len(set(colours.values()))) < len(colours):
            spend(len(self.uses) // 2)
            seen: dict[Variable, list[Any]] = {variable: [] for variable in colours}
            for label, (head, arguments), exponent in self.uses:
                around = [colours[variable] for variable in arguments]
                if head.symmetries:
                    around.sort()
                for slot, variable in enumerate(arguments):
                    seen[variable].append((head, exponent, -1 if head.symmetries else slot, around, label))
            ranked = sorted(((colours[v], sorted(uses)), v) for v, uses in seen.items())
            colours, rank, previous = {}, -1, None
            for signature, variable in ranked:
                rank += signature != previous
                colours[variable], previous = rank, signature
            if rank + 1 == classes:
                break
        return colours
