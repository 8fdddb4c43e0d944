"""A tree is reused only while nothing that it depends on changes, and unfolding meets no limit."""

import random

import pytest

from symverify.core import expr as x
from symverify.core.reasons import Cost
from symverify.read.grammar import Glossary, declare, fragments, parse, reading
from symverify.read.names.name import Font, Name
from symverify.read.scan.tokens import tokenize
from tests.read.formulas import step

SIDES = (r"a^T b + I", r"f(a + b) \sigma(c)", r"\sum_i a_i + n c", r"\mathbb{E}[a c] + s", r"|A| s'", "e^a s")
TOLD = (
    *(
        r"a \in \mathbb{R}^n",
        r"a \in \mathbb{R}",
        "s = a + c",
        "s = 2 b",
        "c = b^2",
        "c random",
        "c constant",
    ),
    *(
        "f(u) = u^2",
        "f number",
        r"\sigma reserved",
        "A matrix",
        "e = 2",
        r"a \sim \mathcal{N}(0, 1)",
        "degrees",
    ),
)


def outcome(glossary, sides):
    found = parse(glossary, sides)
    return [(one.trees, one.facts, one.guesses, one.doubts) for one in (found, *found.alternatives())]


def test_a_reading_is_the_same_whatever_was_read_before():
    chance, cases = random.Random(0), []
    for _ in range(60):
        glossary = Glossary()
        for words in chance.sample(TOLD, 3):
            declare(glossary, tokenize(words), "the text")
        cases.append((glossary, [tokenize(side) for side in chance.sample(SIDES, 2)]))
    warm = [outcome(*case) for case in cases]
    for case, expected in zip(cases, warm, strict=True):
        fragments._earlier.cache_clear()
        reading._parse.cache_clear()
        assert outcome(*case) == expected


def test_an_unrelated_declaration_costs_no_second_reading():
    glossary, sides = Glossary(), [tokenize("a + b")]
    first = parse(glossary, sides).trees[0]
    declare(glossary, tokenize(r"let c \in \mathbb{Z}"))
    assert parse(glossary, sides).trees[0] is first
    declare(glossary, tokenize(r"let a \in \mathbb{Z}"))
    assert parse(glossary, sides).trees[0].terms[0].domain is x.Domain.INTEGER


def test_a_copy_of_a_glossary_is_its_own():
    glossary = Glossary()
    other = glossary.copy()
    declare(other, tokenize(r"let a \in \mathbb{R}"))
    assert (list(glossary.meanings), list(other.meanings)) == ([], ["a"])


def test_a_parameter_named_like_a_member_is_no_call():
    _, found = step(r"h_k(h_0, u) - h_0 = u", r"h_k(h_0, u) = h_0 + k u")
    assert isinstance(found.trees[0].terms[1].operand, x.Symbol)


@pytest.mark.parametrize("formula", ["{} + 1", "{0} {0} + {0}"])
def test_a_long_chain_of_definitions_is_read_but_proves_nothing(formula):
    told = [f"a_{{{n + 101}}} = " + formula.format(f"a_{{{n + 100}}}") for n in range(25)]
    _, found = step("a_{125} = 0", *told)
    assert {guess.cost for guess in found.guesses} == {Cost.CONSTRAINT}


def test_the_parts_of_a_name():
    name = Name.of(r"\hat{\mathbf{X}}_{#}^{(#)}(#, #)")
    assert (name.letter, name.font, name.accents, name.slots) == ("X", Font.BOLD, (r"\hat",), 2)
    assert (name.kin, name.arguments) == (r"\mathbf{X}_{#}(#, #)", "(#, #)")
    assert name.written("ijab") == r"\hat{\mathbf{X}}_{i}^{(j)}(a, b)"
