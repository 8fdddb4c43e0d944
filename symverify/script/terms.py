"""The value of an expression in a script: a tree, with SymPy's operators and methods."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.fitting import fit
from symverify.core.functions import FUNCTIONS
from symverify.core.limits import EXPANDED_NODES
from symverify.core.printing import latex, plain
from symverify.core.shapes import shape_of
from symverify.core.source import InputError
from symverify.core.traverse import rational_value, substitute
from symverify.core.unfold import node_count
from symverify.script import entries
from symverify.script.constructs import CONSTRUCTS, derivative, is_statement, relation, statement
from symverify.script.conversion import build, tree, trees


def _joined(kind: type[x.Add | x.Mul | x.And | x.Or], left: Expr, right: Expr) -> Expr:
    return kind((*left.children, right) if isinstance(left, kind) else (left, right))


OPERATORS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "Add": lambda a, b: _joined(x.Add, a, b),
    "Sub": lambda a, b: _joined(x.Add, a, x.Neg(b, span=b.span)),
    "Mult": lambda a, b: _joined(x.Mul, a, b),
    "MatMult": lambda a, b: _joined(x.Mul, a, b),
    "Div": x.Div,
    "Pow": x.Power,
    "FloorDiv": lambda a, b: x.call("floor", a / b),
    "Mod": CONSTRUCTS["Mod"],
    "BitAnd": lambda a, b: _joined(x.And, statement(a), statement(b)),
    "BitOr": lambda a, b: _joined(x.Or, statement(a), statement(b)),
}


def operate(operator: str, left: Expr, right: Expr) -> Expr:
    if operator not in OPERATORS:
        remedy = "a power is written a**b, and a transpose A.T" if operator == "BitXor" else ""
        raise InputError("this operator has no meaning in a derivation", remedy=remedy)
    if operator not in ("BitAnd", "BitOr") and (is_statement(left) or is_statement(right)):
        raise InputError(
            "a statement is not a number", remedy="for 1 where it holds and 0 elsewhere, use Indicator"
        )
    return OPERATORS[operator](left, right)


@dataclass(frozen=True)
class Conditional:
    """`left | right` among the arguments of a density or an expectation."""

    left: Any
    right: Any
    misuse = "a bar means 'given' only in the arguments of a density, Expectation, Var, Cov or Independent"


def _binary(operator: str) -> tuple[Callable[[Term, Any], Term], Callable[[Term, Any], Term]]:
    return (
        lambda self, other: Term(operate(operator, self.written, tree(other))),
        lambda self, other: Term(operate(operator, tree(other), self.written)),
    )


def _comparison(sign: x.Sign) -> Callable[[Term, Any], Term]:
    return lambda self, other: Term(relation(sign, self.written, tree(other)))


def _method(construct: str) -> Callable[..., Term]:
    return lambda *arguments, **options: Term(build(construct, CONSTRUCTS[construct], *arguments, **options))


class Term:
    """An expression or a statement, exactly as it was written."""

    # SymPy and NumPy leave an operator to the operand that asks for it in these ways.
    _op_priority = 100.0
    __array_ufunc__ = None

    def __init__(self, written: Expr) -> None:
        if node_count(written) > EXPANDED_NODES:
            raise InputError(f"this expression is over the limit of {EXPANDED_NODES:,} nodes")
        self.written = written

    def __repr__(self) -> str:
        return plain(self.written)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {latex(self.written)}$"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.written == other.written

    def __hash__(self) -> int:
        return hash(self.written)

    def __bool__(self) -> NoReturn:
        remedy = "join statements with & and |, and write Max or Piecewise in place of max or if"
        raise InputError(f"Python cannot tell whether {self} is true", remedy=remedy)

    def __index__(self) -> int:
        value = rational_value(self.written)
        if value is None or value.denominator != 1:
            raise InputError(
                f"Python needs a whole number here, not {self}", remedy="for a symbolic size, use Sum"
            )
        return int(value)

    def __iter__(self) -> Iterator[Term]:
        raise InputError(f"Python cannot loop over {self}", remedy="use Sum or Stack")

    def _sympy_(self) -> NoReturn:
        raise InputError(f"SymPy cannot work on {self}", remedy="move this expression into a derivation")

    __add__, __radd__ = _binary("Add")
    __sub__, __rsub__ = _binary("Sub")
    __mul__, __rmul__ = _binary("Mult")
    __matmul__, __rmatmul__ = _binary("MatMult")
    __truediv__, __rtruediv__ = _binary("Div")
    __pow__, __rpow__ = _binary("Pow")
    __and__, __rand__ = _binary("BitAnd")
    __lt__, __le__, __gt__, __ge__ = _comparison("<"), _comparison("<="), _comparison(">"), _comparison(">=")

    def __or__(self, other: Any) -> Term | Conditional:
        if is_statement(self.written) and is_statement(tree(other)):
            return Term(operate("BitOr", self.written, tree(other)))
        return Conditional(self, other)

    def __neg__(self) -> Term:
        return Term(x.Neg(self.written))

    def __pos__(self) -> Term:
        return self

    def __invert__(self) -> Term:
        return Term(x.Not(statement(self.written)))

    def __getitem__(self, key: Any) -> Term:
        return Term(entries.subscripted(self.written, *trees(key if isinstance(key, tuple) else (key,))))

    __abs__, conjugate = _method("Abs"), _method("conjugate")
    transpose, inv, inverse = _method("Transpose"), _method("Inverse"), _method("Inverse")
    det, trace, adjoint = _method("det"), _method("trace"), _method("adjoint")
    dot, multiply_elementwise = _method("DotProduct"), _method("HadamardProduct")
    integrate, limit = _method("Integral"), _method("Limit")
    T, I, H = property(transpose), property(inverse), property(adjoint)  # noqa: E741

    @property
    def shape(self) -> tuple[Term, ...]:
        return tuple(map(Term, shape_of(fit(self.written))))

    rows, cols = property(lambda self: self.shape[0]), property(lambda self: self.shape[1])

    @property
    def lhs(self) -> Term:
        return Term(self._relation().left)

    @property
    def rhs(self) -> Term:
        return Term(self._relation().right)

    def _relation(self) -> x.Relation:
        if not isinstance(self.written, x.Relation):
            raise InputError("only a relation has sides")
        return self.written

    def diff(self, *variables: Any) -> Term:
        return Term(derivative(self.written, *trees(variables)))

    jacobian = diff

    def norm(self, ord: Any = None) -> Term:
        """The Euclidean norm, or for a matrix the Frobenius norm; a vector also has `ord` 1 and `oo`."""
        order = ord if ord is None or isinstance(ord, str) else tree(ord)
        is_vector = x.ONE in shape_of(fit(self.written))
        if order is None or order in ("fro", "f", "frobenius") or (is_vector and order == x.TWO):
            return Term(x.Norm(self.written, "2" if is_vector else "F"))
        if is_vector and order in (x.ONE, x.INFINITY):
            return Term(x.Norm(self.written, "1" if order == x.ONE else "inf"))
        raise InputError("the supported norms are 1, 2 and oo for a vector, and Frobenius for a matrix")

    def applyfunc(self, function: Any) -> Term:
        name = getattr(function, "__name__", "")
        for known in FUNCTIONS.values():
            if known.arity == 1 and name in (known.sympy, known.name, *known.spellings):
                return Term(x.call(known.name, self.written))
        raise InputError(
            "applyfunc takes a built-in function of one argument", remedy="for any other, use Stack"
        )

    def subs(self, *arguments: Any, simultaneous: bool = False) -> Term:
        """As in SymPy, for plain variables; a bound index is never captured."""
        given = arguments[0] if len(arguments) == 1 else [arguments]
        values = {}
        for old, new in trees(list(given.items() if isinstance(given, Mapping) else given)):
            if not isinstance(old, x.Symbol) or old.indices:
                raise InputError(f"only a plain variable can be substituted for, and {plain(old)} is not one")
            equation = fit(x.Relation(old, "=", new))
            values[old.name] = equation.children[1]
        result = self.written
        for batch in [values] if simultaneous else [{name: value} for name, value in values.items()]:
            result = substitute(result, batch)
        return Term(result)


class Family:
    """Something that becomes an expression once it has its subscripts, in square brackets."""

    def __init__(
        self, name: str, member: Callable[[tuple[Expr, ...]], Any], count: int | None = None
    ) -> None:
        self.misuse = f"the family {name} needs an index, such as {name}[n]"
        self.name, self._member, self._count = name, member, count

    def __repr__(self) -> str:
        return f"<family {self.name}>"

    def __getitem__(self, key: Any) -> Any:
        indices = tuple(map(tree, key if isinstance(key, tuple) else (key,)))
        if self._count not in (None, len(indices)):
            raise InputError(f"{self.name} takes {self._count} indices, not {len(indices)}")
        return self._member(indices)

    def __iter__(self) -> NoReturn:
        raise InputError(self.misuse)


class Function:
    """Something that becomes an expression once it has its arguments, in round brackets."""

    def __init__(
        self, name: str, value: Callable[[tuple[Expr, ...]], Expr], count: int | None = None
    ) -> None:
        self.misuse = f"the function {name} needs its arguments, such as {name}(x)"
        self._name, self._value, self._count = name, value, count

    def __repr__(self) -> str:
        return f"<function {self._name}>"

    def __call__(self, *arguments: Any) -> Term:
        if self._count not in (None, len(arguments)):
            raise InputError(f"{self._name} takes {self._count} arguments, not {len(arguments)}")
        return Term(self._value(tuple(map(tree, arguments))))
