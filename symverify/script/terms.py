"""The value of an expression in a script: a tree, which acts as the SymPy object that it stands for.

Operators and a few methods record what was written. Everything else is answered by SymPy.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NoReturn, Self

import sympy

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.fitting import fit
from symverify.core.limits import EXPANDED_NODES
from symverify.core.printing import latex, plain
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.source import InputError
from symverify.core.traverse import conjuncts, rational_value
from symverify.core.unfold import node_count
from symverify.script import entries
from symverify.script.constructs import CONSTRUCTS, is_literal, is_statement, relation, statement
from symverify.script.conversion import applied_to_entries, tree, trees
from symverify.script.eager import as_on_the_page, worked_out
from symverify.script.numbers import WrittenFloat, WrittenInt
from symverify.script.operations import construct, has_another_meaning, jacobian, norm, operate, substituted
from symverify.script.to_sympy import to_sympy


class SymbolicValueError(InputError, TypeError):
    """Python needs a plain value. As a `TypeError`, it is what SymPy's own objects raise."""


def unrecorded(value: Any, for_sympy: bool = True) -> Any:
    """`value` as if nothing had been recorded. For SymPy, `1/3` stays exact and `a == b` an equation."""
    if isinstance(value, Term):
        return to_sympy(value.written) if for_sympy and isinstance(value, Comparison) else value.value
    if isinstance(value, WrittenInt):
        return int(value)
    if isinstance(value, WrittenFloat) and for_sympy:
        return to_sympy(value.written)
    if isinstance(value, Family | Function | Conditional) and for_sympy:
        raise InputError(value.misuse)
    if type(value) not in (list, tuple, set, frozenset, dict):
        return value
    old = list(value.items() if isinstance(value, dict) else value)
    new = [unrecorded(item, for_sympy) for item in old]
    # The callee may change a list, so one that needs no conversion is handed over itself.
    return value if all(map(operator.is_, old, new)) else type(value)(new)


