"""The page's notation that SymPy lacks. It works inside and outside a derivation."""

from __future__ import annotations

from typing import Any

from symverify.core import expr as x
from symverify.core.source import InputError
from symverify.script import binding, entries
from symverify.script.constructs import checked_shape, statement
from symverify.script.conversion import application, tree, trees
from symverify.script.names import declared_symbol
from symverify.script.operations import norm
from symverify.script.terms import Family, Function, Term

const = Term(x.Const())
"""`+ const`: each time a new term, free of the variables of interest."""


def VectorFamily(name: str, size: Any) -> Family:
    """A column vector for each index: `phi[n]`."""
    return MatrixFamily(name, size, 1)


def MatrixFamily(name: str, rows: Any, columns: Any) -> Family:
    """A matrix for each index: `A[k]`."""
    shape = checked_shape(tree(rows), tree(columns))
    return Family(name, lambda indices: Term(declared_symbol(name, shape, indices=indices)))


def VectorFunction(name: str, size: Any) -> Function:
    """An arbitrary smooth function whose values are column vectors; for scalars, SymPy has `Function`."""
    shape = checked_shape(tree(size), x.ONE)
    return Function(name, lambda arguments: application(name, shape, arguments))


def Binary(name: str) -> Term:
    """A variable that is 0 or 1."""
    return Term(declared_symbol(name, domain=x.Domain.BINARY))


def BinaryFamily(name: str) -> Family:
    """A 0 or 1 for each index: `t[n]`."""
    return Family(name, lambda indices: Term(declared_symbol(name, domain=x.Domain.BINARY, indices=indices)))


def Entry(matrix: Any, *indices: Any) -> Term:
    """An entry of a vector or a matrix, counted from 1."""
    return Term(entries.entry(tree(matrix), *map(tree, indices)))


def Row(matrix: Any, index: Any) -> Term:
    """A row, counted from 1."""
    return Term(entries.entry(tree(matrix), tree(index), None))


def Column(matrix: Any, index: Any) -> Term:
    """A column, counted from 1."""
    return Term(entries.entry(tree(matrix), None, tree(index)))


def Stack(row: Any, limits: Any) -> Term:
    """The vector or matrix with one scalar or row for each index: `Stack(phi[n].T, (n, 1, N))`."""
    return Term(binding.stack(tree(row), trees(limits)))


def Norm(value: Any, order: Any = None) -> Term:
    """The Euclidean norm, or for a matrix the Frobenius norm. Order 2 of a matrix is its spectral norm."""
    return Term(norm(value, order))


def Inner(left: Any, right: Any) -> Term:
    """The inner product of two real vectors, or of two matrices entry by entry."""
    return Term(x.Inner(tree(left), tree(right)))


def Vec(matrix: Any) -> Term:
    """The columns of a matrix, one below the other."""
    return Term(x.Vec(tree(matrix)))


def MaxEigenvalue(matrix: Any) -> Term:
    """Of a symmetric matrix."""
    return Term(x.Eigenvalue(tree(matrix), "max"))


def MinEigenvalue(matrix: Any) -> Term:
    """Of a symmetric matrix."""
    return Term(x.Eigenvalue(tree(matrix), "min"))


def Indicator(condition: Any) -> Term:
    """1 where the condition holds, and 0 elsewhere."""
    return Term(x.Indicator(statement(trees(condition))))


def Prime(value: Any, order: int = 1) -> Term:
    """`Prime(f(a))` is f′(a): the derivative by the last argument, or the gradient if that is a vector."""
    call = tree(value)
    if not isinstance(call, x.Apply | x.Use | x.Call) or not call.arguments or order < 1:
        raise InputError(
            "Prime takes a function with its arguments, such as Prime(f(a)), and an order from 1"
        )
    return Term(x.Prime(call, int(order)))


def ReLU(value: Any) -> Term:
    """max(value, 0), entry by entry."""
    return Term(x.call("relu", tree(value)))


def sigmoid(value: Any) -> Term:
    """1 / (1 + exp(-value)), entry by entry."""
    return Term(x.call("sigmoid", tree(value)))


def logit(value: Any) -> Term:
    """The inverse of `sigmoid`."""
    return Term(x.call("logit", tree(value)))


def softplus(value: Any) -> Term:
    """log(1 + exp(value)), entry by entry."""
    return Term(x.call("softplus", tree(value)))


def normal_cdf(value: Any) -> Term:
    """Φ, the standard normal distribution function, entry by entry."""
    return Term(x.call("normal_cdf", tree(value)))


def normal_pdf(value: Any) -> Term:
    """φ, the standard normal density, entry by entry."""
    return Term(x.call("normal_pdf", tree(value)))
