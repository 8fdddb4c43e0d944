"""The built-in scalar functions, each described once.

A function with a `formula` needs nothing else: both judges can fall back on it. The others are primitive,
and each judge knows them by name.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from symverify.core import expr as x
from symverify.core.expr import PI, Expr, Operand, call


@dataclass(frozen=True)
class Function:
    name: str
    latex: str
    """How it is printed, with a `#` for each argument."""
    spellings: tuple[str, ...] = ()
    """What documents call it, as a command or an operator name."""
    sympy: str = ""
    domain: Callable[..., tuple[Expr, ...]] | None = None
    """What real arguments must satisfy."""
    formula: Callable[..., Expr] | None = None
    derivative: Callable[[Expr], Expr] | None = None

    @property
    def arity(self) -> int:
        return self.latex.count("#")


def _is(left: Expr, sign: x.Sign, right: Operand) -> Expr:
    return x.Relation(left, sign, x.wrap(right))


def _choose(condition: Expr, then: Operand, otherwise: Operand) -> Expr:
    return x.Cases(((x.wrap(then), condition), (x.wrap(otherwise), None)))


def _exp(a: Expr) -> Expr:
    return call("exp", a)


def _log(a: Operand) -> Expr:
    return call("log", a)


def _sin(a: Expr) -> Expr:
    return call("sin", a)


def _cos(a: Expr) -> Expr:
    return call("cos", a)


def _gamma(a: Expr) -> Expr:
    return call("gamma", a)


def _positive(*arguments: Expr) -> tuple[Expr, ...]:
    return tuple(_is(a, ">", 0) for a in arguments)


def _within_one(a: Expr) -> tuple[Expr, ...]:
    return _is(a, ">=", -1), _is(a, "<=", 1)


def _nonzero(part: Callable[[Expr], Expr]) -> Callable[[Expr], tuple[Expr, ...]]:
    return lambda a: (_is(part(a), "!=", 0),)


def _command(name: str, *spellings: str, sympy: str = "") -> tuple[str, str, tuple[str, ...], str]:
    return name, rf"\{name}(#)", (name, *spellings), sympy or name


def _operator(name: str, *spellings: str, sympy: str = "") -> tuple[str, str, tuple[str, ...], str]:
    return name, rf"\operatorname{{{spellings[0]}}}(#)", spellings, sympy


_TABLE = (
    Function(*_command("exp"), derivative=_exp),
    Function("log", r"\ln(#)", ("ln", "log"), "log", _positive, derivative=lambda a: 1 / a),
    Function(
        "logbase",
        r"\log_{#}(#)",
        domain=lambda base, a: (*_positive(base, a), _is(base, "!=", 1)),
        formula=lambda base, a: _log(a) / _log(base),
    ),
    Function(*_command("sin"), derivative=_cos),
    Function(*_command("cos"), derivative=lambda a: -_sin(a)),
    Function(*_command("tan"), _nonzero(_cos), lambda a: _sin(a) / _cos(a)),
    Function(*_command("cot"), _nonzero(_sin), lambda a: _cos(a) / _sin(a)),
    Function(*_command("sec"), _nonzero(_cos), lambda a: 1 / _cos(a)),
    Function(*_command("csc", "cosec"), _nonzero(_sin), lambda a: 1 / _sin(a)),
    Function(*_command("arctan", "atan", sympy="atan"), derivative=lambda a: 1 / (1 + a**2)),
    Function(
        *_command("arcsin", "asin", sympy="asin"), _within_one, derivative=lambda a: 1 / x.Root(1 - a**2)
    ),
    Function(*_command("arccos", "acos", sympy="acos"), _within_one, lambda a: PI / 2 - call("arcsin", a)),
    Function(*_command("sinh"), formula=lambda a: (_exp(a) - _exp(-a)) / 2),
    Function(*_command("cosh"), formula=lambda a: (_exp(a) + _exp(-a)) / 2),
    Function(*_command("tanh"), formula=lambda a: (_exp(2 * a) - 1) / (_exp(2 * a) + 1)),
    Function(*_command("coth"), _nonzero(lambda a: a), lambda a: (_exp(2 * a) + 1) / (_exp(2 * a) - 1)),
    Function(*_operator("sech", "sech", sympy="sech"), formula=lambda a: 2 / (_exp(a) + _exp(-a))),
    Function(*_operator("csch", "csch", sympy="csch"), _nonzero(lambda a: a), lambda a: 1 / call("sinh", a)),
    Function(
        *_operator("arsinh", "arsinh", "arcsinh", "asinh", sympy="asinh"),
        formula=lambda a: _log(a + x.Root(a**2 + 1)),
    ),
    Function(
        *_operator("arcosh", "arcosh", "arccosh", "acosh", sympy="acosh"),
        lambda a: (_is(a, ">=", 1),),
        lambda a: _log(a + x.Root(a**2 - 1)),
    ),
    Function(
        *_operator("artanh", "artanh", "arctanh", "atanh", sympy="atanh"),
        lambda a: (_is(a, ">", -1), _is(a, "<", 1)),
        lambda a: _log((1 + a) / (1 - a)) / 2,
    ),
    Function(*_operator("sigmoid", "sigmoid", "sigm", "expit"), formula=lambda a: 1 / (1 + _exp(-a))),
    Function(*_operator("softplus", "softplus"), formula=lambda a: _log(1 + _exp(a))),
    Function(*_operator("logit", "logit"), lambda a: _positive(a, 1 - a), lambda a: _log(a / (1 - a))),
    Function("abs", r"\left|#\right|", ("abs",), "Abs"),
    Function(
        *_operator("sign", "sign", "sgn", sympy="sign"),
        formula=lambda a: x.Indicator(_is(a, ">", 0)) - x.Indicator(_is(a, "<", 0)),
    ),
    Function(*_operator("relu", "ReLU", "relu"), formula=lambda a: _choose(_is(a, ">", 0), a, 0)),
    Function("max", r"\max(#, #)", ("max",), "Max", formula=lambda a, b: _choose(_is(a, ">", b), a, b)),
    Function("min", r"\min(#, #)", ("min",), "Min", formula=lambda a, b: _choose(_is(a, ">", b), b, a)),
    Function("floor", r"\lfloor # \rfloor", ("floor",), "floor"),
    Function("ceiling", r"\lceil # \rceil", ("ceil",), "ceiling", formula=lambda a: -call("floor", -a)),
    Function(
        "mod",
        r"# \bmod #",
        sympy="Mod",
        domain=lambda a, m: (_is(m, "!=", 0),),
        formula=lambda a, m: a - m * call("floor", a / m),
    ),
    # These three are defined for integers only.
    Function("gcd", r"\gcd(#, #)", ("gcd",), "gcd"),
    Function(
        "lcm",
        r"\operatorname{lcm}(#, #)",
        ("lcm",),
        "lcm",
        formula=lambda a, b: _choose(_is(a * b, "=", 0), 0, call("abs", a * b) / call("gcd", a, b)),
    ),
    Function("modular_inverse", r"#^{-1} \bmod #", domain=lambda a, m: (_is(call("gcd", a, m), "=", 1),)),
    Function("normal_cdf", r"\Phi(#)", derivative=lambda a: call("normal_pdf", a)),
    Function("normal_pdf", r"\varphi(#)", formula=lambda a: _exp(-(a**2) / 2) / x.Root(2 * PI)),
    Function(
        *_operator("erf", "erf", sympy="erf"), formula=lambda a: 2 * call("normal_cdf", x.Root(x.TWO) * a) - 1
    ),
    Function(*_operator("erfc", "erfc", sympy="erfc"), formula=lambda a: 1 - call("erf", a)),
    Function("gamma", r"\Gamma(#)", (), "gamma", derivative=lambda a: _gamma(a) * call("polygamma", 0, a)),
    Function("polygamma", r"\psi^{(#)}(#)", (), "polygamma"),
    Function(*_operator("digamma", "digamma", sympy="digamma"), formula=lambda a: call("polygamma", 0, a)),
    Function(
        "beta", r"\mathrm{B}(#, #)", (), "beta", _positive, lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b)
    ),
    Function("factorial", "#!", (), "factorial", lambda a: (_is(a, ">", -1),), lambda a: _gamma(a + 1)),
    # Primitive, because it is 0 where the formula in Γ has a pole below the line.
    Function("binomial", r"\binom{#}{#}", (), "binomial"),
    Function("conjugate", r"\overline{#}", (), "conjugate"),
    Function(*_operator("re", "Re", sympy="re"), formula=lambda z: (z + call("conjugate", z)) / 2),
    Function(
        *_operator("im", "Im", sympy="im"),
        formula=lambda z: (z - call("conjugate", z)) / (2 * x.IMAGINARY_UNIT),
    ),
)

FUNCTIONS = {function.name: function for function in _TABLE}


_PIECEWISE = frozenset(
    ["abs", "relu", "max", "min", "sign", "floor", "ceiling", "mod", "gcd", "lcm", "modular_inverse"]
)


def is_piecewise(node: Expr) -> bool:
    """Whether the node itself changes from one formula to another."""
    is_switch = isinstance(node, (x.Cases, x.Indicator, x.Delta, x.Maximum, x.Minimum))
    return is_switch or (isinstance(node, x.Call) and node.function in _PIECEWISE)