def in_sympy(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    return function(*unrecorded(arguments), **unrecorded(options))


def recorded(record: Callable[[], Expr], compute: Callable[[], Any]) -> Any:
    """What `record` writes down or, where it cannot or the page would mean something else, SymPy's value."""
    try:
        expr = record()
    except InputError as error:
        try:
            return compute()
        except Exception:
            raise error from None
    if has_another_meaning(expr):
        try:
            return compute()
        except Exception:
            pass  # SymPy has no meaning for it either, so the step will say what is wrong.
    return Term(expr)


@dataclass(frozen=True)
class Conditional:
    """`left | right` among the arguments of a density or an expectation."""

    left: Any
    right: Any
    misuse = "a bar means 'given' only in the arguments of a density, Expectation, Var, Cov or Independent"


def _binary(name: str) -> tuple[Callable[[Term, Any], Any], Callable[[Term, Any], Any]]:
    def operation(left: Any, right: Any) -> Any:
        action = getattr(operator, f"__{name}__")
        return recorded(
            lambda: operate(name, tree(left), tree(right)), partial(in_sympy, action, left, right)
        )

    return operation, lambda self, other: operation(other, self)


def _comparison(sign: x.Sign) -> Callable[[Term, Any], Term]:
    return lambda self, other: Term(relation(sign, self.written, tree(other)))


def _method(name: str, record: Callable[..., Expr] | str) -> Callable[..., Any]:
    """SymPy's method `name`, recorded by a function of the term, or as the construct of that name."""
    action = partial(construct, record, CONSTRUCTS[record]) if isinstance(record, str) else record

    def method(self: Term, *arguments: Any, **options: Any) -> Any:
        def compute() -> Any:
            return in_sympy(getattr(self.value, name), *arguments, **options)

        return recorded(lambda: action(self, *arguments, **options), compute)

    method.__name__ = name
    return method


def _applied(term: Term, function: Callable[[Any], Any]) -> Expr:
    matrix = term.written
    if _lists_its_entries(matrix):
        return matrix.map(lambda entry: tree(function(Term(entry))))
    if is_literal(matrix):
        return (
            _applied(Term(tree(term.value)), function) if not is_scalar(fit(matrix)) else tree(function(term))
        )
    return applied_to_entries(function, matrix)


def _indexed(term: Term, key: Any) -> Expr:
    """Where the entries of a literal matrix are written out, a subscript in numbers picks one as written."""
    matrix, indices = term.written, trees(key if isinstance(key, tuple) else (key,))
    numbers = [rational_value(index) if isinstance(index, Expr) else None for index in indices]
    if _lists_its_entries(matrix) and None not in numbers:
        positions = sympy.Matrix(*map(to_sympy, shape_of(matrix)), range(len(matrix.children)))
        return matrix.children[int(positions[unrecorded(key)])]
    picked = entries.subscripted(matrix, *indices)
    return worked_out(picked) if picked is matrix else picked


def _lists_its_entries(matrix: Expr) -> bool:
    return isinstance(matrix, x.Blocks) and all(is_scalar(fit(block)) for block in matrix.children)


class Term:
    """An expression or a statement, exactly as it was written."""

    # SymPy and NumPy leave an operator to the operand that asks for it in these ways.
    _op_priority = 100.0
    __array_ufunc__ = None
    _iterable = False

    def __init__(self, written: Expr) -> None:
        if node_count(written) > EXPANDED_NODES:
            raise InputError(f"this expression is over the limit of {EXPANDED_NODES:,} nodes")
        self._written = written
        self._entries: Any = None
        """Those of a mutable `value`, when `_written` was last brought up to date with it."""

    @property
    def written(self) -> Expr:
        if self._entries is not None and self._entries != self.value:
            self._written, self._entries = tree(self.value), self.value.copy()
        return self._written

    @cached_property
    def value(self) -> Any:
        """As SymPy has it. A literal matrix can be changed in place through this."""
        value = to_sympy(self._written)
        self._entries = value.copy() if isinstance(value, sympy.MatrixBase) else None
        return value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("misuse", "value"):
            raise AttributeError(name)
        return getattr(self.value, name)

    def _sympy_(self) -> Any:
        return sympy.sympify(unrecorded(self))

    def __repr__(self) -> str:
        return plain(as_on_the_page(self.written))

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {latex(as_on_the_page(self.written))}$"

    def __str__(self) -> str:
        return str(self.value)

    def __format__(self, specification: str) -> str:
        return format(self.value, specification)

    def __eq__(self, other: object) -> bool:
        return bool(self.value == unrecorded(other, for_sympy=False))

    def __hash__(self) -> int:
        return hash(self.value.as_immutable() if isinstance(self.value, sympy.MatrixBase) else self.value)

    def __copy__(self, memo: Any = None) -> Self:
        return type(self)(self.written)

    __deepcopy__ = __copy__

    def __bool__(self) -> bool:
        try:
            return bool(self.value)
        except TypeError:
            remedy = "join statements with & and |, and write Max or Piecewise in place of max or if"
            raise SymbolicValueError(f"Python cannot tell whether {self!r} is true", remedy=remedy) from None

    def __index__(self) -> int:
        if not isinstance(self.value, int | sympy.Integer):
            message = f"Python needs a whole number here, not {self!r}"
            raise SymbolicValueError(message, remedy="for a symbolic size, use Sum")
        return int(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __complex__(self) -> complex:
        return complex(self.value)

    def __round__(self, digits: int | None = None) -> Any:
        return round(self.value, digits)

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator[Any]:
        if not isinstance(self.value, sympy.MatrixBase):
            raise SymbolicValueError(f"Python cannot loop over {self!r}", remedy="use Sum or Stack")
        return iter(list(self.value))

    def __setitem__(self, key: Any, entry: Any) -> None:
        in_sympy(operator.setitem, self, key, entry)

    __add__, __radd__ = _binary("add")
    __sub__, __rsub__ = _binary("sub")
    __mul__, __rmul__ = _binary("mul")
    __matmul__, __rmatmul__ = _binary("matmul")
    __truediv__, __rtruediv__ = _binary("truediv")
    __floordiv__, __rfloordiv__ = _binary("floordiv")
    __mod__, __rmod__ = _binary("mod")
    __pow__, __rpow__ = _binary("pow")
    __and__, __rand__ = _binary("and")
    __lshift__, __rlshift__ = _binary("lshift")
    __rshift__, __rrshift__ = _binary("rshift")
    __lt__, __le__, __gt__, __ge__ = _comparison("<"), _comparison("<="), _comparison(">"), _comparison(">=")

    def __or__(self, other: Any) -> Term | Conditional:
        if is_statement(self.written) and is_statement(tree(other)):
            return Term(operate("or", self.written, tree(other)))
        return Conditional(self, other)

    def __neg__(self) -> Term:
        return Term(x.Neg(self.written))

    def __pos__(self) -> Term:
        return Term(self.written)

    def __invert__(self) -> Term:
        return Term(x.Not(statement(self.written)))

    __getitem__, __abs__ = _method("__getitem__", _indexed), _method("__abs__", "Abs")
    transpose, adjoint = _method("transpose", "Transpose"), _method("adjoint", "Adjoint")
    det, trace, conjugate = (
        _method("det", "det"),
        _method("trace", "trace"),
        _method("conjugate", "conjugate"),
    )
    inv = _method("inv", lambda term, *_, **__: term.written**-x.ONE)
    inverse = _method("inverse", lambda term: term.written**-x.ONE)
    dot = _method("dot", "DotProduct")
    multiply_elementwise = _method("multiply_elementwise", "HadamardProduct")
    diff, jacobian = _method("diff", "diff"), _method("jacobian", jacobian)
    integrate, limit = _method("integrate", "integrate"), _method("limit", "limit")
    norm, vec = _method("norm", norm), _method("vec", lambda term: x.Vec(term.written))
    subs, applyfunc = _method("subs", substituted), _method("applyfunc", _applied)
    T, I, H = property(transpose), property(inv), property(adjoint)  # noqa: E741

    @property
    def lhs(self) -> Any:
        return Term(self.written.left) if isinstance(self.written, x.Relation) else self.value.lhs

    @property
    def rhs(self) -> Any:
        return Term(self.written.right) if isinstance(self.written, x.Relation) else self.value.rhs


class Reflected(Term):
    """`0 < a`, which Python hands to SymPy as `a > 0`."""

    lhs, rhs = Term.rhs, Term.lhs


class Comparison(Term):
    """`a == b` or `a != b`: a statement in a step, and Python's own answer wherever one is needed."""

    @cached_property
    def value(self) -> bool:
        return all(map(_is_so, conjuncts(self.written)))


def _is_so(link: Expr) -> bool:
    assert isinstance(link, x.Relation)
    if link.sign not in ("=", "!="):
        return bool(Term(link))
    return bool(to_sympy(link.left) == to_sympy(link.right)) == (link.sign == "=")


RECORDED_ATTRIBUTES = frozenset(name for name in vars(Term) if not name.startswith("_")) - {
    "value",
    "written",
}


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
