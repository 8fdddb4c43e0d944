"""Matching brackets and bars, and tidying each run of items so that the grammar meets one form."""

from __future__ import annotations

import re

from symverify.core.limits import DISPLAY_DEPTH
from symverify.core.source import InputError, Span
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, after_scripts, has, is_only, source, span_of, units

_BARS = ("|", r"\|", r"\mid")
_SIDED_BARS = {r"\lvert": "|", r"\lVert": r"\|", r"\rvert": "|", r"\rVert": r"\|"}
_CLOSERS = frozenset(v.CLOSERS.values())
_BRACKETS = _CLOSERS | {*v.CLOSERS, r"\left.", r"\right."}
_ENDS_OPERAND = ("!", r"\infty", r"\dots", r"\%", r"\degree")
_SPLIT_WORDS = {
    ("arg", "max"): "argmax",
    ("arg", "min"): "argmin",
    (r"\mathbb{V}", "ar"): "Var",
    (r"\mathbb{C}", "ov"): "Cov",
}
_DIVIDING = frozenset({*v.RELATIONS, *v.SEPARATORS, r"\in", r"\sim"})


def too_deep(span: Span) -> InputError:
    return InputError(f"this is nested over the limit of {DISPLAY_DEPTH} deep", span)


def nest(items: Items, depth: int = 0) -> tuple[Item, ...]:
    if items and depth > DISPLAY_DEPTH:
        raise too_deep(items[0].span)
    if len(items) == 1 and not items[0].children and items[0].kind in (Kind.LETTER, Kind.NUMBER):
        return (items[0],)
    openers: list[Item] = []
    runs: list[list[Item]] = [[]]
    for item in _without_idle_braces(items):
        if item.kind is not Kind.SIGN or item.text not in _BRACKETS:
            runs[-1].append(_nested_inside(item, depth + len(openers)))
        elif item.text in v.CLOSERS or item.text == r"\left.":
            if depth + len(openers) == DISPLAY_DEPTH:
                raise too_deep(item.span)
            openers.append(item)
            runs.append([])
        else:
            _close(item, openers, runs)
    while openers:
        _dissolve(openers, runs)
    return _tidy(runs[0])


def _nested_inside(item: Item, depth: int) -> Item:
    if item.kind in (Kind.LETTER, Kind.WORD) or not item.children:
        return item
    if item.kind in (Kind.GROUP, Kind.SCRIPT):
        return item._replace(children=nest(item.children, depth + 1))
    if item.kind is Kind.TABLE:
        rows = (row._replace(kind=Kind.COMMAND) for row in item.children)
        return item._replace(children=tuple(_nested_inside(row, depth) for row in rows))
    return item._replace(children=tuple(_nested_inside(part, depth) for part in item.children))


def _without_idle_braces(items: Items) -> list[Item]:
    """Braces stay only where they may mean something: as an argument, or around several things."""
    kept: list[Item] = []
    for item in items:
        if item.kind is not Kind.GROUP or item.text != "{":
            kept.append(item)
            continue
        inner = _without_idle_braces(item.children)
        if inner and _has_label(item):
            kept.append(item._replace(children=tuple(inner)))
            continue
        owner = next((other for other in reversed(kept) if other.kind is not Kind.SCRIPT), None)
        is_argument = owner is not None and (owner.kind is Kind.WORD or owner.text == r"\mathbb{E}")
        opened = sum((i.text in v.CLOSERS) - (i.text in _CLOSERS) for i in inner if i.kind is Kind.SIGN)
        is_operand = any(other.kind is not Kind.SIGN for other in inner) and not opened
        if is_operand and (is_argument or (len(units(inner)) > 1 and not _ends_open(inner))):
            kept.append(item._replace(children=tuple(inner)))
        elif inner:
            kept += [inner[0]._replace(spaced=item.spaced, apart=item.apart), *inner[1:]]
    return kept


def _has_label(item: Item) -> bool:
    """Whether a mark says something of the group, which is then a whole formula."""
    if item.mark is None or not item.mark.label or _ends_open(item.children):
        return False
    return (
        sum((i.text in v.CLOSERS) - (i.text in _CLOSERS) for i in item.children if i.kind is Kind.SIGN) == 0
    )


def _ends_open(items: Items) -> bool:
    return items[-1].kind is Kind.SIGN and items[-1].text in v.ADDING | v.MULTIPLYING | _DIVIDING


