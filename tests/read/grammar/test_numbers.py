"""Numbers, units and remainders have the values that a reader gives them."""

from fractions import Fraction

import pytest

from symverify.core.reasons import Cost, Weight
from symverify.core.source import InputError
from symverify.core.traverse import rational_value
from symverify.core.unfold import unfold
from tests.read.formulas import guessed, step
from tests.read.reading import verdicts


def values(found):
    return [rational_value(unfold(tree)) for tree in found.trees]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("1,250", "1250"),
        ("1,234,567.5", "1234567.5"),
        (r"1{,}250", "1250"),
        (r"1,\!250", "1250"),
        (r"12\,000", "12000"),
        (r"\frac{1,200}{3}", "400"),
        ("2(1,250)", "2500"),
        ("0{,}125", "1/8"),
        ("3{,}14", "3.14"),
        ("0,5 + 0,25", "3/4"),
        (r"0.\overline{3}", "1/3"),
        (r"0.1\bar{6}", "1/6"),
        (r"0.\dot{1}4285\dot{7}", "1/7"),
        ("0.(3)", "1/3"),
        (r"0.999\ldots", "1"),
        ("1e-3", "1/1000"),
        ("2.5e3", "2500"),
        (r"\num{1e3}", "1000"),
        ("101_2", "5"),
        (r"2\frac{1}{2}", "5/2"),
        (r"-2\tfrac12", "-5/2"),
        (r"2 \text{ and } \frac12", "5/2"),
        (r"2\frac{3}{2}", "3"),
        (r"25\%", "1/4"),
        (r"25\text{\%}", "1/4"),
        (r"25 \text{ per cent}", "1/4"),
        (r"20\% \text{ of } 50", "10"),
        (r"6 \text{ million}", "6000000"),
        (r"2 \text{ dozen eggs}", "24"),
        (r"3 \text{ tenths}", "3/10"),
        (r"3 \text{ times } 4", "12"),
        (r"8 \text{ divided by } 2", "4"),
        (r"1/2 \div 1/4", "2"),
        ("6:3", "2"),
        (r"\$12.50", "25/2"),
    ],
)
def test_the_value_of_a_number(written, value):
    assert values(step(f"{written} = 0 + 0")[1])[0] == Fraction(value)


@pytest.mark.parametrize(("written", "count"), [(r"\max(1,250)", 2), (r"f(12,180)", 2), (r"f(1,000)", 1)])
def test_a_comma_between_arguments_parts_them(written, count):
    assert len(step(f"{written} = 0")[1].trees[0].arguments) == count


@pytest.mark.parametrize(
    "display",
    [
        r"5\,\text{km} = 5000\,\mathrm{m}",
        r"60 \text{ km/h} \times 2.5 \text{ h} = 150 \text{ km}",
        r"2 \text{ hours } 30 \text{ minutes} = 150 \text{ min}",
        r"1/2 \text{ hour} = 30 \text{ minutes}",
        r"\frac{36 \text{ km}}{\text{hour}} = \SI{10}{\metre\per\second}",
        r"\$1.50 + \$0.25 = 175 \text{ cents}",
        r"3 \times 4 = 12 \text{ cm}",
        r"3 \text{ apples} + 4 \text{ pears} = 7 \text{ fruits}",
    ],
)
def test_units_convert_or_only_label(display):
    _, found = step(display)
    left, right = values(found)
    assert left == right is not None
    assert all(guess.cost is Cost.USUAL for guess in found.guesses)


@pytest.mark.parametrize(
    "display",
    [
        r"5 \text{ km} = 5 \text{ m}",
        r"5\,\mathrm{kg} = 5\,\mathrm{m}",
        r"3 \text{ m} \times 4 \text{ m} = 12 \text{ m}",
        r"3 \text{ m} + 4 \text{ cm} = 7",
        r"2 \times 3 \text{ mV} = 6 \text{ V}",
        r"2 \times 4 = 8 \text{ million}",
        r"0.5 \times 0.5 = 0.25\%",
        r"4\frac{1}{2} + 3\frac{1}{3} = 3",
        r"1,000 \times 1,001 = 1,001",
    ],
)
def test_no_usual_reading_makes_these_hold(display):
    _, first = step(display)
    for found in (first, *first.alternatives(informal=True)):
        left, right = values(found)
        assert left != right or any(guess.cost is not Cost.USUAL for guess in found.guesses)


@pytest.mark.parametrize(
    "display",
    [r"1 \text{ year} = 365 \text{ days}", r"500 \times 4 = 2 \text{ K}", r"3 \times 0.333\ldots = 1"],
)
def test_what_cannot_be_converted_is_in_doubt(display):
    assert any(doubt.weight is Weight.SERIOUS for doubt in step(display)[1].doubts)


def test_a_word_that_stands_alone_is_no_unit():
    _, found = step(r"\text{costs} + \text{costs} = 2 \text{ costs}")
    assert list(found.undeclared) == [r"\mathrm{costs}"]


@pytest.mark.parametrize(
    "display", [r"7 \div 2 = 3 \text{ remainder } 1", r"7 \div 2 = 3 \text{ R } 1", r"\text{half of } 10 = 5"]
)
def test_words_that_change_a_value_are_not_dropped(display):
    with pytest.raises(InputError, match="not understood"):
        step(display)


@pytest.mark.parametrize(
    "modulus",
    [
        r"\pmod{7}",
        r"\mod 7",
        r"\quad (\text{mod } 7)",
        r"\ (\mathrm{mod}\ 7)",
        r"\text{ (mod 7)}",
        r", \quad \text{mod } 7",
        r"\quad \text{in } \mathbb{Z}_7",
    ],
)
def test_each_spelling_of_a_congruence(modulus):
    assert step(f"38 = 3 {modulus}")[1].trees == step(r"38 \equiv 3 \pmod 7")[1].trees
    assert step(f"38 = 3 {modulus}")[1].trees[0].function == "mod"


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"2^{10} = 1024 \equiv 7 \pmod 9", "proved proved"),
        (r"2^{10} = 1033 \equiv 7 \pmod 9", "refuted proved"),
        (r"-3 \bmod 5 = 2", "proved"),
        (r"23 \bmod 7 = 9", "refuted"),
        (r"(a \pm b)^2 = a^2 \pm 2ab + b^2", "proved"),
        (r"(a \pm b)^2 = a^2 \mp 2ab + b^2", "refuted"),
    ],
)
def test_the_verdicts(display, expected):
    assert verdicts(rf"\[ {display} \]") == expected


def test_what_the_text_lays_down_is_a_reading():
    assert [guessed(one) for one in step(r"3 \cdot 5 = 1", "modulo 7")[1].alternatives()] == [["MODULO"]]
    assert step(r"\sin 30 = 0", "degrees")[1].trees == step(r"\sin 30^\circ = 0")[1].trees
    assert step(r"\log x = 0", "base 2")[1].trees == step(r"\log_2 x = 0")[1].trees
