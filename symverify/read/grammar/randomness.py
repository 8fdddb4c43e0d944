"""Which undeclared names inside an expectation are the random ones."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.traverse import contains, walk
from symverify.read.grammar.trees import is_counter, name_of
from symverify.read.names import letters
from symverify.read.names.name import Name

AVERAGES = (x.Expectation, x.Covariance, x.Probability)


def averages(trees: Iterable[Expr]) -> list[Expr]:
    return [node for tree in trees for node in walk(tree) if isinstance(node, AVERAGES)]


def _variables(tree: Expr, inside: bool = True) -> Iterator[x.Symbol | x.Random]:
    """Without `inside`, only those outside every average. A law's parameters are neither."""
    if isinstance(tree, (x.Symbol, x.Random)):
        if not is_counter(tree):
            yield tree
    elif inside or not isinstance(tree, AVERAGES):
        for child in tree.children:
            yield from _variables(child, inside)


def surely_random(trees: Iterable[Expr], loose: Collection[str]) -> set[str]:
    """The names that an average holds alone, or is conditional on."""
    found: set[str] = set()
    for node in averages(trees):
        for part in node.children:
            names = {variable.name for variable in _variables(part)} - set(_thresholds(node))
            if len(names) == 1:
                found |= names
    return found & set(loose)


def _thresholds(average: Expr) -> Iterator[str]:
    """The `t` of `P(X ≥ t)`, and the `x` of `E[Y | X = x]`."""
    stated = [part for part in average.children if x.is_statement(part)]
    for relation in (node for part in stated for node in walk(part) if isinstance(node, x.Relation)):
        variables = list(_variables(relation))
        drawn = [one for one in variables if isinstance(one, x.Random) or Name.of(one.name).is_capital]
        yield from (
            one.name for one in (variables if drawn else _variables(relation.right)) if one not in drawn
        )


def random_names(
    trees: list[Expr], loose: Collection[str], known: Collection[str], named: set[str]
) -> set[str]:
    """Those too that never stand outside an average. Every average is left with one at least.

    Where subscripts have `named` what is averaged over, nothing is added to those and the sure ones.
    """
    outside = {variable.name for tree in trees for variable in _variables(tree, inside=False)}
    laws = (node for tree in trees for node in walk(tree) if isinstance(node, x.Random))
    outside |= {variable.name for law in laws for part in law.parameters for variable in _variables(part)}
    outside |= {name for node in averages(trees) for name in _thresholds(node)}
    found = surely_random(trees, loose)
    if named:
        return found | named
    found |= set(known)
    for node in averages(trees):
        variables = list(_variables(node))
        names = {variable.name for variable in variables if variable.name in loose}
        if any(isinstance(variable, x.Random) and variable.law != "Arbitrary" for variable in variables):
            # A matrix beside a variable with a stated law is its coefficient.
            names -= {variable.name for variable in variables if x.ONE not in variable.shape}
        if any(isinstance(variable, x.Random) for variable in variables):
            # Beside the noise of a model, its coefficients are fixed.
            names -= {name for name in names if Name.of(name).letter in letters.COEFFICIENTS}
        found |= {name for name in names - outside if Name.of(name).letter not in letters.NOT_RANDOM}
        if (
            not found & names
            and not contains(node, x.Event)
            and not any(isinstance(variable, x.Random) for variable in variables)
        ):
            found |= names - outside or names
    return found


def constants_within(trees: list[Expr], loose: Collection[str]) -> list[str]:
    inside = (variable for node in averages(trees) for variable in _variables(node))
    return sorted({one.name for one in inside if isinstance(one, x.Symbol) and one.name in loose})


def moments(statements: Iterable[Expr]) -> set[str]:
    """The names that are stated to be a mean or a covariance, and so are surely not random."""
    relations = (node for tree in statements for node in walk(tree) if isinstance(node, x.Relation))
    return {
        name_of(one.right)
        for one in relations
        if one.sign == "=" and isinstance(one.left, AVERAGES) and not one.left.given
    }
