"""Facts about all real values: a stated "for all", and the properties of a function.

They have no normal form, and are instantiated at the arguments that their functions have in the goal or,
where that gives nothing, at its variables and written vectors. It cannot solve for an argument.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.conditions import conditions_of
from symverify.core.expr import Expr
from symverify.core.functions import is_piecewise
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import conjuncts, contains, free_symbols, rational_value, substitute, walk
from symverify.prove import statements, writing
from symverify.prove.analysis import algebra
from symverify.prove.form import atoms, knowledge, powers, signs, substitution, symbols
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import INTEGER, ONE, ZERO, Atom, Poly, Range, Variable
from symverify.prove.form.workspace import NoRuleError, attempt, current, note
from symverify.prove.lowering import Scope
from symverify.prove.lowering.arithmetic import packaged
from symverify.prove.methods.goals import defined_atoms
from symverify.prove.probability.variables import in_world

_MOST_INSTANCES = 30
_MOST_VECTORS = 24
_UNITS_TO_RECOGNISE = 3_000
_CLOSED_DOMAINS = ("arcsin", "arccos", "arcosh")


class Generality(NamedTuple):
    statement: Expr
    binders: tuple[x.ForAll | x.Every, ...]
    """Outermost first. Their own bodies do not matter."""
    source: int | None
    scope: Scope

    @property
    def sources(self) -> frozenset[int]:
        return frozenset([] if self.source is None else [self.source])


def is_general(statement: Expr) -> bool:
    return contains(statement, (x.Every, x.Trait))


def learn(scope: Scope, node: Expr, source: int | None, binders: tuple[x.ForAll | x.Every, ...] = ()) -> None:
    for part in conjuncts(node):
        if isinstance(part, (x.ForAll, x.Every)):
            learn(scope, part.body, source, (*binders, part))
        elif isinstance(part, x.Trait) or any(isinstance(binder, x.Every) for binder in binders):
            current().generalities.append(Generality(part, binders, source, scope))
            for trait in _as_traits(Generality(part, binders, source, scope)):
                current().generalities.append(Generality(trait, binders[:-2], source, scope))
            for stationary in _stationary(part, binders):
                statements.learn(scope.conditional(), stationary, source)
        else:
            statements.learn(scope, _within(part, binders), source)


def _as_traits(fact: Generality) -> list[x.Trait]:
    """The property of a function that an inequality between two points is the usual definition of."""
    statement, pair = fact.statement, fact.binders[-2:]
    if len(pair) < 2 or not all(isinstance(b, x.Every) and b.where is None for b in pair):
        return []
    first, second = (binder.variable for binder in pair)
    if (
        not isinstance(statement, x.Relation)
        or statement.sign not in ("<=", ">=")
        or first.shape != second.shape
    ):
        return []
    gap = statement.right - statement.left if statement.sign == "<=" else statement.left - statement.right
    bodies = (call for call in _calls(statement) if first in call.arguments and is_scalar(call))
    if (body := next(bodies, None)) is None or second.name in free_symbols(body) or not is_scalar(gap):
        return []
    if any({first.name, second.name} & free_symbols(condition).keys() for condition in conditions_of(gap)):
        return []
    found: list[x.Trait] = []

    def recognise() -> bool:
        scope = _fresh(fact.scope)
        for variable in (first, second):
            scope = scope.binding(variable.name, symbols.Named(f"?{next(current().serials)}").build)
        for kind, constant in _constants(scope, scope.entry(gap), body, first, second):
            if not any(str(own).startswith("?") for own in constant.kinds if own.is_member):
                if kind == "strongly convex" and not signs.is_positive(constant):
                    found.extend([x.Trait(body, first, None, "convex")] * signs.is_nonnegative(constant))
                else:
                    found.append(x.Trait(body, first, None, kind, writing.written(constant)))
        return False

    attempt(recognise, _UNITS_TO_RECOGNISE)
    return found


def _constants(
    scope: Scope, gap: Poly, body: Expr, first: x.Symbol, second: x.Symbol
) -> Iterator[tuple[x.TraitKind, Poly]]:
    """What each property's constant would have to be."""
    slope, step = x.Derivative(body, first), second - first
    turn = scope.entry(x.Norm(x.At(slope, first, second) - slope))
    length = scope.entry(x.Norm(step))
    yield "smooth", algebra.cancelled((gap + turn) / length)
    if signs.is_nonnegative(square := algebra.cancelled((gap + turn**2) / length**2)):
        yield "smooth", powers.sqrt(square)
    rise = x.At(body, first, second) - body
    for above in (rise - x.Transpose(slope) * step, x.Transpose(x.At(slope, first, second)) * step - rise):
        yield "strongly convex", algebra.cancelled((scope.entry(above) - gap) * 2 / length**2)


def _within(statement: Expr, binders: Sequence[x.ForAll | x.Every]) -> Expr:
    for binder in reversed(binders):
        statement = binder.replace(body=statement)
    return statement


