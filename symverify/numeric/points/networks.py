"""Directed graphs whose joint distributions have the stated independences, and as few others as may be."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations
from random import Random
from typing import NamedTuple

Parents = dict[str, list[str]]


class Separation(NamedTuple):
    left: frozenset[str]
    right: frozenset[str]
    given: frozenset[str]


def densest_graph(labels: Sequence[str], separations: Sequence[Separation], random: Random) -> Parents:
    """No edge can be added to it. Several graphs are like that, and `random` picks one."""
    order = list(labels)
    if separations:
        random.shuffle(order)
    edges = list(combinations(order, 2))
    if separations:
        random.shuffle(edges)
    parents: Parents = {label: [] for label in order}
    for parent, child in edges:
        parents[child].append(parent)
        if not all(_separates(parents, separation) for separation in separations):
            parents[child].pop()
    return parents


def _separates(parents: Parents, separation: Separation) -> bool:
    """d-separation, as separation in the moral graph of the ancestors."""
    left, right, given = separation
    # A label on both sides stands for different members of a family.
    right = right - left
    families = [{label, *parents[label]} for label in _with_ancestors(parents, left | right | given)]
    reached, count = set(left - given), -1
    while len(reached) > count:
        count = len(reached)
        for family in families:
            if family & reached:
                reached |= family - given
    return not reached & right


def _with_ancestors(parents: Parents, labels: Iterable[str]) -> set[str]:
    found: set[str] = set()
    pending = list(labels)
    while pending:
        if (label := pending.pop()) not in found:
            found.add(label)
            pending += parents[label]
    return found
