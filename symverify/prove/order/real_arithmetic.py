"""Polynomial inequalities, by Z3's decision procedure for the reals.

Every atom is an unknown. Roots, reciprocals, absolute values and brackets are described exactly. Of any other
atom it knows only its sign and bounds, that exp, ln, Φ and arctan increase, and that 1 + t ≤ exp t; so it
cannot decide what depends more finely on their values. Only an answer of "unsatisfiable" is used.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations
from math import floor, lcm
from typing import Any

from symverify.prove.analysis import enclosures
from symverify.prove.form import atoms, brackets, exponentials, powers, signs, special, symbols, trigonometry
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Poly,
    Rational,
    Signs,
    separate,
    term,
)
from symverify.prove.form.workspace import NoRuleError, current, note, spend
from symverify.prove.methods.goals import defined_atoms
from symverify.prove.order.goals import Finish, Goal, related_facts

_RESOURCES = 400_000
_RESOURCES_PER_UNIT = 40
_UNITS_TO_START = 400
_HIGHEST_DEGREE = 16
_MOST_UNKNOWNS = 24
_MOST_COMPARED = 6
_RELATIONS = {
    POSITIVE: ">",
    NONNEGATIVE: ">=",
    NEGATIVE: "<",
    NONPOSITIVE: "<=",
    NULL: "=",
    NONZERO: "distinct",
}
_INCREASING = (special.NormalCdf, trigonometry.Arctan)


def decide(goal: Goal, finish: Finish) -> bool:
    return has_sign(goal.poly, goal.allowed)


def has_sign(poly: Poly, allowed: Signs) -> bool:
    facts = related_facts(poly)
    if not _Problem(poly, facts).is_impossible(ANY_SIGN & ~allowed):
        return False
    note("real arithmetic")
    current().used.update(*(fact.sources for fact in facts))
    return True


def _number(value: Rational) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size


def _repeated(name: str, times: int) -> str:
    if times > _HIGHEST_DEGREE:
        raise NoRuleError("the degree is too high for real arithmetic")
    return name if times == 1 else f"(* {' '.join([name] * times)})"


class _Problem:
    """The text for Z3. It holds only generated names, and only atoms that are defined."""

    def __init__(self, poly: Poly, facts: list[Known]) -> None:
        self.names: dict[tuple[Atom, str], str] = {}
        self.lines: list[str] = []
        self.seen: list[Atom] = []
        self.goal = poly
        self.degrees: dict[Atom, int] = {}
        self.polys = [poly, *(fact.poly for fact in facts)]
        inner = [part for each in self.polys for atom in atoms.inner_atoms(each) for part in _parts(atom)]
        for each in (*self.polys, *inner):
            for atom, exponent in (factor for monomial in each.terms for factor in monomial):
                self.degrees[atom] = lcm(self.degrees.get(atom, 1), exponent.denominator)
        self.text(poly)
        for fact in facts:
            self.state(fact.poly, fact.signs)

    def state(self, poly: Poly, known: Signs) -> None:
        if known in _RELATIONS:
            self.lines.append(f"(assert {self.relation(poly, known)})")

    def relation(self, poly: Poly, known: Signs) -> str:
        if known in (POSITIVE, NEGATIVE) and signs.is_whole(poly):
            poly, known = poly + (-1 if known == POSITIVE else 1), known | NULL
        return f"({_RELATIONS[known]} {self.text(poly)} 0.0)"

    def text(self, poly: Poly) -> str:
        spend(len(poly))
        terms = (f"(* {_number(value)} 1.0 {' '.join(self._power(*f) for f in m)})" for m, value in poly)
        return f"(+ 0.0 0.0 {' '.join(terms)})"

    def _unknown(self, atom: Atom, role: str) -> tuple[str, bool]:
        """Its name, and whether that is new."""
        is_new = (atom, role) not in self.names
        if is_new:
            if len(self.names) >= _MOST_UNKNOWNS:
                raise NoRuleError("there are too many unknowns for real arithmetic")
            self.names[atom, role] = f"v{len(self.names)}"
            self.lines.append(f"(declare-const {self.names[atom, role]} Real)")
        return self.names[atom, role], is_new

    def _power(self, atom: Atom, exponent: Rational) -> str:
        degree = lcm(self.degrees.get(atom, 1), exponent.denominator)
        is_positive = isinstance(atom.kind, exponentials.Exp)
        if exponent.denominator == 1 and (degree == 1 or not is_positive):
            base, times = self._atom(atom), int(exponent)
            role = "whole"
        else:
            whole, role = self._atom(atom), f"root {degree}"
            base, is_new = self._unknown(atom, role)
            if is_new:
                self.lines.append(f"(assert (and (>= {base} 0.0) (= {_repeated(base, degree)} {whole})))")
            times = int(exponent * degree)
        if times < 0:
            inverse, is_new = self._unknown(atom, f"inverse of {role}")
            self.lines += [f"(assert (= (* {inverse} {base}) 1.0))"] * is_new
            base = inverse
        return _repeated(base, abs(times))

    def _atom(self, atom: Atom) -> str:
        kind = atom.kind
        if isinstance(kind, powers.Group):
            return self.text(atom.operands[0])
        name, is_new = self._unknown(atom, "")
        if not is_new:
            return name
        self.seen.append(atom)
        if isinstance(kind, powers.Abs):
            inner = self.text(atom.operands[0])
            self.lines.append(
                f"(assert (and (>= {name} 0.0) (or (= {name} {inner}) (= {name} (- {inner})))))"
            )
        elif isinstance(kind, brackets.Bracket):
            holds = self.relation(atom.operands[0], POSITIVE if isinstance(kind, brackets.Step) else NULL)
            self.lines.append(
                f"(assert (or (and {holds} (= {name} 1.0)) (and (not {holds}) (= {name} 0.0))))"
            )
        elif enclosures.is_numeric(atom.poly):
            self._enclose(atom)
        else:
            self._describe(atom, name)
        return name

    def _enclose(self, atom: Atom) -> None:
        ball = signs.enclosure(atom.poly)
        if ball.is_finite():
            middle = Fraction(floor(float(ball.mid()) * 10**6), 10**6)
            for bound in (atom.poly - middle + Fraction(1, 10**6), middle + Fraction(2, 10**6) - atom.poly):
                self.state(bound, signs.of(bound))

    def _describe(self, atom: Atom, name: str) -> None:
        kind = atom.kind
        self.state(atom.poly, signs.of(atom.poly) | NULL * kind.is_whole(atom))
        for bound, known in kind.bounds(atom) if not isinstance(kind, (symbols.Named, atoms.Index)) else ():
            self.state(bound, known)
        if kind.is_whole(atom):
            self.lines.append(
                f"(assert (or (<= {name} (- 1.0)) (= {name} 0.0) (= {name} 1.0) (>= {name} 2.0)))"
            )
        if isinstance(kind, trigonometry.Sin):
            cosine = self.text(atoms.make(trigonometry.Cos(), *atom.operands))
            self.lines.append(f"(assert (= (+ (* {name} {name}) (* {cosine} {cosine})) 1.0))")

    def _order_alike(self, pairs: list[tuple[Poly, Poly]]) -> None:
        """Each pair is a point on the graph of one increasing function."""
        for (a, b), (c, d) in combinations(list(dict.fromkeys(pairs))[:_MOST_COMPARED], 2):
            for side in (POSITIVE, NEGATIVE):
                self.lines.append(f"(assert (= {self.relation(a - c, side)} {self.relation(b - d, side)}))")

    def _add_monotony(self) -> None:
        defined = dict.fromkeys(atom for poly in self.polys for atom in defined_atoms(poly))
        known = [atom for atom in self.seen if atom in defined and not enclosures.is_numeric(atom.poly)]
        graph = [(ZERO, ONE)]
        for monomial in (monomial for poly in self.polys for monomial in poly.terms):
            growing = separate(monomial, lambda atom: isinstance(atom.kind, exponentials.Exp))[0]
            if any(atom in known for atom, _ in growing):
                graph.append((exponentials.log(term(growing)), term(growing)))
        for atom in known:
            if isinstance(atom.kind, exponentials.Exp):
                graph.append((atom.operands[0], atom.poly))
            elif isinstance(atom.kind, exponentials.Log):
                graph.append((atom.poly, powers.absolute(atom.operands[0])))
        self._order_alike(graph)
        for logarithm, value in graph[1:_MOST_COMPARED]:
            self.state(value - 1 - logarithm, NONNEGATIVE)
        for kind in _INCREASING:
            points = [a.operands[0] * side for a in known if isinstance(a.kind, kind) for side in (1, -1)]
            self._order_alike([(point, kind().build(point)) for point in points])

    def is_impossible(self, known: Signs) -> bool:
        """Whether the form cannot have one of these signs."""
        self.state(self.goal, known)
        if self._is_unsatisfiable():
            return True
        count = len(self.lines)
        self._add_monotony()
        return len(self.lines) > count and self._is_unsatisfiable()

    def _is_unsatisfiable(self) -> bool:
        import z3

        spend(_UNITS_TO_START)
        memo = current().memo
        if "z3" not in memo:
            memo["z3"] = z3.Context()
        solver = z3.Tactic("qfnra-nlsat", ctx=memo["z3"]).solver()
        solver.set("rlimit", _RESOURCES)
        solver.from_string("\n".join(self.lines))
        answer = solver.check()
        used = _resources_used(solver)
        before, memo["z3 resources"] = memo.get("z3 resources", 0), used
        spend(max(0, used - before) // _RESOURCES_PER_UNIT)
        return bool(answer == z3.unsat)


def _parts(atom: Atom) -> tuple[Poly, ...]:
    return () if atom.head.bound else atom.operands


def _resources_used(solver: Any) -> int:
    statistics = solver.statistics()
    return int(statistics.get_key_value("rlimit count")) if "rlimit count" in statistics.keys() else 0  # noqa: SIM118
