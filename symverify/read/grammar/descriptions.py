"""What words say of a name, and what they lay down for all formulas."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core import expr as x
from symverify.core.source import InputError
from symverify.read.grammar.properties import is_of_functions
from symverify.read.names.glossary import UNDESCRIBED, Custom, Description, Glossary, Sort
from symverify.read.names.name import Name
from symverify.read.scan.stream import joined
from symverify.read.scan.tokens import Token
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, is_one_name, split
from symverify.read.syntax.typesetting import typeset

_SORTS: dict[str, tuple[Sort, ...]] = {
    **dict.fromkeys(("scalar", "number"), (Sort.NUMBER,)),
    **dict.fromkeys(
        ("independent", "iid"),
        (
            Sort.RANDOM,
            Sort.INDEPENDENT,
        ),
    ),
    **dict.fromkeys(
        v.PROPERTIES,
        (
            Sort.MATRIX,
            Sort.SQUARE,
        ),
    ),
    "complex": (Sort.COMPLEX,),
    "integer": (
        Sort.NUMBER,
        Sort.INTEGER,
    ),
    "vector": (Sort.VECTOR,),
    "matrix": (Sort.MATRIX,),
    "square matrix": (
        Sort.MATRIX,
        Sort.SQUARE,
    ),
    "function": (Sort.FUNCTION,),
    "constant": (Sort.CONSTANT,),
    "random": (Sort.RANDOM,),
    "event": (Sort.EVENT,),
    "reserved": (Sort.RESERVED,),
}
_RIVALS = (
    {Sort.NUMBER, Sort.VECTOR, Sort.MATRIX, Sort.EVENT},
    {Sort.CONSTANT, Sort.RANDOM},
    {Sort.CONSTANT, Sort.FUNCTION},
)
"""A name is at most one of each of these, so the later word wins."""
_CUSTOMS = {"degrees": Custom.DEGREES, "modulo": Custom.MODULUS, "base": Custom.LOG_BASE}


def describe(glossary: Glossary, name: str, predicate: Item) -> None:
    old = glossary.descriptions.get(name, UNDESCRIBED)
    new = {Sort.FUNCTION} if is_of_functions(predicate.text) else set(_SORTS.get(predicate.text, ()))
    if Sort.EVENT in old.sorts:
        new = new - {Sort.RANDOM}
    ended = {sort for rivals in _RIVALS if rivals & new for sort in rivals - new}
    ended |= {Sort.COMPLEX} if predicate.text == "real" else set()
    properties = x.Property.NONE if Sort.MATRIX in ended else old.properties
    arguments = () if Sort.FUNCTION in ended else old.arguments
    if predicate.text == "function" and predicate.children:
        arguments = tuple(split(predicate.children))
        if not all(is_one_name(one) and one[0].text != Name.of(name).base for one in arguments):
            raise InputError("a function is of other names", predicate.span)
    properties |= v.PROPERTIES.get(predicate.text, x.Property.NONE)
    glossary.describe(name, Description((old.sorts - ended) | new, properties, arguments))


def adopt(glossary: Glossary, tokens: Sequence[Token]) -> bool:
    """Take up `degrees`, `modulo 7`, `base 2` or `n \\to \\infty`, if the tokens are one of these."""
    spelled = joined(tokens)
    if spelled == r"\|reserved":
        glossary.describe(r"\|", Description(frozenset({Sort.RESERVED})))
        return True
    word = next((word for word in _CUSTOMS if spelled.startswith(word)), "")
    if word and (spelled == word) == (word == "degrees"):
        custom, rest = _CUSTOMS[word], tokens[len(word) :] or tokens
    else:
        custom, rest = Custom.LIMIT, tokens
    items = typeset(rest) if custom is not Custom.LIMIT or not {":", "=", ","} & set(spelled) else ()
    ends = split(items, (r"\to", r"\downarrow", r"\uparrow"))
    if custom is Custom.LIMIT and not (len(ends) == 2 and is_one_name(ends[0]) and ends[1]):
        return False
    glossary.customs = {**glossary.customs, custom: items}
    return True
