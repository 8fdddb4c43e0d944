"""Trying the likeliest slips first, and offering a repair only once the repaired step has been checked."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from symverify.check.decide.assumptions import first_that_helps, missing_assumptions
from symverify.check.decide.judges import ask_both, ask_numeric
from symverify.check.decide.repairs import slips
from symverify.check.decide.repairs.sieve import Sieve
from symverify.check.decide.repairs.sites import Path, Site, Vocabulary, replaced, shape_if_any, sites_of
from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.evidence import Finding
from symverify.core.expr import Expr, Relation
from symverify.core.fitting import fit
from symverify.core.limits import Budget, OverBudgetError
from symverify.core.plaintext import plain_text
from symverify.core.printing import SIGNS, latex
from symverify.core.shapes import ShapeError
from symverify.core.traverse import walk
from symverify.core.verdict import Judgement
from symverify.numeric import Effort

_MOST_CHECKED = 8
_MOST_GLANCES = 60
_NEARBY_SIGNS: dict[x.Sign, tuple[x.Sign, ...]] = {
    "<": ("<=", ">", ">="),
    ">": (">=", "<", "<="),
    "<=": (">=",),
    ">=": ("<=",),
}


class Failure(NamedTuple):
    claims: tuple[Claim, ...]
    """The claim, and for an equivalence its converse."""
    is_converse: bool
    """Whether it is only the converse that fails."""
    written: Relation | None
    if_mended: Judgement | None = None
    """What a step that a doubt excuses comes to if one small change mends it: no doubt explains that."""
    by: Literal["sign or number", "factor", "positive factor", "edit"] = "sign or number"
    """The changes that count.

    Beside another premise or formula, an opposite sign is more often a second equation than a slip.
    """
    otherwise: Failure | None = None
    """The same for another reading."""


class _Edit(NamedTuple):
    relation: Expr
    words: slips.Words
    site: Site | None = None
    replacement: Expr | None = None
    """`None` if the repair is not confined to `site`."""


def diagnose(judgement: Judgement, failure: Failure) -> Judgement:
    if failure.is_converse:
        return dataclasses.replace(judgement, hint="holds in one direction only, with ⇒ for ⇔")
    try:
        if failure.if_mended is not None:
            if found := RepairSearch(failure.if_mended, failure).telling(failure.by):
                # So far only a glance may have been taken, and that does not shrink what it finds.
                small = ask_numeric(failure.claims[0], Effort.SEARCH).counterexample
                return dataclasses.replace(found, counterexample=small or found.counterexample)
            return diagnose(judgement, failure.otherwise) if failure.otherwise else judgement
        return RepairSearch(judgement, failure).best() or judgement
    except RecursionError:
        return judgement


class RepairSearch:
    def __init__(self, judgement: Judgement, failure: Failure) -> None:
        self.judgement = judgement
        self.claim, *self.converse = failure.claims
        self.written = failure.written
        self.may_repeat = failure.if_mended is not None
        """Whether a repair may make the sides the same, as for a formula that is copied."""
        self.relation = self.claim.relation
        self.fits = shape_if_any(self.relation) is not None
        self.sites = sites_of(self.relation)
        self.vocabulary = Vocabulary(self.claim)
        self.sieve = Sieve(self.claim, self.fits)
        self.seen: set[Expr] = {self.relation}
        self.glances = Budget(_MOST_GLANCES, "the search for a slip")
        self.checks = Budget(_MOST_CHECKED, "the search for a slip")

    def best(self) -> Judgement | None:
        # Almost any change to a side can mend an inequality, so there a missing assumption is likelier.
        is_order = self.relation.sign in _NEARBY_SIGNS
        early, late = ((), slips.USUAL) if is_order else (slips.USUAL, ())
        return (
            self._first(self._other_signs(_NEARBY_SIGNS.get(self.relation.sign, ())))
            or (self.sign_or_number() if self._ratio else None)
            or self._first(self._edits(slips.COMMON))
            or self._first(self._fitted_factors())
            or self._first(self._edits(early))
            or self._assumption()
            or self._first(self._edits(late + slips.RARE))
            or self._inequality()
        )

    @cached_property
    def _ratio(self) -> Fraction | None:
        """Right over left, if that is one fraction everywhere."""
        if (ratio := self.sieve.ratio()) is None:
            return None
        scaled = self.relation.replace(left=slips.number(ratio) * self.relation.left)
        return (
            ratio if ask_numeric(self._with(scaled), Effort.CROSS_CHECK).finding is Finding.AGREED else None
        )

    def sign_or_number(self) -> Judgement | None:
        if not self.fits or self.relation.sign != "=":
            return None
        edits = self._edits((slips.wrong_sign, slips.extra_number))
        return self._first(edits) or self._first(self._fitted_factors())

    def telling(self, by: str) -> Judgement | None:
        """A repair so small that the step is more likely a slip than the use of something unsaid."""
        if not self.fits:
            return None
        if by.endswith("factor"):
            fitted = self._first(self._fitted_factors(negative=by == "factor"))
            return fitted or (self._first(self._edits([slips.extra_number])) if self.sieve.is_blind else None)
        kinds = slips.COMMON + slips.USUAL if by == "edit" else (slips.added_term,)
        return self.sign_or_number() or self._first(self._edits(kinds))

    def _edits(self, kinds: Iterable[slips.Slip]) -> Iterator[_Edit]:
        for kind in kinds:
            repeated = []
            for site in self.sites:
                for new, words in kind(site, self.vocabulary):
                    yield _Edit(replaced(self.relation, site.path, new), words, site, new)
                    if self._occurrences[site.path[0], site.node] > 1 and site.node.children:
                        repeated.append((site, new, words))
            yield from (self._everywhere(*proposal) for proposal in repeated)

    @cached_property
    def _occurrences(self) -> Counter[tuple[int, Expr]]:
        return Counter((site.path[0], site.node) for site in self.sites)

    def _everywhere(self, first: Site, new: Expr, words: slips.Words) -> _Edit:
        """A slip that was copied along with the expression that it is in."""
        relation: Expr = self.relation
        for site in self.sites:
            if site.node == first.node and site.path[0] == first.path[0]:
                relation = replaced(relation, site.path, new)
        return _Edit(relation, lambda: f"{words()} each time", first)

    def _fitted_factors(self, negative: bool = True) -> Iterator[_Edit]:
        """The rational factor that a side or a term would need, solved for rather than guessed."""
        if self.relation.sign != "=":
            return
        terms = [site for site in self.sites if len(site.path) == 1 or isinstance(site.parent, x.Add)]
        for site in sorted(terms, key=lambda site: (len(site.path) > 1, -site.path[0], len(site.path))):
            if site.is_value:
                factor = self.sieve.factor_needed(replaced(self.relation, site.path, 2 * site.node))
                if factor is not None and (negative or factor > 0):
                    new, words = slips.with_factor(site, slips.number(factor))
                    yield _Edit(replaced(self.relation, site.path, new), words, site, new)

    def _other_signs(self, signs: Iterable[x.Sign]) -> Iterator[_Edit]:
        for sign in signs:
            words = plain_text(f"with {SIGNS[sign]} for {SIGNS[self.relation.sign]}")
            yield _Edit(self.relation.replace(sign=sign), words.__str__)

    def _inequality(self) -> Judgement | None:
        """The last resort, and offered only where the sides sometimes are equal: a bound taken as exact."""
        if self.relation.sign != "=" or not self.fits or self.converse:
            return None
        if shape_if_any(self.relation.left) != x.SCALAR or x.Const() in walk(self.relation):
            return None
        if (
            ask_numeric(self._with(self.relation.replace(sign="!=")), Effort.CROSS_CHECK).finding
            is not Finding.SEPARATED
        ):
            return None
        self.glances, self.checks = Budget(2, ""), Budget(2, "")
        self.sieve = Sieve(self.claim, self.fits)
        return self._first(self._other_signs(("<=", ">=")))

    def _assumption(self) -> Judgement | None:
        if not self.fits or self.converse:
            return None
        if (
            found := first_that_helps(self.claim, missing_assumptions(self.claim), tested_will_do=True)
        ) is None:
            return None
        declarations = (*self.judgement.declarations, *(assumption.declaration for assumption in found[0]))
        hint = "holds if " + " and ".join(assumption.text for assumption in found[0])
        return dataclasses.replace(self.judgement, hint=hint, declarations=tuple(dict.fromkeys(declarations)))

    def _first(self, edits: Iterable[_Edit]) -> Judgement | None:
        try:
            return next((self._offer(edit) for edit in edits if self._mends(edit.relation)), None)
        except OverBudgetError:
            return None

    def _mends(self, candidate: Expr) -> bool:
        if candidate in self.seen:
            return False
        self.seen.add(candidate)
        relation = self._fitted(candidate)
        if relation is None or not self.sieve.passes(relation):
            return False
        if relation.left == relation.right:
            return self.may_repeat
        self.glances.spend()
        # A change that leaves an inequality slack everywhere is no repair, but another statement.
        if relation.sign == self.relation.sign in _NEARBY_SIGNS and not self.sieve.is_tight(relation):
            return False
        if ask_numeric(self._with(relation), Effort.GLANCE).finding in (Finding.SEPARATED, Finding.DOUBTFUL):
            return False
        self.checks.spend()
        claims = (self._with(relation), *self._converse_with(relation))
        return all(ask_both(claim, tested_will_do=True).holds for claim in claims)

    def _fitted(self, candidate: Expr) -> Relation | None:
        if shape_if_any(candidate) is None:
            if self.fits:
                return None
            try:
                candidate = fit(candidate)
            except ShapeError:
                return None
        return candidate if isinstance(candidate, Relation) else None

    def _with(self, relation: Relation) -> Claim:
        return dataclasses.replace(self.claim, relation=relation)

    def _converse_with(self, relation: Relation) -> Iterator[Claim]:
        for claim in self.converse:
            facts = tuple(
                dataclasses.replace(fact, statement=relation) if fact.statement == self.relation else fact
                for fact in claim.facts
            )
            yield dataclasses.replace(claim, facts=facts)

    def _offer(self, edit: _Edit) -> Judgement:
        hint = f"holds {edit.words()}"
        if edit.site is None:
            assert isinstance(edit.relation, Relation)
            return dataclasses.replace(self.judgement, hint=hint, slip=(), repair=SIGNS[edit.relation.sign])
        hint += f" on the {('left', 'right')[edit.site.path[0]]}"
        if ratio := _ratio_in_words(self._ratio):
            hint = f"{ratio}: it {hint}"
        if not _is_written_at(self.written, edit.site.path, edit.site.node):
            return dataclasses.replace(self.judgement, hint=hint)
        repair = None if edit.replacement is None else _in_place(edit.site, edit.replacement)
        return dataclasses.replace(self.judgement, hint=hint, slip=edit.site.path, repair=repair)


def _ratio_in_words(ratio: Fraction | None) -> str:
    """`ratio` is right over left."""
    if ratio is None:
        return ""
    if ratio == -1:
        return "the sides have opposite signs"
    times = {Fraction(2): "twice", Fraction(1, 2): "half"}.get(ratio, f"{ratio} times")
    return f"the right side is {times} the left"


def _is_written_at(written: Expr | None, path: Path, node: Expr) -> bool:
    """Whether the reading that was repaired has the structure of the page, as far as this node."""
    for position in path:
        if written is None or position >= len(written.children):
            return False
        written = written.children[position]
    return written is not None and latex(written) == latex(node)


def _in_place(site: Site, new: Expr) -> str:
    """LaTeX for `new` that can stand where the old node does."""
    text = latex(new)
    if isinstance(site.parent, x.Add) and isinstance(site.node, x.Neg) and site.path[-1] > 0:
        return text if isinstance(new, x.Neg) else f"+ {text}"
    is_base = isinstance(site.parent, x.Transpose | x.Power) and site.path[-1] == 0
    is_factor = isinstance(site.parent, x.Mul | x.Neg | x.Hadamard | x.Binder | x.Derivative)
    is_loose = (
        isinstance(new, x.Add | x.Neg) and not isinstance(site.node, x.Add | x.Neg) and not site.is_index
    )
    if (is_factor and is_loose) or (is_base and not isinstance(new, x.Symbol | x.Number | x.Use)):
        return f"({text})"
    return text