def _dissolve(openers: list[Item], runs: list[list[Item]]) -> None:
    """Give up on the innermost opener, which only a bar or an invisible bracket may survive."""
    opener, run = openers.pop(), runs.pop()
    if opener.text in _SIDED_BARS:
        run.insert(0, opener._replace(text=_SIDED_BARS[opener.text]))
    elif opener.text == r"\{" and len(run) == 1 and run[0].kind is Kind.TABLE:
        run = [run[0]._replace(text="cases")]
    elif opener.text != r"\left.":
        raise InputError(f"this `{opener.text}` is never closed", opener.span)
    runs[-1] += run


def _close(closer: Item, openers: list[Item], runs: list[list[Item]]) -> None:
    if closer.text == r"\right.":
        if openers and (openers[-1].text in _SIDED_BARS or (runs[-1] and runs[-1][0].kind is Kind.TABLE)):
            _dissolve(openers, runs)
        return
    while openers and not _closes(openers[-1].text, closer.text, runs[-1]):
        if closer.text in _SIDED_BARS:
            break
        if openers[-1].text not in (r"\left.", *_SIDED_BARS):
            raise InputError(f"this `{closer.text}` does not close the `{openers[-1].text}`", closer.span)
        _dissolve(openers, runs)
    if not openers or not _closes(openers[-1].text, closer.text, runs[-1]):
        if closer.text not in _SIDED_BARS:
            raise InputError(f"this `{closer.text}` closes nothing", closer.span)
        runs[-1].append(closer._replace(text=_SIDED_BARS[closer.text]))
        return
    opener, run = openers.pop(), runs.pop()
    text = "." if opener.text == r"\left." else _SIDED_BARS.get(opener.text, opener.text)
    runs[-1].append(_fenced(opener._replace(text=text), run, closer))


def _closes(opener: str, closer: str, run: Items) -> bool:
    if (opener, closer) in (("(", "]"), ("[", ")")):
        return has(run, (",",))
    return v.CLOSERS.get(opener, r"\rvert") == closer


def _fenced(opener: Item, run: Items, closer: Item) -> Item:
    text, children = opener.text.replace(r"\mid", "|"), _tidy(run)
    if text == "|" and is_only(children, (r"\|",)) and children[0].kind is Kind.GROUP:
        # Three bars are some other norm.
        children = (children[0], Item(Kind.SCRIPT, "_", closer.span, (Item(Kind.PROSE, "|||", closer.span),)))
    elif text == "|" and is_only(children, ("|",)) and children[0].kind is Kind.GROUP:
        text, children = r"\|", children[0].children
    ending = text if text in _BARS else closer.text
    span = opener.span.through(closer.span)
    return opener._replace(kind=Kind.GROUP, text=text, span=span, children=children, closer=ending)


def _tidy(run: Items) -> tuple[Item, ...]:
    run = _with_words(run)
    if has(run, _BARS):
        run = _with_bars(run)
    tidy: list[Item] = []
    for item in run:
        if item.kind is Kind.SCRIPT and item.text == "_":
            place = len(tidy)
            while place and tidy[place - 1].kind is Kind.SCRIPT and tidy[place - 1].text != "_":
                place -= 1
            tidy.insert(place, item._replace(late=item.late or place < len(tidy)))
        elif item.kind is Kind.SCRIPT:
            tidy += _superscripts(item)
        elif item.text in ("(", "[") and tidy and _is_told_in_words(tidy[-1], item):
            name = source([tidy[-1], item])
            tidy[-1] = tidy[-1]._replace(
                kind=Kind.LETTER, text=name, span=span_of([tidy[-1], item]), children=()
            )
        elif item.text == "{" and item.kind is Kind.GROUP and _is_idle(item, tidy):
            tidy += item.children
        elif not (tidy and item.text == tidy[-1].text and item.text in (r"\cdot", r"\times", r"\perp")):
            # A sign is often repeated where a line breaks, and independence is two `\perp`.
            tidy.append(item)
    return tuple(tidy)


def _is_told_in_words(name: Item, bracket: Item) -> bool:
    """`P(at least one)` and `n(red cards)` are names as a whole."""
    kinds = {item.kind for item in bracket.children if item.text not in v.SEPARATORS}
    is_phrase = Kind.PROSE in kinds or kinds == {Kind.NUMBER, Kind.WORD}
    is_probability = name.text in ("P", r"\mathbb{P}", r"\mathrm{P}", "Pr")
    is_named = is_probability or (
        name.kind is Kind.LETTER and not bracket.spaced and Kind.NUMBER not in kinds
    )
    return is_phrase and is_named and kinds <= {Kind.PROSE, Kind.WORD, Kind.NUMBER}


def _is_idle(braces: Item, before: Items) -> bool:
    if braces.mark and braces.mark.label:
        return False
    if len(units(braces.children)) == 1:
        return braces.children[0].kind is not Kind.LETTER and len(braces.children) == 1
    return has(braces.children, _DIVIDING) and not (before and before[-1].kind is not Kind.SIGN)


