"""Mutants of the true cases. Most are false, and the prover must prove none of those."""

import dataclasses
import random
from itertools import chain, zip_longest

from symverify.check.decide.repairs import slips
from symverify.check.decide.repairs.sites import Vocabulary, replaced, shape_if_any, sites_of
from symverify.core import expr as x
from symverify.core.evidence import Finding, Proof
from symverify.core.printing import plain
from symverify.core.traverse import contains, free_symbols, rewrite
from symverify.numeric import Effort, examine
from symverify.prove import FULL_UNITS, QUICK_UNITS, prove
from tests.corpus.loading import cases
from tests.prove.steps import claims_of
from tests.prove.twins import twins

_OPPOSITES = {"<=": ">=", ">=": "<=", "preceq": "succeq", "convex": "concave", "smooth": "lipschitz"}
_TABLES = (
    "convexity",
    "stochastic",
    "sequences",
    "events",
    "optima",
    "spectra",
    "orders",
    "integers",
    "guards",
)
_SIGNS = ("=", "<", "<=", ">", ">=")


def true_claims():
    for case in cases().values():
        if case.truth == "true":
            steps = [step for step in case.source().steps if step.role == "claims" and step.readings]
            yield from ((case.id, claim) for step in steps for claim in step.readings[0].claims)


def table_claims():
    """The true steps of the prover's tables that have hypotheses of a kind which the cases lack."""
    for pair in twins():
        if pair.name.partition(":")[0] in _TABLES:
            yield from ((pair.name, claim) for claim in claims_of(*pair.spelled(True)))


def mutants(count, seed, originals=None):
    """Distinct mutants, with the id of their case, drawn evenly from the cases."""
    drawn = {}
    streams = [
        _named(name, _mutants_of(claim, random.Random(f"{seed} {name}")))
        for name, claim in originals or [*true_claims(), *table_claims()]
    ]
    for name, mutant in _in_turn(*streams):
        drawn.setdefault(mutant, name)
        if len(drawn) == count:
            break
    return [(name, mutant) for mutant, name in drawn.items()]


def outcome_of(mutant, quick=False, units=None):
    """The prover is asked directly: in a real run, a glance at the numbers would stop most of these first."""
    if not isinstance(prove(mutant, units or (QUICK_UNITS if quick else FULL_UNITS)), Proof):
        return "not proved"
    finding = examine(mutant, Effort.CROSS_CHECK if quick else Effort.SEARCH).finding
    return "FALSE PROOF" if finding is Finding.SEPARATED else f"proved, numerically {finding.value}"


def described(mutant):
    return plain(mutant.relation) + "".join(f"; given {plain(fact.statement)}" for fact in mutant.facts)


def _named(name, stream):
    return ((name, mutant) for mutant in stream)


def _mutants_of(claim, chance):
    """Lost hypotheses and other signs are few and telling, so they alternate with the edits."""
    structural = [*_weakened(claim), *_other_signs(claim)]
    chance.shuffle(structural)
    return _in_turn(_edited(claim, chance), structural)


def _in_turn(*streams):
    return filter(None, chain.from_iterable(zip_longest(*streams)))


def _edited(claim, chance):
    vocabulary, sites = Vocabulary(claim), sites_of(claim.relation)
    places = [(kind, site) for kind in (*slips.COMMON, *slips.USUAL, *slips.RARE) for site in sites]
    chance.shuffle(places)
    pending = [(site, kind(site, vocabulary)) for kind, site in places]
    while pending:
        site, proposals = pending.pop(0)
        if proposal := next(proposals, None):
            pending.append((site, proposals))
            relation = replaced(claim.relation, site.path, proposal[0])
            if relation != claim.relation and shape_if_any(relation) is not None:
                yield dataclasses.replace(claim, relation=relation)


def _other_signs(claim):
    relation = claim.relation
    has_constant = contains(relation, (x.Const, x.Order, x.Antiderivative))
    if shape_if_any(relation.left) == x.SCALAR and not has_constant:
        signs = [sign for sign in _SIGNS if sign != relation.sign]
        yield from (dataclasses.replace(claim, relation=relation.replace(sign=sign)) for sign in signs)


def _weakened(claim):
    for lost in claim.facts:
        yield dataclasses.replace(claim, facts=tuple(fact for fact in claim.facts if fact is not lost))
    for position, fact in enumerate(claim.facts):
        for changed in _turned(fact.statement):
            other = dataclasses.replace(fact, statement=changed)
            yield dataclasses.replace(
                claim, facts=(*claim.facts[:position], other, *claim.facts[position + 1 :])
            )
    for symbol in free_symbols(claim.relation).values():
        if symbol.properties:
            yield _redeclared(claim, symbol.name, properties=x.Property.NONE)
        if x.Property.POSITIVE_DEFINITE in symbol.properties:
            yield _redeclared(claim, symbol.name, properties=x.Property.SYMMETRIC | x.Property.INVERTIBLE)
        if symbol.domain is x.Domain.BINARY:
            yield _redeclared(claim, symbol.name, domain=x.Domain.REAL)


def _turned(statement):
    """The hypothesis the other way round."""
    if isinstance(statement, x.Trait) and statement.kind in _OPPOSITES:
        yield statement.replace(kind=_OPPOSITES[statement.kind])
    elif isinstance(statement, x.Relation) and statement.sign in _OPPOSITES:
        yield statement.replace(sign=_OPPOSITES[statement.sign])
    elif isinstance(statement, x.ForAll | x.Every):
        yield from (statement.replace(body=body) for body in _turned(statement.body))


def _redeclared(claim, name, **changes):
    def changed(node):
        if isinstance(node, x.Use):
            body = rewrite(node.definition.body, changed)
            return node.replace(definition=dataclasses.replace(node.definition, body=body))
        return node.replace(**changes) if isinstance(node, x.Symbol) and node.name == name else node

    facts = tuple(
        dataclasses.replace(fact, statement=rewrite(fact.statement, changed)) for fact in claim.facts
    )
    vary = tuple(map(changed, claim.vary))
    return dataclasses.replace(claim, relation=rewrite(claim.relation, changed), facts=facts, vary=vary)
