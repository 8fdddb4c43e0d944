"""The cases of a claim that assumes something of a function: one for each profile of concrete functions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symverify.core import expr as x
from symverify.core.conditions import conditions_of
from symverify.core.expr import Expr
from symverify.core.traverse import contains, free_symbols, rewrite, walk
from symverify.numeric.calculus.optima import quantified
from symverify.numeric.cases.concrete_functions import ConcreteFunction, FunctionClass, Profile
from symverify.numeric.cases.function_classes import Aspect, Limitation, level_place, limitations_in
from symverify.numeric.points.patterns import quantified_parts
from symverify.numeric.points.prepared import PreparedClaim

_QUADRATICS = (Profile.QUADRATIC, Profile.STEEPEST, Profile.FLATTEST)


def with_concrete_functions(prepared: PreparedClaim) -> list[PreparedClaim]:
    if not any(contains(tree, x.Continuous) for tree in prepared.trees):
        return [prepared]
    definitions = dict(filter(None, map(_definition, prepared.facts)))
    facts = [_as_formula(fact) for fact in prepared.facts if not _is_among(_definition(fact), definitions)]
    classes: dict[str, FunctionClass] = {}
    is_local = any(map(_is_on_a_set, facts))
    needed = conditions_of(*(fact for fact in facts if contains(fact, x.Trait)))
    facts = [fact for fact in (*facts, *needed) if not _is_absorbed(fact, classes, definitions)]
    for limitation in _optima((prepared.relation, *facts)):
        _admit([limitation], frozenset(), classes, definitions)
    for level in filter(None, map(level_place, facts)):
        if level.call.name in classes:
            classes[level.call.name].admit(level, frozenset())

    def translate(tree: Expr) -> Expr:
        return (
            rewrite(tree, lambda node: _known_optimum(node, classes)) if contains(tree, x.Optimum) else tree
        )

    # What is not recognised can be decided for quadratics only, which are a special case.
    open_facts = [fact for fact in map(translate, facts) if contains(fact, (x.Every, x.Trait))]
    calls = [
        n for fact in open_facts for n in walk(fact) if isinstance(n, x.Apply) and n.name not in definitions
    ]
    has_identity = any(_is_identity(fact) and contains(fact, x.Apply) for fact in open_facts)
    is_special = is_local or (bool(calls) and (has_identity or prepared.relation.sign in ("=", "propto")))
    found = [prepared.case(facts, definitions, is_special=is_special)] if has_identity and not classes else []
    for call in calls:
        if call.name not in classes and call.shape == x.SCALAR:
            classes[call.name] = FunctionClass(call, len(call.arguments) - 1)
    if not classes:
        return found or [prepared.case(facts, definitions)]
    is_special = is_special or any(one.is_narrowed for one in classes.values())
    for profile in _QUADRATICS if calls else Profile:
        chosen = [ConcreteFunction(one, profile) for one in classes.values()]
        functions = {**definitions, **{one.definition.name: one.definition for one in chosen}}
        own = [fact for one in chosen for fact in one.facts]
        found.append(prepared.case((*own, *facts), functions, translate, is_special or profile.is_tight))
    return found


def _is_on_a_set(fact: Expr) -> bool:
    """Whether it holds of a function on some set only. Ours have it everywhere, which is a special case."""
    binders = (node for node in walk(fact) if isinstance(node, (x.Every, x.Trait)) and node.where is not None)
    limited = {name for node in binders for name in free_symbols(node.where or x.ONE)}
    arguments = (one for node in walk(fact) if isinstance(node, x.Apply) for one in node.arguments)
    return any(isinstance(one, x.Symbol) and one.name in limited for one in arguments)


def _is_identity(fact: Expr) -> bool:
    bodies = (quantified(part)[0] for part, _ in quantified_parts(fact))
    return any(isinstance(body, x.Relation) and body.sign == "=" for body in bodies)


def _definition(fact: Expr) -> tuple[str, x.Definition] | None:
    """From `f(z) = …` for all `z`."""
    body, variables, where = quantified(fact)
    if not variables or where is not None or not isinstance(body, x.Relation) or body.sign != "=":
        return None
    for call, value in (body.children, body.children[::-1]):
        if isinstance(call, x.Apply) and not contains(value, (x.Apply, x.Random)):
            parameters = tuple(one for one in call.arguments if isinstance(one, x.Symbol))
            if len(call.arguments) == len(variables) and set(parameters) == set(variables):
                return call.name, x.Definition(call.name, parameters, value)
    return None


def _is_among(found: tuple[str, x.Definition] | None, definitions: dict[str, x.Definition]) -> bool:
    return found is not None and definitions[found[0]] == found[1]


def _as_formula(fact: Expr) -> Expr:
    """That a known function is least at `p` follows from `p = argmin`, which gives `p` a value."""
    if not isinstance(fact, x.Every) or contains(fact, x.Apply) or not isinstance(fact.body, x.Relation):
        return fact
    (best, other), variable = fact.body.children, fact.variable
    for place in free_symbols(best).values() if fact.body.sign in ("<=", ">=") else ():
        is_alike = place.shape == variable.shape and place.name not in free_symbols(other)
        if is_alike and rewrite(other, lambda node, at=place: at if node == variable else node) == best:  # type: ignore[misc]
            kind = "argmin" if fact.body.sign == "<=" else "argmax"
            return x.Relation(place, "=", x.Optimum(other, variable, fact.where, kind))  # type: ignore[arg-type]
    return fact


def _is_absorbed(fact: Expr, classes: dict[str, FunctionClass], definitions: dict[str, x.Definition]) -> bool:
    """Whether the classes now imply it."""
    if not contains(fact, (x.Every, x.Trait)):
        return False
    answers = []
    for part, ranges in quantified_parts(fact):
        names = frozenset(one.name for one in (*(r.variable for r in ranges), *quantified(part)[1]))
        answers.append(_admit(limitations_in(part), names, classes, definitions))
    return all(answers)


def _admit(
    limitations: Sequence[Limitation],
    quantified_names: frozenset[str],
    classes: dict[str, FunctionClass],
    definitions: dict[str, x.Definition],
) -> bool:
    if not limitations or any(one.call.name in definitions for one in limitations):
        return False
    owners = [classes.setdefault(one.call.name, FunctionClass(one.call, one.position)) for one in limitations]
    return all(owner.admit(one, quantified_names) for owner, one in zip(owners, limitations, strict=True))


def _optimised_call(node: Expr) -> tuple[x.Apply, int] | None:
    if isinstance(node, x.Optimum) and node.where is None and isinstance(call := node.body, x.Apply):
        return (call, 0) if call.arguments == (node.variable,) else None
    return None


def _optima(trees: Sequence[Expr]) -> Iterator[Limitation]:
    """A function whose optimum is spoken of has to have one."""
    for node in (node for tree in trees if contains(tree, x.Optimum) for node in walk(tree)):
        if isinstance(node, x.Optimum) and (found := _optimised_call(node)):
            aspect = Aspect.LEAST_AT if node.kind in ("min", "inf", "argmin") else Aspect.GREATEST_AT
            yield Limitation(*found, aspect, FunctionClass(*found).centre, node.kind.startswith("arg"))


def _known_optimum(node: Expr, classes: dict[str, FunctionClass]) -> Expr:
    found = _optimised_call(node)
    if found is None or found[0].name not in classes or not isinstance(node, x.Optimum):
        return node
    centre = classes[found[0].name].centre
    return centre if node.kind.startswith("arg") else found[0].replace(arguments=(centre,))
