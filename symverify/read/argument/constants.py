"""What the constant of `∝` or `+ const` must be free of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from symverify.core import expr as x
from symverify.core.expr import Expr, Relation, Symbol
from symverify.core.printing import latex, plain
from symverify.core.reasons import Guess
from symverify.core.reasons.argument import ArgumentGuess
from symverify.core.shapes import is_scalar
from symverify.core.step import Reading
from symverify.core.traverse import contains, free_symbols, inline
from symverify.read.argument.names import names_in
from symverify.read.argument.situation import Situation
from symverify.read.grammar import Parse
from symverify.read.grammar.trees import is_counter
from symverify.read.names.name import Name

_CONSTANT_LETTERS = frozenset("Cc")
_USUAL_VARIABLES = ("w", r"\theta", r"\beta", r"\mu", "x", "z", "y")


def has_constant(relation: Relation) -> bool:
    return relation.sign == "propto" or contains(relation, x.Const)


def variables(s: Situation, reading: Parse, relation: Relation) -> tuple[Symbol, ...]:
    """Those named by `vary`, else the arguments of the quantity that opens the chain, before any bar."""
    if reading.vary or not has_constant(relation):
        return reading.vary
    before, after = _arguments(s.thread.first_tree or s.parse.trees[0])
    named = _among(relation, before)
    # A constant that is free only of what the step does not mention would make any step true.
    if s.is_marked or not named or _occur(named, relation):
        return named
    given = _among(relation, after)
    return given if _occur(given, relation) else ()


def other_readings(s: Situation, first: Reading) -> Iterator[Reading]:
    """A likelihood varies with what stands after its bar, and between logarithms `∝` adds a term."""
    claim = first.claims[0]
    relation = claim.relation
    if s.is_marked or s.statement.vary or len(first.claims) > 1 or s.parse.mismatch is not None:
        return
    if not has_constant(relation):
        if (lettered := _with_lettered_constant(s, first)) is not None:
            yield from (lettered, *other_readings(s, lettered))
        return
    opener = s.thread.first_tree or s.parse.trees[0]
    before, after = (_among(relation, arguments) for arguments in _arguments(opener))
    choices = [(claim, first.guesses)]
    for vary in [after, *((one,) for one in (*before, *after)[:4] or _in_every_term(relation))]:
        if _occur(vary, relation) and all(vary != earlier.vary for earlier, _ in choices):
            guess = Guess(
                ArgumentGuess.ONLY_VARIES,
                (", ".join(map(plain, vary)),),
                f"vary {', '.join(map(latex, vary))}",
            )
            choices.append((replace(claim, vary=vary), (*first.guesses, guess)))
    yield from (replace(first, claims=(choice,), guesses=guesses) for choice, guesses in choices[1:])
    if relation.sign == "propto" and is_scalar(relation.left) and _is_logarithm(opener):
        shifted = Relation(relation.left, "=", relation.right + x.Const(), span=relation.span)
        guess = Guess(ArgumentGuess.LOGARITHMS_PROPORTIONAL)
        for choice, guesses in choices[:2]:
            yield replace(first, claims=(replace(choice, relation=shifted),), guesses=(*guesses, guess))


def _with_lettered_constant(s: Situation, reading: Reading) -> Reading | None:
    """A `+ C` at the end of both sides need not be the same number."""
    relation = reading.claims[0].relation
    sums = [side for side in relation.children if isinstance(side, x.Add)]
    letter = sums[0].terms[-1] if len(sums) == 2 and sums[0].terms[-1] == sums[1].terms[-1] else None
    if not isinstance(letter, Symbol) or letter.name not in _CONSTANT_LETTERS & s.parse.undeclared.keys():
        return None
    left, right = (x.Add((*side.terms[:-1], x.Const())) for side in sums)
    relation = relation.replace(left=left, right=right)
    if relation.sign != "=" or letter.name in names_in(relation):
        return None
    claim = replace(reading.claims[0], relation=relation, vary=variables(s, s.parse, relation))
    guess = Guess(ArgumentGuess.NEW_CONSTANT, (letter.name,))
    return replace(reading, claims=(claim,), guesses=(*reading.guesses, guess))


def _in_every_term(relation: Relation) -> list[Symbol]:
    """Whoever gathers terms into a constant leaves only those that hold the variable."""
    for side in relation.children:
        if isinstance(side, x.Add) and contains(side, x.Const):
            terms = [free_symbols(term) for term in side.terms if not isinstance(term, x.Const)]
            shared = (
                {
                    Name.of(name).letter: one
                    for name, one in terms[0].items()
                    if all(name in term for term in terms)
                }
                if terms
                else {}
            )
            if found := [shared[letter] for letter in _USUAL_VARIABLES if letter in shared]:
                return found[:1]
    return []


def _occur(variables: Iterable[Symbol], relation: Relation) -> bool:
    return any(variable.name in names_in(relation) for variable in variables)


def _is_logarithm(opener: Expr) -> bool:
    return any(
        contains(side, x.Call) and r"\log" in latex(side).replace(r"\ln", r"\log")
        for side in (opener, inline(opener))
    )


def _arguments(quantity: Expr) -> tuple[list[Expr], list[Expr]]:
    """Before its bar or semicolon, and after."""
    match quantity:
        case x.Density():
            values = [[outcome.value for outcome in part] for part in (quantity.of, quantity.given)]
            return values[0], [*values[1], *quantity.parameters]
        case x.NormalDensity():
            return [quantity.point], [quantity.mean, quantity.covariance]
        case x.Use() | x.Apply():
            name = quantity.name if isinstance(quantity, x.Apply) else quantity.definition.name
            scripts, _, inside = name.replace("^{(#)}", "^{#}").partition("(")
            first = scripts.count("#")
            bar = first + inside.replace(r"\mid", "|").replace(";", "|").partition("|")[0].count("#")
            return list(quantity.arguments[first:bar]), list(quantity.arguments[bar : name.count("#")])
        case x.Neg(operand=inner) | x.Expectation(body=inner) | x.Mul(factors=(x.Number(), inner)):
            return _arguments(inner)
        case x.Call(function="log", arguments=(inner,)):
            return _arguments(inner)
    return [], []


def _among(relation: Relation, arguments: list[Expr]) -> tuple[Symbol, ...]:
    """The arguments' variables, as this step has them: a vector may appear through its entries."""
    own = free_symbols(relation)
    found: dict[str, Symbol] = {}
    for argument in arguments:
        symbols = free_symbols(argument)
        for name, symbol in symbols.items():
            if not is_counter(symbol) or argument == symbol:
                found[name] = own.get(name, symbol)
                members = (
                    name,
                    name.removeprefix(r"\mathbf{").removeprefix(r"\boldsymbol{").removesuffix("}"),
                )
                found |= {f"{m}_{{#}}": own[f"{m}_{{#}}"] for m in members if f"{m}_{{#}}" in own}
    return tuple(found.values())
