"""What the text says without making a step: facts in words, and signs such as `∈`, `∼` and `≠`."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core import expr as x
from symverify.core.ledger import RegionKind, Role
from symverify.core.plaintext import plain_text
from symverify.core.source import InputError, Span
from symverify.read.argument.ledger import Ledger
from symverify.read.argument.names import initial, letters_of, names_in, quantities_in
from symverify.read.argument.scope import Scope
from symverify.read.argument.situation import Thread
from symverify.read.argument.stated import Stated
from symverify.read.grammar import parse
from symverify.read.prose.cues import DISOWNING, Cue
from symverify.read.prose.descriptions import Description
from symverify.read.prose.name_lists import without_arguments
from symverify.read.prose.statements import Statement
from symverify.read.scan.stream import joined
from symverify.read.scan.tokens import Token, spell, tokenize

_CUSTOMARY = frozenset(r"\sigma \Phi \phi \varphi \psi \Gamma \pi \delta e".split())
"""Letters that have a meaning unless the text gives them another."""
_DECLARING = (r"\in", r"\sim", r"\to", r"\rightarrow", r"\mapsto", r"\perp", r"\succ")
_STATING = (r"\in", r"\notin", r"\ne", r"\neq", r"\perp", r"\succ", r"\succeq")


def written(text: str, at: Span) -> list[Token]:
    return [token._replace(span=at) for token in tokenize(text)]


def suppose(ledger: Ledger, scope: Scope, tokens: Sequence[Token], stance: Cue | None) -> Stated | None:
    """Enter a statement that is no step. If it cannot be read, its letters are set aside."""
    at = tokens[0].span
    try:
        tree = parse(scope.glossary, [written("0", at)], [tokens]).statements[0]
    except InputError:
        tree = None
    if tree is None:
        scope.set_aside(list(tokens))
        return None
    entry = ledger.enter(Role.SUPPOSES, at, scope.region, plain_text(spell(tokens)))
    names, quantities = frozenset(names_in(tree)), frozenset(quantities_in(tree))
    stated = Stated(list(tokens), at, Role.SUPPOSES, (entry,), tree, names, quantities, stance=stance)
    stated.is_local = scope.region.kind not in (RegionKind.HEADING, RegionKind.DOCUMENT)
    scope.suppose(stated)
    return stated


def take_description(ledger: Ledger, scope: Scope, found: Description, *, is_renaming: bool) -> None:
    if found.stance in (*DISOWNING, Cue.ANNOUNCES) and not found.excluded:
        return
    for name in filter(None, found.names):
        if found.introduces and (is_renaming or found.stance in (Cue.SUPPOSES, Cue.DEFINES)):
            _forget(ledger, scope, name)
        if found.has_unread_property:
            scope.unusable.update(dict.fromkeys(letters_of(name)[:1], found.at))
            scope.bound_in_words |= set(letters_of(name)[:1])
        if found.has_unread_words:
            scope.described.update(dict.fromkeys(letters_of(name)[:1], found.at))
            if (bare := joined(without_arguments(name))) in _CUSTOMARY:
                scope.declare_from_prose(written(f"{bare} reserved", found.at))
    for tokens in found.sorts:
        scope.declare_from_prose(tokens)
    for tokens in found.declarations:
        if scope.declare_from_prose(tokens, is_lasting=False) is None:
            scope.set_aside([token for name in found.names for token in name])
    for tokens in found.statements:
        suppose(ledger, scope, tokens, found.stance)
    for tokens in found.excluded:
        for letter in letters_of(tokens)[:1]:
            scope.excluded[letter] = (*scope.excluded.get(letter, ())[-3:], tokens)


def _forget(ledger: Ledger, scope: Scope, name: Sequence[Token]) -> None:
    """Also `f(x)`, where the text speaks of `f`."""
    head = scope.head(without_arguments(name))
    for known in [*scope.definitions, head.name] if head else ():
        if head and known.partition("(#")[0] == head.name and not scope.is_declared(known):
            scope.forget(known, len(ledger.entries))
            scope.excluded.pop(initial(known), None)


def take_statement(ledger: Ledger, scope: Scope, statement: Statement) -> list[Stated]:
    """A chain whose first sign makes no step."""
    chain, link = statement.chain, statement.chain.links[0]
    if statement.stance in (*DISOWNING, Cue.ANNOUNCES):
        return []
    if link.assigns:
        _forget(ledger, scope, chain.sides[0])
        return []
    tokens = [*chain.sides[0], link.token, *chain.sides[1]]
    is_space = joined(chain.sides[1]).startswith((r"\mathbb", r"\R")) or link.token.text != r"\in"
    is_lasting = is_space or statement.stance is not Cue.CONDITION
    may_declare = link.token.text in _DECLARING and is_lasting
    if may_declare and scope.declare_from_prose(tokens, is_lasting=is_space) is not None:
        if statement.quantified and joined(chain.sides[1]) == r"\mathbb{R}":
            scope.excluded.update({name: (written(name, link.span),) for name in letters_of(chain.sides[0])})
        return []
    if link.token.text in _STATING:
        return [stated] if (stated := suppose(ledger, scope, tokens, statement.stance)) else []
    scope.set_aside(tokens if link.token.text in (r"\ll", r"\gg") else chain.sides[0])
    return []


def set_to_zero(ledger: Ledger, scope: Scope, threads: Sequence[Thread], *, is_plural: bool) -> Thread | None:
    """The words "setting the gradient to zero" suppose that of the gradient that was just worked out."""
    slopes = [one for one in threads[:4] if one.is_derivative and one.states and not one.is_broken]
    slopes = [one for one in slopes if all(state.role is Role.CLAIMS for state in one.states)]
    states = []
    for thread in slopes if is_plural else slopes[:1]:
        at = thread.last[0].span
        if stated := suppose(ledger, scope, [*thread.last, *written("= 0", at)], Cue.POSES):
            stated.entries = (*thread.states[-1].entries, *stated.entries)
            stated.awaits = thread.states[-1].awaits
            states.append(stated)
    return Thread([], [], None, 1, x.ZERO, states=states, is_broken=True) if states else None
