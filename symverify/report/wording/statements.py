"""A statement as a clause, with its quantifiers and properties in words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.sizes import is_hole
from symverify.report.typeset.prose import Math, Phrase, formulas_in_a_list, in_a_list, joined, with_words
from symverify.report.wording.notation import Notation

_SETS = {
    x.Domain.REAL: r"\mathbb{R}",
    x.Domain.COMPLEX: r"\mathbb{C}",
    x.Domain.INTEGER: r"\mathbb{Z}",
    x.Domain.NATURAL: r"\mathbb{N}",
    x.Domain.BINARY: r"\{0, 1\}",
}
_DEFINITE = x.Property.POSITIVE_DEFINITE | x.Property.POSITIVE_SEMIDEFINITE


def space(shape: x.Shape, domain: x.Domain = x.Domain.REAL) -> str:
    """The set of all values of this shape."""
    sizes = [size for size in shape if size != x.ONE or shape.columns != x.ONE]
    exponent = r" \times ".join(r"\cdot" if is_hole(size) else Notation().latex(size) for size in sizes)
    return _SETS[domain] + (f"^{{{exponent}}}" if sizes else "")


def adjectives(properties: x.Property) -> Phrase:
    """Some authors call a matrix positive definite without meaning that it is symmetric."""
    stated = properties | x.Property.SYMMETRIC if properties & _DEFINITE else properties
    return in_a_list([(str(flag.name).lower().replace("_", " "),) for flag in stated])


def function_name(name: str) -> str:
    """`f_{#}` of `f_{#}(#, #)`."""
    return name.partition("(#")[0] if name.endswith("#)") else name


def clauses(statements: Iterable[Expr], notation: Notation) -> list[Phrase]:
    """Neighbouring traits of one function share a clause."""
    found: list[Phrase] = []
    for subject, alike in groupby(statements, key=_subject_of_trait):
        run = list(alike)
        traits = [one for one in run if isinstance(one, x.Trait)]
        found += [_traits(traits, notation)] if subject else [clause(one, notation) for one in run]
    return found


def clause(statement: Expr, notation: Notation) -> Phrase:
    def listed(parts: Iterable[Expr]) -> Phrase:
        return formulas_in_a_list(map(notation.latex, parts))

    match statement:
        case x.ForAll() | x.Every():
            body, ranges = quantifiers(statement, notation)
            return *clause(body, notation), " ", *ranges
        case x.And():
            return in_a_list([_grouped(part, notation) for part in statement.parts])
        case x.Or():
            return joined([_grouped(part, notation) for part in statement.parts], " or ")
        case x.Has():
            return *listed([statement.matrix]), " is ", *adjectives(statement.property)
        case x.Trait():
            return _traits([statement], notation)
        case x.Independent(left=(left,), right=(right,), given=()) if isinstance(left, x.Random):
            return *listed([left, right]), " are independent"
        case x.Sample():
            draw = ", ".join(map(notation.latex, statement.members))
            law = " and identically distributed" if statement.identical else ""
            return "the ", Math(f"({draw})" if statement.members[1:] else draw), f" are independent{law}"
        case x.Relation(right=x.OneOf()):
            pass
        case x.Relation():
            return (Math(notation.latex(statement)),)
    return with_words(notation.latex(statement))


def _grouped(part: Expr, notation: Notation) -> Phrase:
    inner = clause(part, notation)
    return ("(", *inner, ")") if isinstance(part, x.And | x.Or | x.ForAll | x.Every) else inner


def quantifiers(statement: Expr, notation: Notation) -> tuple[Expr, Phrase]:
    """What is said for all values of some variables, and the words "for all ..." that give their ranges."""
    binders: list[x.ForAll | x.Every] = []
    while isinstance(statement, x.ForAll | x.Every):
        binders.append(statement)
        statement = statement.body
    ranges = []
    for (before, after), alike in groupby(binders, key=lambda binder: _range(binder, notation)):
        names = [notation.latex(binder.variable) for binder in alike]
        ranges += [before + ", ".join(names) + after] if before or after else names
    limits = in_a_list([clause(binder.where, notation) for binder in binders if binder.where is not None])
    words = ("for all ", *formulas_in_a_list(ranges), *((" with ", *limits) if limits else ()))
    return statement, words if binders else ()


def _range(binder: x.ForAll | x.Every, notation: Notation) -> tuple[str, str]:
    """What stands before and after the variable's name."""
    if isinstance(binder, x.Every):
        return "", r" \in " + space(binder.variable.shape, binder.variable.domain)
    lower, upper = notation.latex(binder.lower), notation.latex(binder.upper)
    has_lower, has_upper = binder.lower != -x.INFINITY, binder.upper != x.INFINITY
    if is_hole(binder.upper) or not (has_lower or has_upper):
        return "", ""
    if has_lower and has_upper:
        return "", rf" \in \{{{lower}, \dots, {upper}\}}"
    return "", rf" \ge {lower}" if has_lower else rf" \le {upper}"


def _subject_of_trait(statement: Expr) -> tuple[Expr, Expr, Expr | None] | None:
    return (statement.body, statement.variable, statement.where) if isinstance(statement, x.Trait) else None


def _traits(traits: Sequence[x.Trait], notation: Notation) -> Phrase:
    body, variable, where = traits[0].body, traits[0].variable, traits[0].where
    subject, argument = notation.latex(body), notation.latex(variable)
    is_named = isinstance(body, x.Apply | x.Use) and subject.endswith(f"({argument})")
    words = in_a_list([_trait(trait, notation) for trait in traits])
    name = subject.removesuffix(f"({argument})") if is_named and where is None else subject
    tail: Phrase = (" in ", Math(argument)) if name == subject else ()
    if where is not None:
        tail += (" where ", *clause(where, notation))
    return Math(name), " is ", *words, *tail


def _trait(trait: x.Trait, notation: Notation) -> Phrase:
    word = "Lipschitz" if trait.kind == "lipschitz" else trait.kind
    if trait.constant is None:
        return (f"strictly {word}" if trait.strict else word,)
    constant = notation.latex(trait.constant)
    return Math(f"({constant})" if isinstance(trait.constant, x.Add) else constant), f"-{word}"
