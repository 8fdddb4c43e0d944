"""Each row of the lexicon, on a sentence that it must match and one that it must not."""

import pytest

from symverify.core.source import Span
from symverify.read.prose.lexicon import lexicon, rows
from symverify.read.prose.matching import Matcher, compiled
from symverify.read.prose.statements import Statement
from symverify.read.prose.words import formula_word, words_of
from symverify.read.scan.pieces import Formula
from symverify.read.scan.tokens import tokenize
from symverify.read.syntax.chains import chains_of

ROWS = [row for table in ("phrase", "attribute", "fact", "caption") for row in rows()[table]]


def words(sentence):
    found = []
    is_displayed = "$$" in sentence
    for position, part in enumerate(sentence.replace("$$", "$").split("$")):
        if position % 2:
            formula = Formula(tuple(tokenize(part)), Span("", 1, 1, 1, 1), is_displayed)
            found += [formula_word(Statement(chain, formula)) for chain in chains_of(formula.tokens)]
        else:
            found += words_of(part)
    return found


def matches(pattern, sentence):
    matcher = Matcher([(pattern, None)], lexicon().classes)
    return [(match.start, match.end) for match in matcher.all_in(words(sentence))]


@pytest.mark.parametrize("row", ROWS, ids=[row["yes"] for row in ROWS])
def test_a_row_matches_its_sentence_and_not_the_other(row):
    assert matches(row["pattern"], row["yes"])
    assert not matches(row["pattern"], row["no"])


@pytest.mark.parametrize(
    ("pattern", "sentence", "expected"),
    [
        ("big (red | blue)? dog", "A big dog, a big red dog", [(1, 3), (5, 8)]),
        ("run*", "Running runs ran", [(0, 1), (1, 2)]),
        ("set ~ to zero", "Set it, then go to zero", []),
        ("^ so", "It is so, so it goes", [(4, 5)]),
        ("for >STATED", "for $x$ and for $x > 0$", [(3, 4)]),
        ("let !us", "let us let it", [(2, 3)]),
        ("very+ good $", "very very good, very good work", [(0, 3)]),
    ],
)
def test_the_patterns(pattern, sentence, expected):
    assert matches(pattern, sentence) == expected


def test_a_pattern_with_a_stray_bracket_is_refused():
    with pytest.raises(ValueError, match="brackets"):
        compiled("a b) c", {})