def _stationary(statement: Expr, binders: Sequence[x.ForAll | x.Every]) -> Iterator[Expr]:
    """Where `f(p) ≤ f(z)` for all z, the gradient at p is 0."""
    if not (isinstance(statement, x.Relation) and statement.sign in ("<=", ">=") and binders):
        return
    *outer, every = binders
    if (
        not isinstance(every, x.Every)
        or every.where is not None
        or any(isinstance(b, x.Every) for b in outer)
    ):
        return
    variable = every.variable
    for fixed, moving in (statement.children, statement.children[::-1]):
        if variable.name not in free_symbols(fixed) and is_scalar(moving) and is_smooth(moving, variable):
            for point in dict.fromkeys(node for node in walk(fixed) if shape_of(node) == variable.shape):
                if substitute(moving, {variable.name: point}) == fixed:
                    yield _within(vanishing(x.At(x.Derivative(moving, variable), variable, point)), outer)


def vanishing(node: Expr) -> x.Relation:
    return x.Relation(node, "=", x.ZERO if is_scalar(node) else x.Filled(0, shape_of(node)))


def is_smooth(node: Expr, variable: x.Symbol) -> bool:
    """Whether it is smooth in the variable, and defined on an open set."""
    if variable.name not in free_symbols(node):
        return True
    match node:
        case x.Power(x.Norm(operand, "2" | "F"), x.TWO):
            return is_smooth(operand, variable)
        case x.Power() if variable.name in free_symbols(node.base):
            exponent = rational_value(node.exponent)
            if exponent is None or (exponent > 0 and exponent.denominator != 1):
                return False
        case x.Norm() | x.Root() | x.Eigenvalue() | x.Optimum() | x.Limit():
            return False
        case x.Call() if node.function in _CLOSED_DOMAINS:
            return False
    return not is_piecewise(node) and all(is_smooth(child, variable) for child in node.children)


def range_of(scope: Scope, size: Expr) -> Range:
    return Range(INTEGER, ONE, scope.entry(size))


def with_value(scope: Scope, symbol: x.Symbol, point: Poly) -> Scope:
    """`point` is packaged, as the argument of a function is."""
    variables, entry = atoms.applied(point)
    return scope.binding(
        symbol.name, lambda *at: substitution.substitute(entry, dict(zip(variables, at, strict=True)))
    )


def _fits(scope: Scope, symbol: x.Symbol, point: Poly) -> bool:
    spans = [range_of(scope, size) for size in symbol.shape if size != x.ONE]
    is_allowed = symbol.domain is x.Domain.REAL or (
        symbol.domain is x.Domain.INTEGER and signs.is_whole(point)
    )
    return is_allowed and not signs.is_complex(point) and spans == [v.range for v in atoms.applied(point)[0]]


def _variables(fact: Generality) -> dict[str, x.Symbol]:
    own = [fact.statement] if isinstance(fact.statement, x.Trait) else []
    return {binder.variable.name: binder.variable for binder in (*fact.binders, *own)}


def _calls(node: Expr) -> Iterator[x.Apply]:
    if isinstance(node, x.At):
        yield from (
            call.map(lambda a: substitute(a, {node.variable.name: node.value})) for call in _calls(node.body)
        )
        yield from _calls(node.value)
        return
    if isinstance(node, x.Apply):
        yield node
    for child in node.children:
        yield from _calls(child)


def matches(fact: Generality, atom: Atom) -> Iterator[dict[str, Poly]]:
    """Proposals: the values that the atom gives to those variables that are arguments of its function."""
    variables = _variables(fact)
    for call in dict.fromkeys(_calls(fact.statement)):
        if isinstance(atom.kind, symbols.Applied) and (call.name, len(call.arguments)) == (
            atom.kind.name,
            atom.kind.arity,
        ):
            found = {}
            for argument, operand in zip(call.arguments, atom.operands, strict=False):
                for name in variables.keys() & free_symbols(argument).keys():
                    is_open = argument == variables[name] or variables[name].shape == x.SCALAR
                    if is_open and _fits(fact.scope, variables[name].replace(domain=x.Domain.REAL), operand):
                        found[name] = operand - _shift(fact.scope, argument, variables, name)
            if found:
                yield dict(sorted(found.items()))


def _shift(scope: Scope, argument: Expr, variables: Mapping[str, x.Symbol], name: str) -> Poly:
    """What is added to a scalar variable in an argument such as `t + 1`."""
    if not isinstance(argument, x.Add) or len(variables.keys() & free_symbols(argument).keys()) > 1:
        return ZERO
    with suppress(NoRuleError):
        return _fresh(scope).entry(substitute(argument, {name: x.ZERO}))
    return ZERO


def _fresh(scope: Scope) -> Scope:
    return replace(scope, is_conditional=True, memo={})


