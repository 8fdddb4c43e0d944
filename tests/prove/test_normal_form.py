"""The normal form keeps the value that the numeric side computes, on random expressions."""

import random
from collections import Counter

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.evidence import Finding
from symverify.core.limits import OverBudgetError
from symverify.core.printing import plain
from symverify.core.unfold import unfold
from symverify.numeric import Effort, examine
from symverify.prove import hypotheses, writing
from symverify.prove.form import alignment
from symverify.prove.form.knowledge import Knowledge
from symverify.prove.form.workspace import NoRuleError, Workspace, working_in
from tests.prove import expressions


def normal_form(tree, facts):
    with working_in(Workspace(100_000, Knowledge())):
        scope = hypotheses.assume(facts, x.Relation(unfold(tree), "=", x.ZERO))
        return writing.written(alignment.aligned([scope.entry(unfold(tree))])[0])


def finding_for(seed, change=lambda tree: tree):
    chance = random.Random(seed)
    tree, facts = expressions.scalar(chance, 3), expressions.assumptions(chance)
    try:
        relation = x.Relation(tree, "=", change(normal_form(tree, facts)))
        finding = examine(Claim(relation, facts), Effort.GLANCE).finding
    except (NoRuleError, OverBudgetError):
        return None
    return plain(relation) if finding is Finding.SEPARATED else finding


def test_the_normal_form_keeps_the_value():
    findings = Counter(map(finding_for, range(200)))
    assert [found for found in findings if isinstance(found, str)] == []
    assert findings[Finding.AGREED] > 160


def test_the_comparison_notices_a_wrong_form():
    findings = [finding_for(seed, lambda tree: tree + 1) for seed in range(20)]
    assert sum(isinstance(found, str) for found in findings) >= 14