def _superscripts(script: Item) -> list[Item]:
    """`^{*T}` and `^{(i)T}` as the two superscripts that they are."""
    if len(script.children) < 2:
        return [script]
    first, *rest = script.children
    is_mark = first.text in ("*", r"\star", r"\dagger")
    is_label = first.text == "(" and len(first.children) == 1
    if (is_mark or is_label) and is_only(rest, ("^",)):
        return [script._replace(children=(first,)), *rest]
    if is_mark or (
        first.text == "(" and is_only(rest, v.TRANSPOSES - {"T"} if _is_sum(first) else v.TRANSPOSES)
    ):
        return [script._replace(children=(first,)), script._replace(children=tuple(rest))]
    return [script]


def _is_sum(item: Item) -> bool:
    return has(item.children, v.ADDING)


def _with_words(run: Items) -> list[Item]:
    """Plain letters that spell an operator, as in `log(x)`, become one word."""
    found: list[Item] = []
    position = 0
    while position < len(run):
        end = position
        while end < len(run) and _is_plain(run[end]) and (end == position or _is_attached(run[end])):
            end += 1
        word = "".join(item.text for item in run[position:end])
        following = after_scripts(run, end)
        is_called = following < len(run) and run[following].text in ("(", "[", r"\{")
        if (word in v.BARE_WORDS and (is_called or len(word) > 2)) or _looks_like_word(word, is_called):
            letters = tuple(run[position:end])
            found.append(
                letters[0]._replace(kind=Kind.WORD, text=word, span=span_of(letters), children=letters)
            )
        else:
            end = max(end, position + 1)
            found += run[position:end]
        position = end
        if len(found) > 1 and (joined := _SPLIT_WORDS.get((found[-2].text, found[-1].text))):
            found[-2:] = [Item(Kind.WORD, joined, span_of(found[-2:]))]
    return found


def _is_plain(item: Item) -> bool:
    return item.kind is Kind.LETTER and len(item.text) == 1


def _is_attached(item: Item) -> bool:
    return not (item.spaced or item.apart)


def _looks_like_word(word: str, is_called: bool) -> bool:
    vowels = len(re.findall("[aeiou]", word.lower()[is_called:]))
    return word[1:].islower() and (
        len(word) > 3 and vowels > 0 if is_called else len(word) > 4 and vowels > 1 and "dx" not in word
    )


def _with_bars(run: Items) -> list[Item]:
    """Bars that pair up enclose; one that is left over means "given" or "evaluated at"."""
    paired, flaws = _pair_bars(run, eager=True)
    if flaws:
        other, other_flaws = _pair_bars(run, eager=False)
        paired = paired if other_flaws else other
    merged: list[Item] = []
    for item in paired:
        if item.kind is Kind.SIGN and item.text in ("|", r"\mid"):
            if merged and merged[-1].kind is Kind.SIGN and merged[-1].text == r"\mid":
                merged[-1] = merged[-1]._replace(text=r"\|")
                continue
            item = item._replace(text=r"\mid")
        merged.append(item)
    return merged


def _pair_bars(run: Items, eager: bool) -> tuple[list[Item], int]:
    """With `eager` a bar closes whenever it can, as in `|a|b|c|`; without, it prefers `|a - 2|b||`."""
    found: list[Item] = []
    opened: list[int] = []
    flaws = 0
    for position, item in enumerate(run):
        if item.kind is not Kind.SIGN or item.text not in _BARS:
            found.append(item)
            continue
        following = run[position + 1] if position + 1 < len(run) else None
        after_operand = bool(found) and _ends_operand(found[-1])
        can_close = after_operand and bool(opened) and found[opened[-1]].text == item.text
        if can_close and (eager or following is None or following.kind is not Kind.LETTER):
            start = opened.pop()
            found[start:] = [_fenced(found[start], found[start + 1 :], item)]
            continue
        if (
            following is not None
            and _starts_operand(following)
            and not (item.text == r"\mid" and after_operand)
        ):
            if len(opened) == DISPLAY_DEPTH:
                raise too_deep(item.span)
            opened.append(len(found))
            flaws += after_operand and following.text == "-"
        else:
            flaws += 1
        found.append(item)
    return found, flaws + len(opened)


def _ends_operand(item: Item) -> bool:
    if item.kind is Kind.WORD:
        return item.text not in v.WORD_COMMANDS
    return item.kind is not Kind.SIGN or item.text in _ENDS_OPERAND


def _starts_operand(item: Item) -> bool:
    return item.kind is not Kind.SCRIPT and item.text not in ("+", ",", "/", *v.RELATIONS, *v.MULTIPLYING)