def bound(fact: Generality, values: Mapping[str, Poly], world: Variable | None = None) -> Scope | None:
    """A scope with a value for each binder's variable, if all are shown to be allowed."""
    scope = _fresh(fact.scope) if world is None else in_world(_fresh(fact.scope), world)
    for binder in fact.binders:
        value = values.get(binder.variable.name)
        if value is None or not signs.is_defined(value):
            return None
        if isinstance(binder, x.ForAll) and not signs.lies_in(
            value, statements.index_of(scope, binder).range
        ):
            return None
        if isinstance(binder, x.Every) and not _fits(scope, binder.variable, value):
            return None
        scope = with_value(scope, binder.variable, value)
        if binder.where is not None and not statements.follows(scope, binder.where):
            return None
    return scope


def written_vectors() -> list[Poly]:
    workspace = current()
    found: dict[tuple[int, Expr], Poly | None] = workspace.memo.setdefault("written vectors", {})
    for scope, node in workspace.vectors[::-1][:_MOST_VECTORS]:
        if (id(scope.values), node) not in found:
            found[id(scope.values), node] = None
            count, used = len(workspace.vectors), set(workspace.used)
            with suppress(NoRuleError):
                found[id(scope.values), node] = packaged(_fresh(scope), node)
            del workspace.vectors[count:]
            workspace.used = used
    points = dict.fromkeys(point for point in found.values() if point and not signs.is_complex(point))
    return [p for p in points if len(atoms.applied(p)[0]) == 1 and signs.is_defined(p)]


def _candidates(inside: Sequence[Atom]) -> list[Poly]:
    scalars = [
        atom.poly for atom in inside if isinstance(atom.kind, symbols.Named) and atom.kind.shape == x.SCALAR
    ]
    vectors = [point for point in written_vectors() if not point.variables]
    return [*scalars, *vectors, *(-scalar for scalar in scalars), ZERO, ONE]


def instances(
    fact: Generality, inside: Sequence[Atom], world: Variable | None, done: set[object]
) -> Iterator[Known]:
    """The new ones that the atoms call for. An index that they do not settle stays general."""
    proposed: dict[str, dict[Poly, None]] = {name: {} for name in _variables(fact)}
    for atom in inside:
        for values in matches(fact, atom):
            for name, value in values.items():
                proposed[name][value] = None
    for binder in fact.binders:
        is_argument = any(binder.variable in call.arguments for call in _calls(fact.statement))
        if isinstance(binder, x.Every) and not proposed[binder.variable.name] and not is_argument:
            fitting = (point for point in _candidates(inside) if _fits(fact.scope, binder.variable, point))
            proposed[binder.variable.name] = dict.fromkeys(fitting)
    settled = tuple(b for b in fact.binders if isinstance(b, x.Every) or proposed[b.variable.name])
    statement = _within(fact.statement, [binder for binder in fact.binders if binder not in settled])
    if any(
        b.variable.name in free_symbols(own.replace(body=x.ZERO))
        for own in settled
        for b in fact.binders
        if b not in settled
    ):
        return
    names = [binder.variable.name for binder in settled]
    for chosen in islice(product(*(proposed[name] for name in names)), _MOST_INSTANCES):
        if (key := (fact.statement, fact.source, world, chosen)) not in done:
            done.add(key)
            yield from _instance(
                fact._replace(statement=statement, binders=settled),
                dict(zip(names, chosen, strict=True)),
                world,
            )


def _instance(fact: Generality, values: Mapping[str, Poly], world: Variable | None) -> list[Known]:
    workspace = current()
    outer, rules, workspace.used = workspace.used, dict(workspace.rules), set(fact.sources)
    try:
        scope = bound(fact, values, world)
        if scope is None or not all(statements.follows(scope, c) for c in conditions_of(fact.statement)):
            return []
        found = list(statements.stated(scope, fact.statement, ()))
        return [Known(*item, frozenset(workspace.used)) for item in found if item[0]]
    except NoRuleError:
        return []
    finally:
        workspace.used, workspace.rules = outer, rules


def instantiate(goal: Poly, finish: Callable[[Poly], bool], of_functions: bool = True) -> bool:
    """A method of both searches."""
    facts = [fact for fact in current().generalities if not isinstance(fact.statement, x.Trait)]
    facts = [fact for fact in facts if of_functions or not contains(fact.statement, x.Apply)]
    if not facts:
        return False
    done: set[object] = set()
    ground = [fact.poly for fact in current().knowledge.facts if not fact.variables]
    inside = [atom for poly in (goal, *ground) for atom in (*defined_atoms(poly), *_names_in(poly))]
    found = [known for fact in facts for known in instances(fact, list(dict.fromkeys(inside)), None, done)]
    if not (new := [known for known in found if known not in current().knowledge.facts]):
        return False
    note("a statement for all values, at those that occur")
    with knowledge.assuming(*new):
        return finish(goal)


def _names_in(poly: Poly) -> list[Atom]:
    return [
        atom for atom in atoms.free_atoms(poly) if isinstance(atom.kind, symbols.Named) and not atom.operands
    ]
