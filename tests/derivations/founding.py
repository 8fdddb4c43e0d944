"""The steps of the five founding derivations, and the slips that could be made in them."""

import dataclasses
from functools import cache
from pathlib import Path

from symverify.check import judge
from symverify.core import expr as x
from symverify.core.evidence import Finding, Proof
from symverify.core.fitting import fit
from symverify.core.ledger import Role
from symverify.core.shapes import ShapeError, is_scalar
from symverify.core.step import Reading
from symverify.core.verdict import Verdict
from symverify.numeric import Effort, examine
from symverify.prove import prove
from symverify.script import read_script

FOLDER = Path(__file__).parents[2] / "derivations"
NAMES = (
    "tanh_and_sigmoid",
    "least_squares_projection",
    "weighted_least_squares",
    "noisy_inputs_weight_decay",
    "relu_linear_fit",
)
FALSE_PROOF = "false proof"


@cache
def steps():
    sources = [read_script(FOLDER / f"{name}.py") for name in NAMES]
    assert not any(source.problems for source in sources)
    return [step for source in sources for step in source.steps if step.role is Role.CLAIMS]


def sign(node):
    yield node.operand if isinstance(node, x.Neg) else -node


def factor(node):
    yield 2 * node


def transpose(node):
    if not is_scalar(node):
        yield node.operand if isinstance(node, x.Transpose) else x.Transpose(node)


def bound(node):
    if isinstance(node, x.Sum):
        yield node.replace(lower=node.lower + 1)
        yield node.replace(upper=node.upper - 1)


SLIPS = (sign, factor, transpose, bound)


def mutants(step, slip):
    """The step with that slip, made at each place in turn."""
    (claim,) = step.readings[0].claims
    for changed in dict.fromkeys(_inside(claim.relation, slip)):
        relation = _fitted(changed) or changed
        reading = Reading((dataclasses.replace(claim, relation=relation),))
        yield dataclasses.replace(step, written=relation, readings=(reading,))


def outcome(mutant, in_earnest):
    """Its verdict. A counterexample stops the search for a proof; `in_earnest`, that runs to its end too."""
    (claim,) = mutant.readings[0].claims
    judgement = judge(mutant)
    verdict = judgement.verdict
    if verdict is Verdict.PROVED:
        is_false = examine(claim, Effort.SEARCH).finding is Finding.SEPARATED
        return FALSE_PROOF if is_false else verdict
    # One that is suspect for being defined only at special sizes may well be true there.
    if in_earnest and judgement.counterexample and _fitted(claim.relation):
        return FALSE_PROOF if isinstance(prove(claim), Proof) else verdict
    return verdict


def _fitted(relation):
    try:
        return fit(relation)
    except ShapeError:
        return None


def _inside(node, slip):
    for position in _values(node):
        child = node.children[position]
        for changed in (*slip(child), *_inside(child, slip)):
            children = iter((*node.children[:position], changed, *node.children[position + 1 :]))
            yield node.map(lambda _, children=children: next(children))


def _values(node):
    """The positions of the children that are quantities, and not indices, sizes or exponents."""
    match node:
        case x.Binder() | x.Derivative() | x.Entry() | x.Power():
            return [0]
        case x.Symbol() | x.Random() | x.Identity() | x.Filled() | x.Indicator():
            return []
        case x.Use():
            return range(node.definition.name.partition("(#")[0].count("#"), len(node.children))
    return range(len(node.children))
