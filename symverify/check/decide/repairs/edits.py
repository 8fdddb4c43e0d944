"""The changes to try on a relation: each kind of slip at each of its places."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from symverify.check.decide.repairs import omissions, proposals, slips
from symverify.check.decide.repairs.sieve import Sieve
from symverify.check.decide.repairs.sites import Site, Vocabulary, replaced, sites_of
from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.expr import Expr
from symverify.core.plaintext import plain_text
from symverify.core.printing import SIGNS

RIGHT, LEFT, BOTH = (1,), (0,), (1, 0)


class Edit(NamedTuple):
    relation: Expr
    words: proposals.Words
    kind: proposals.Slip | None = None
    site: Site | None = None
    replacement: Expr | None = None
    """`None` if the change is not confined to `site`."""


class Edits:
    def __init__(self, claim: Claim, sieve: Sieve, next_side: Expr | None) -> None:
        self._next_side = next_side
        self._claim = claim
        self._relation = claim.relation
        self._sieve = sieve

    @cached_property
    def sites(self) -> list[Site]:
        return sites_of(self._relation)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._claim, self._next_side)

    @cached_property
    def _occurrences(self) -> Counter[tuple[int, Expr]]:
        return Counter((site.path[0], site.node) for site in self.sites)

    def on(self, sides: tuple[int, ...]) -> list[Site]:
        return [site for site in self.sites if site.path[0] in sides]

    def of(self, kinds: Iterable[proposals.Slip], sites: list[Site]) -> Iterator[Edit]:
        for kind in kinds:
            if kind is omissions.lost_number:
                yield from self.fitted_factors(sites)
            repeated: dict[tuple[int, Expr, Expr], Edit] = {}
            for site in sites:
                for new, words in kind(site, self._vocabulary):
                    yield (edit := Edit(replaced(self._relation, site.path, new), words, kind, site, new))
                    is_repeated = self._occurrences[site.path[0], site.node] > 1
                    if is_repeated and (site.node.children or kind is slips.wrong_name):
                        repeated.setdefault((site.path[0], site.node, new), edit)
            yield from map(self._everywhere, repeated.values())

    def _everywhere(self, edit: Edit) -> Edit:
        """A slip that was copied along with the expression that it is in."""
        first, relation = edit.site, self._relation
        assert first is not None and edit.replacement is not None
        for site in self.sites:
            if site.node == first.node and site.path[0] == first.path[0]:
                relation = replaced(relation, site.path, edit.replacement)
        return Edit(relation, lambda: f"{edit.words()} each time", edit.kind, first)

    def fitted_factors(
        self, sites: list[Site], is_wanted: Callable[[Fraction], bool] = bool
    ) -> Iterator[Edit]:
        """The rational factor that a side or a term would need, solved for rather than guessed."""
        terms = [site for site in sites if len(site.path) == 1 or isinstance(site.parent, x.Add)]
        for site in sorted(terms, key=lambda site: (len(site.path) > 1, -site.path[0], len(site.path))):
            if site.is_value and self._sieve.has_values:
                factor = self._sieve.factor_needed(replaced(self._relation, site.path, 2 * site.node))
                if factor is not None and is_wanted(factor):
                    new, words = proposals.with_factor(site, proposals.number(factor))
                    yield Edit(
                        replaced(self._relation, site.path, new), words, omissions.lost_number, site, new
                    )

    def fitted_constant(self) -> Iterator[Edit]:
        """A factor such as `√(2/π)` that the right side would need."""
        site, surd = self.on(RIGHT)[0], self._sieve.surd()
        if surd is not None and surd[1] and site.is_value:
            square, power = proposals.number(surd[0]), x.PI if abs(surd[1]) == 1 else x.PI**2
            factor = x.Root(square * power if surd[1] > 0 else square / power)
            new, words = proposals.with_factor(site, factor)
            yield Edit(replaced(self._relation, site.path, new), words, omissions.lost_number, site, new)

    def other_value(self) -> Iterator[Edit]:
        """In place of a side that is one number, the value of the other side: as a fraction, then rounded."""
        for site in (site for site in self.sites if len(site.path) == 1):
            digits = site.node.operand if isinstance(site.node, x.Neg) else site.node
            is_fraction = isinstance(digits, x.Div) and all(isinstance(n, x.Number) for n in digits.children)
            if not (is_fraction or isinstance(digits, x.Number)):
                continue
            if (value := self._sieve.value_of(1 - site.path[0])) is None:
                continue
            places = digits.decimals if isinstance(digits, x.Number) else None
            rounded = x.Number(round(Fraction(abs(value)), places or 0), places)
            fraction = proposals.number(Fraction(value).limit_denominator(1000))
            for new in (rounded if value >= 0 else -rounded, fraction):
                words = f"with {proposals.quoted(new)} for {proposals.quoted(site.node)}"
                yield Edit(replaced(self._relation, site.path, new), words.__str__, None, site, new)

    def joined_with(self, following: Expr) -> Iterator[Edit]:
        """The next `=` of the chain may stand for another sign on the keyboard."""
        site = self.sites[0]
        for sign, new in (
            ("+", site.node + following),
            ("−", site.node - following),
            ("×", site.node * following),
        ):
            yield Edit(
                replaced(self._relation, site.path, new), f"with {sign} for the next =".__str__, None, site
            )

    def other_signs(self, signs: Iterable[x.Sign]) -> Iterator[Edit]:
        for sign in signs:
            words = plain_text(f"with {SIGNS[sign]} for {SIGNS[self._relation.sign]}")
            yield Edit(self._relation.replace(sign=sign), words.__str__)
