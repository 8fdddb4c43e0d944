"""A counterexample in words and numbers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from flint import acb, arb, fmpq

from symverify.core import expr as x
from symverify.core import printing
from symverify.core.evidence import Counterexample
from symverify.core.limits import OverBudgetError
from symverify.core.plaintext import plain_text
from symverify.core.printing import fill
from symverify.numeric.evaluate import Evaluator
from symverify.numeric.evaluate.members import family_of
from symverify.numeric.points import functions
from symverify.numeric.points.kinds import Role
from symverify.numeric.points.point import Key, Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.tables import ARBITRARY, SHARED, Variable
from symverify.numeric.probability.densities import Joint
from symverify.numeric.probability.expectations import outcomes_of
from symverify.numeric.search.sides import is_second
from symverify.numeric.search.trials import Trial, TrialResult
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import Scalar
from symverify.numeric.values.work import EvaluationError, Work

_DIGITS = 6
_LONGEST_FRACTION = 13
_MOST_CELLS = 36
_UNITS = 10**6
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def counterexample(trial: Trial) -> Counterexample:
    prepared, sides, point = trial.prepared, trial.sides, trial.point.detached()
    assert sides is not None
    digits = _digits_that_tell_apart(*sides.shown)
    left, right = (", then ".join(text(value, digits) for value in values) for values in sides.shown)
    method = method_of(trial) + (f", of {sides.remark}" if sides.remark else "")
    if left == right and sides.sign == "=":
        method += f"; they differ by {text(m.subtract(sides.left, sides.right))}"
    return Counterexample(tuple(_values(prepared, point, sides.second)), left, right, method)


def method_of(trial: Trial) -> str:
    if trial.outcome is TrialResult.DOUBTFUL:
        return f"one estimate ({', '.join(trial.estimates)})"
    if trial.estimates:
        return f"independent methods that agree ({', '.join(trial.estimates)})"
    return "exact arithmetic" if trial.is_exact else "error bounds"


def _digits_that_tell_apart(lefts: list[Value], rights: list[Value]) -> int:
    for digits in range(_DIGITS, 60, 3):
        if [text(value, digits) for value in lefts] != [text(value, digits) for value in rights]:
            return digits
    return _DIGITS


def text(value: Value, digits: int = _DIGITS, exactly: bool = False) -> str:
    if type(value) is float:
        return "∞" if value > 0 else "-∞"
    if type(value) is not m.Matrix:
        return _number(value, digits, exactly)
    if len(value.entries) > _MOST_CELLS:
        first = _number(value.entries[0], digits, exactly)
        if all(entry == value.entries[0] for entry in value.entries):
            return f"{first} in every entry"
        if value.height == value.width and value == m.from_diagonal(value.entries[:1] * value.height):
            return f"{first} times the identity"
    rows = [", ".join(_number(entry, digits, exactly) for entry in row) for row in m.rows(value)]
    return f"({', '.join(rows)})" if value.width == 1 else f"[{'; '.join(rows)}]"


def _number(value: Scalar, digits: int, exactly: bool) -> str:
    if type(value) is acb:
        real, imaginary = (_number(part, digits, exactly) for part in (value.real, value.imag))
        if imaginary == "0":
            return real
        size = imaginary.lstrip("-")
        unit = "i" if size == "1" else f"({size})i" if "/" in size else f"{size}i"
        sign = "-" if imaginary.startswith("-") else "+"
        return f"{sign.strip('+')}{unit}" if real == "0" else f"{real} {sign} {unit}"
    if type(value) is arb and value.is_exact() and 1e-9 < abs(value) < 1e9:
        value = s.midpoint(value)
    if (
        type(value) is fmpq
        and value.height_bits() < 200
        and len(str(value)) <= _LONGEST_FRACTION + 40 * exactly
    ):
        return str(value)
    if s.may_be_zero(value):
        return "0"
    mantissa, mark, exponent = s.ball(value).mid().str(digits, radius=False).partition("e")
    return f"{mantissa.rstrip('0').rstrip('.') if '.' in mantissa else mantissa}{mark}{exponent}"


def _name(name: str, indices: Iterable[int]) -> str:
    numbers = [x.wrap(index) for index in indices]
    return plain_text(fill(name, numbers) if numbers else name.replace("#", "·")).lstrip("?")


def _values(prepared: PreparedClaim, point: Point, second: Point | None) -> Iterator[tuple[str, str]]:
    def matters(key: Key) -> bool:
        return key in point.read or key[0] in prepared.sizes or key[0] in prepared.constrained

    names = {name: position for position, name in enumerate(prepared.symbols)}
    keys = [key for key in point.values if matters(key) and not is_second(key)]
    values, later = point.all_values(), second.all_values() if second else {}
    plain = [key for key in keys if point.kinds[key].role in (Role.SYMBOL, Role.DRAW)]
    plain += [key for key in point.derived if key in point.read or not key[1]]
    plain.sort(key=lambda key: (key[0] not in prepared.sizes, names.get(key[0], len(names)), key))
    for key in plain:
        shown = text(values[key], exactly=True)
        if key in later and (again := text(later[key], exactly=True)) != shown:
            shown += f", then {again}"
        yield printing.plain(x.Symbol(key[0])) if key[0].startswith("?") else _name(*key), shown
    for definition in prepared.functions.values():
        yield printing.plain(x.Apply(definition.name, definition.parameters)), printing.plain(definition.body)
    yield from _functions(prepared, point, [key for key in keys if point.kinds[key].role is Role.FUNCTION])
    outcomes = [key for key in point.values if point.kinds[key].role is Role.OUTCOMES]
    yield from _outcomes(
        point, [key for key in outcomes if not is_second(key) and key[0] not in point.formulas]
    )
    yield from _computed_outcomes(prepared, point)
    yield from _tables(prepared, point, [key for key in keys if point.kinds[key].role is Role.TABLE])
    for name in dict.fromkeys(key[0] for key in keys if point.kinds[key].role is Role.SLOPES):
        slopes = [
            point.values[key] for key in keys if key[0] == name and point.kinds[key].role is Role.SLOPES
        ]
        yield f"the slopes in the table of {_density(name)}", ", ".join(map(text, slopes[:_MOST_CELLS]))
    for key in keys:
        if point.kinds[key].role is Role.COIN:
            yield f"the outcome of {_variable(key[1][0])}", f"number {point.values[key] + 1}"


def _functions(prepared: PreparedClaim, point: Point, keys: list[Key]) -> Iterator[tuple[str, str]]:
    formulas: dict[str, list[str]] = {}
    for key in keys:
        name, count = key[0], key[1][0]
        family = family_of(name, prepared, point)
        inputs = ["t"] if count == 1 else [f"t{n + 1}".translate(_LOWERED) for n in range(count)]
        monomials = functions.monomials(count, prepared.degree, family)
        terms = [
            _term(weight, "".join(_raised(inputs[i], monomial.count(i)) for i in sorted(set(monomial))))
            for monomial, weight in zip(monomials, m.entries(point.values[key]), strict=True)
            if weight != 0
        ]
        polynomial = " + ".join(terms).replace("+ -", "- ") or "0"
        label = f"{plain_text(name.partition('(#')[0].replace('#', '·'))}({', '.join(inputs)})"
        formulas.setdefault(label, []).append(family.value.format(polynomial))
    for label, entries in formulas.items():
        yield label, entries[0] if len(entries) == 1 else f"({', '.join(entries)})"


def _raised(base: str, power: int) -> str:
    return base + (str(power).translate(_RAISED) if power > 1 else "")


def _term(weight: Scalar, monomial: str) -> str:
    number = text(weight, exactly=True)
    return number[:-1] + monomial if monomial and abs(weight) == 1 else f"{number} {monomial}".strip()


def _outcomes(point: Point, keys: list[Key]) -> Iterator[tuple[str, str]]:
    by_member: dict[Key, list[str]] = {}
    for name, indices in sorted(keys):
        by_member.setdefault((name, indices[:-1]), []).append(text(point.values[name, indices], exactly=True))
    yield from ((_name(*key), f"one of {{{', '.join(values)}}}") for key, values in by_member.items())


def _computed_outcomes(prepared: PreparedClaim, point: Point) -> Iterator[tuple[str, str]]:
    """Of the random variables that have a formula."""
    ev = Evaluator(prepared, point, Work(_UNITS))
    for name, indices in [key for key in point.read if key[0] in point.formulas and key not in point.values]:
        if isinstance(member := point.formulas[name][0].pattern.member, x.Random):
            node = member.replace(indices=tuple(map(x.wrap, indices)))
            with suppress(EvaluationError, OverBudgetError):
                shown = [text(ev.value(node, scope), exactly=True) for scope in outcomes_of(ev, [node], {})]
                yield (
                    _name(name, indices),
                    f"one of {{{', '.join(shown[:_MOST_CELLS])}}}",
                )


def _density(name: str) -> str:
    return plain_text(name.partition("(")[0].replace("#", "·"))


def _variable(variable: Variable) -> str:
    return _name(variable.label, variable.indices)


def _tables(prepared: PreparedClaim, point: Point, keys: list[Key]) -> Iterator[tuple[str, str]]:
    """Each joint table in one list, in which the last variable changes fastest."""
    ev = Evaluator(prepared, point, Work(_UNITS))
    described: set[Any] = set()
    for name in dict.fromkeys(key[0] for key in keys):
        variables = list(dict.fromkeys(key[1][0] for key in keys if key[0] == name))
        parameters = prepared.tables.parameters.get(name, ())
        table = Joint(ev, name, [entry for part in parameters for entry in m.entries(ev.value(part, {}))])
        for variable in variables if name != ARBITRARY else ():
            if variable.label not in described:
                described.add(variable.label)
                values = ", ".join(text(v, exactly=True) for v in prepared.tables.values(variable.label, ev))
                yield f"the values of {_name(variable.label, ())}", f"{{{values}}}"
        if s.product(map(table.count, variables)) > _MOST_CELLS:
            cells = f"a table of {s.product(map(table.count, variables))} cells"
        else:
            cells = f"({', '.join(text(table.marginal(cell)) for cell in table.cells(variables, {}))})"
        listed = ", ".join(map(_variable, variables))
        if name != ARBITRARY:
            yield f"{_density(name)}({listed})", cells
        else:
            yield "their probabilities" if variables == [SHARED] else f"P({listed})", cells
