"""SymPy objects for what SymPy lacks, such as a density or a member of a family of vectors.

SymPy treats one as an unknown function of the variables in it. It remembers its tree, so it can come back.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.printing import latex, plain
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols, substitute
from symverify.script.names import DeclaredName


class _Template(sympy.Atom):  # type: ignore[misc]
    """The tree, and the value that each argument had when SymPy was given it."""

    node: Expr
    names: tuple[str | None, ...]
    """The variable that each argument stands for; `None` for a family or a random variable."""
    values: tuple[Any, ...]
    is_commutative = True

    def _hashable_content(self) -> tuple[Any, ...]:
        # Each `const` is a new term, although all their trees are equal.
        return repr(self.node), id(self) if isinstance(self.node, x.Const) else 0, *self.values

    def _sympystr(self, printer: Any) -> str:
        return plain(self.node)


class StandIn:
    """Its arguments are a template, the two sizes, and the variables."""

    args: tuple[Any, ...]

    def tree(self, convert: Callable[[Any], Expr]) -> Expr:
        template, _, _, *now = self.args
        values, symbols = {}, free_symbols(template.node)
        for name, old, new in zip(template.names, template.values, now, strict=True):
            if name is None and new != old:
                raise InputError(f"SymPy cannot make this change inside {plain(template.node)}")
            # A variable that was bound outside the tree may have come back under another name.
            if name is not None and (new != old or not isinstance(symbols[name].name, DeclaredName)):
                values[name] = convert(new)
        return substitute(template.node, {name: new for name, new in values.items() if new != symbols[name]})

    def _shown(self, printer: Any, written: str) -> str:
        template, _, _, *now = self.args
        changes = [(old, new) for old, new in zip(template.values, now, strict=True) if new != old]
        at = ", ".join(f"{printer._print(old)} = {printer._print(new)}" for old, new in changes)
        return f"({written})[{at}]" if at else written

    def _sympystr(self, printer: Any) -> str:
        return self._shown(printer, plain(self.args[0].node))

    def _latex(self, printer: Any) -> str:
        return self._shown(printer, latex(self.args[0].node))

    def doit(self, **_: Any) -> Any:
        return self


class _Scalar(StandIn, sympy.Expr):  # type: ignore[misc]
    is_commutative = True
    is_number = False
    _diff_wrt = True


class _Matrix(StandIn, sympy.MatrixExpr):  # type: ignore[misc]
    @property
    def shape(self) -> tuple[Any, ...]:
        return self.args[1:3]

    def _entry(self, i: Any, j: Any, **_: Any) -> Any:
        return sympy.matrices.expressions.matexpr.MatrixElement(self, i, j)

    def _eval_transpose(self) -> Any:
        return sympy.Transpose(self)


class _Statement(StandIn, Boolean):  # type: ignore[misc]
    pass


def stand_in(node: Expr, shape: Sequence[Any], variables: Sequence[tuple[str | None, Any]]) -> Any:
    template = _Template()
    template.node = node
    template.names = tuple(name for name, _ in variables)
    template.values = tuple(value for _, value in variables)
    kind = _Statement if x.is_statement(node) else _Scalar if tuple(shape) == (1, 1) else _Matrix
    return kind(template, *shape, *template.values)


class RandomName(sympy.Dummy):  # type: ignore[misc]
    """The symbol of one of our random variables in `sympy.stats`, whose parameters are not the page's."""

    node: x.Random
    distribution: Any
    """The one that SymPy was given. If it has another now, the variable is no longer `node`."""

    def _sympystr(self, printer: Any) -> str:
        return plain(self.node)
