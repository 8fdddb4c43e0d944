"""The kinds of slip. Each proposes what a node might have been, and says so in words.

Nothing here need be right, or even fit: every proposal is checked before it is offered.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations

from symverify.check.decide.repairs.sites import Site, Vocabulary, shape_if_any
from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.printing import plain
from symverify.core.traverse import free_symbols, rational_value, walk

Words = Callable[[], str]
"""Put off, because nearly every proposal is thrown away."""
Proposals = Iterator[tuple[Expr, Words]]
Slip = Callable[[Site, Vocabulary], Proposals]

_LONGEST_QUOTE = 40
_MINUS_ONE = x.wrap(-1)
_CONFUSED_FUNCTIONS = (
    ("sin", "cos"),
    ("sinh", "cosh"),
    ("tan", "cot", "arctan", "tanh"),
    ("tanh", "sigmoid"),
    ("exp", "log"),
    ("arcsin", "arccos"),
    ("max", "min"),
    ("floor", "ceiling"),
    ("normal_cdf", "normal_pdf"),
    ("erf", "erfc"),
    ("gamma", "factorial"),
    ("re", "im"),
)


def quoted(node: Expr) -> str:
    text = plain(node)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 10].rstrip() + " …"


def _instead(site: Site, new: Expr) -> tuple[Expr, Words]:
    return new, lambda: f"with {quoted(new)} for {quoted(site.node)}"


def _saying(new: Expr, template: str, *parts: Expr) -> tuple[Expr, Words]:
    return new, lambda: template.format(*map(quoted, parts))


def _product(factors: Sequence[Expr]) -> Expr:
    return x.Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else x.ONE


def _sum(terms: Sequence[Expr]) -> Expr:
    return x.Add(tuple(terms)) if len(terms) > 1 else terms[0]


def _unsigned(term: Expr) -> Expr:
    return term.operand if isinstance(term, x.Neg) else term


def _terms(node: Expr) -> tuple[Expr, ...]:
    return node.terms if isinstance(node, x.Add) else (node,)


def number(value: Fraction) -> Expr:
    if value < 0:
        return x.Neg(number(-value))
    return x.wrap(value) if value.denominator == 1 else x.wrap(value.numerator) / value.denominator


def _shifted(node: Expr, by: int) -> Expr:
    *rest, last = _terms(node)
    if (constant := rational_value(last)) is None:
        return x.Add((*_terms(node), x.wrap(by)))
    return _sum([*rest, number(constant + by)] if constant + by or not rest else rest)


def _scaled(node: Expr, factor: Expr) -> Expr:
    if isinstance(node, x.Neg):
        return x.Neg(_scaled(node.operand, factor))
    if node == x.ONE:
        return factor
    return x.Mul((factor, *(node.factors if isinstance(node, x.Mul) else (node,))))


def with_factor(site: Site, factor: Expr) -> tuple[Expr, Words]:
    new = _scaled(site.node, factor)
    if _unsigned(site.node) == x.ONE:
        return _instead(site, new)
    if len(site.path) == 1:
        return _saying(new, "with a factor {}", factor)
    return _saying(new, "with a factor {} before {}", factor, _unsigned(site.node))


def _with_term(site: Site, term: Expr) -> Proposals:
    if not isinstance(site.parent, x.Add) and site.is_value and shape_if_any(term) == site.shape:
        yield _saying(x.Add((*_terms(site.node), term)), "with {} added to {}", term, site.node)
        yield _saying(x.Add((*_terms(site.node), -term)), "with {} taken from {}", term, site.node)


def wrong_sign(site: Site, _: Vocabulary) -> Proposals:
    node = site.node
    is_later_term = isinstance(site.parent, x.Add) and site.path[-1] > 0
    if x.INFINITY in (node, *node.children[:1]) and isinstance(site.parent, x.Integral):
        return  # That would only make the range empty.
    if isinstance(node, x.Neg):
        template = "if the − before {} is a +" if is_later_term else "without the minus sign before {}"
        yield _saying(node.operand, template, node.operand)
    elif (
        (site.is_term or is_later_term)
        and node != x.ZERO
        and not isinstance(node, x.Const | x.BigO | x.Order)
    ):
        template = "if the + before {} is a −" if is_later_term else "with a minus sign before {}"
        yield _saying(x.Neg(node), template, node)


def wrong_transpose(site: Site, _: Vocabulary) -> Proposals:
    node = site.node
    if isinstance(node, x.Transpose):
        yield _instead(site, node.operand)
    elif site.is_value and site.shape != x.SCALAR and not isinstance(site.parent, x.Transpose):
        yield _instead(site, x.Transpose(node))
    if isinstance(node, x.Mul) and len(node.factors) == 2:
        first, second = node.factors
        if isinstance(first, x.Transpose) != isinstance(second, x.Transpose):
            yield _instead(site, _transposed(first) * _transposed(second))


def _transposed(node: Expr) -> Expr:
    return node.operand if isinstance(node, x.Transpose) else x.Transpose(node)


def wrong_inverse(site: Site, _: Vocabulary) -> Proposals:
    match node := site.node:
        case x.Div():
            yield _instead(
                site, node.denominator if node.numerator == x.ONE else node.denominator / node.numerator
            )
            if node.numerator != x.ONE:
                yield _instead(site, node.numerator * node.denominator)
        case x.Power() if rational_value(node.exponent) == -1:
            yield _instead(site, node.base)
            if site.shape != x.SCALAR:
                yield _instead(site, x.Transpose(node.base))
        case x.Transpose():
            yield _instead(site, node.operand**_MINUS_ONE)
            yield _instead(site, node**_MINUS_ONE)
        case x.Number() | x.Neg() | x.Identity():
            pass
        case _ if site.is_value:
            yield _instead(site, 1 / node if site.is_scalar else node**_MINUS_ONE)


def wrong_order(site: Site, _: Vocabulary) -> Proposals:
    if not isinstance(node := site.node, x.Mul):
        return
    places = [n for n, factor in enumerate(node.factors) if shape_if_any(factor) != x.SCALAR][:7]
    orders = [places[::-1]]
    for source, target in permutations(range(len(places)), 2):
        moved, swapped = list(places), list(places)
        moved.insert(target, moved.pop(source))
        swapped[source], swapped[target] = places[target], places[source]
        orders += [moved, swapped]
    for order in dict.fromkeys(map(tuple, orders)):
        origin = dict(zip(places, order, strict=True))
        factors = tuple(node.factors[origin.get(n, n)] for n in range(len(node.factors)))
        if factors != node.factors:
            yield _saying(x.Mul(factors), "with the factors in the order {}", x.Mul(factors))


def swapped_parts(site: Site, _: Vocabulary) -> Proposals:
    yield from (_instead(site, new) for new in _swaps(site.node) if new != site.node)


def _swaps(node: Expr) -> Iterator[Expr]:
    match node:
        case x.Entry(row=Expr(), column=Expr()) if x.ONE not in (shape_if_any(node.matrix) or x.SCALAR):
            yield node.replace(row=node.column, column=node.row)
        case x.Symbol() | x.Random() if len(node.indices) == 2:
            yield node.replace(indices=node.indices[::-1])
        case x.Call() | x.Use() | x.Apply() if len(node.arguments) == 2:
            yield node.replace(arguments=node.arguments[::-1])
        case x.Power() if free_symbols(node.exponent):
            yield x.Power(node.exponent, node.base)
        case x.Divergence():
            yield x.Divergence(node.right, node.left)
        case x.Covariance(right=Expr()):
            yield node.replace(left=node.right, right=node.left)
        case x.Density() if node.given:
            yield node.replace(of=node.given, given=node.of)
        case x.Integral():
            yield node.replace(lower=node.upper, upper=node.lower)
        case x.Add(terms=(first, x.Neg(operand=second))):
            yield second - first
        case x.Cases(branches=((first, when), (second, otherwise))):
            yield x.Cases(((second, when), (first, otherwise)))


def wrong_bound(site: Site, words: Vocabulary) -> Proposals:
    node, parent = site.node, site.parent
    if not isinstance(parent, x.Ranged | x.Integral) or site.path[-1] == 0:
        return
    candidates: list[Expr] = [x.ZERO, x.ONE, x.INFINITY, x.Neg(x.INFINITY), *words.scalars(site)]
    if isinstance(parent, x.Ranged):
        shifted = (_shifted(node, by) for by in (1, -1) if node != x.INFINITY)
        candidates = [*shifted, *words.counters(site), x.ONE, x.ZERO]
    what = (
        "integral"
        if isinstance(parent, x.Integral)
        else "product"
        if isinstance(parent, x.Product)
        else "sum"
    )
    end = "starts" if site.path[-1] == 2 else "ends"
    yield from (_saying(new, f"if the {what} {end} at {{}}", new) for new in candidates if new != node)


def wrong_index(site: Site, words: Vocabulary) -> Proposals:
    node, parent = site.node, site.parent
    if site.is_index and not isinstance(parent, x.Ranged | x.Add | x.Neg | x.Mul):
        for new in (*words.counters(site), _shifted(node, 1), _shifted(node, -1), x.ONE):
            if new != node:
                yield _saying(new, "with the index {} for {} in {}", new, node, parent)


def wrong_number(site: Site, _: Vocabulary) -> Proposals:
    node = site.node
    if isinstance(node, x.Number) and node.value.denominator == 1 and not isinstance(site.parent, x.Ranged):
        for value in dict.fromkeys((node.value + 1, node.value - 1, node.value * 2, node.value / 2)):
            if value.denominator == 1 and value != node.value and value > 1 - site.is_index:
                yield _instead(site, number(value))


def extra_factor(site: Site, _: Vocabulary) -> Proposals:
    match node := site.node:
        case x.Mul():
            for n, factor in enumerate(node.factors):
                rest = _product([*node.factors[:n], *node.factors[n + 1 :]])
                yield _saying(rest, "without the factor {}", factor)
        case x.Div() if node.numerator != x.ONE:
            yield _saying(node.numerator, "without the division by {}", node.denominator)


def lost_number(site: Site, _: Vocabulary) -> Proposals:
    """Where the sides have values, the search also solves for the factor that a term needs."""
    node = site.node
    if isinstance(node, x.Mul) and rational_value(node.factors[0]):
        yield _saying(_product(node.factors[1:]), "without the factor {}", node.factors[0])
    is_power = isinstance(node, x.Number) and isinstance(site.parent, x.Power)
    if site.is_term and node != x.ZERO and not is_power:
        yield from (with_factor(site, number(factor)) for factor in (Fraction(2), Fraction(1, 2)))


def extra_term(site: Site, _: Vocabulary) -> Proposals:
    if isinstance(node := site.node, x.Add):
        for n, term in enumerate(node.terms):
            yield _saying(
                _sum([*node.terms[:n], *node.terms[n + 1 :]]), "without the term {}", _unsigned(term)
            )


def lost_name(site: Site, words: Vocabulary) -> Proposals:
    for atom in words.lost(site):
        if isinstance(site.node, x.Add):
            yield from _with_term(site, atom)
        elif isinstance(site.node, x.Symbol) and site.shape == shape_if_any(atom) and site.is_value:
            yield _instead(site, atom)


def misplaced_bracket(site: Site, _: Vocabulary) -> Proposals:
    yield from (_instead(site, new) for new in _regrouped(site.node))


def _regrouped(node: Expr) -> Iterator[Expr]:
    """A factor, sign or operator that reaches one term too few or too many, or a lost + between two terms."""
    match node:
        case x.Add(terms=terms):
            for n, term in enumerate(terms[:-1]):
                if wider := _reaching(term, terms[n + 1 :]):
                    yield _sum([*terms[:n], wider])
                if n + 2 < len(terms) and (wider := _reaching(term, terms[n + 1 : n + 2])):
                    yield _sum([*terms[:n], wider, *terms[n + 2 :]])
        case x.Neg(operand=x.Add(terms=(first, *rest))):
            yield x.Add((x.Neg(first), *rest))
        case x.Mul(factors=(*front, x.Add(terms=(first, *rest)))):
            yield x.Add((_product([*front, first]), *rest))
    if isinstance(node, x.Mul) and len(node.factors) > 1:
        for cut in range(1, len(node.factors)):
            yield _product(node.factors[:cut]) + _product(node.factors[cut:])


def _reaching(term: Expr, following: Sequence[Expr]) -> Expr | None:
    match term:
        case x.Neg(operand=operand):
            return x.Neg(x.Add((operand, *following)))
        case x.Mul(factors=(*front, last)):
            return x.Mul((*front, x.Add((*_terms(last), *following))))
        case x.Sum() | x.Integral():
            return term.replace(body=x.Add((*_terms(term.body), *following)))
    return None


def lost_size(site: Site, words: Vocabulary) -> Proposals:
    if site.is_term and site.node != x.ZERO:
        for size in words.counters(site):
            yield from (with_factor(site, factor) for factor in (size, 1 / size))


def wrong_power(site: Site, words: Vocabulary) -> Proposals:
    match node := site.node:
        case x.Power():
            if node.base != x.E:
                yield _instead(site, node.base)
            if free_symbols(node.exponent):
                yield from (_instead(site, node.base ** _shifted(node.exponent, by)) for by in (1, -1))
            elif node.exponent == x.TWO:
                yield _instead(site, x.Root(node.base) if site.is_scalar else x.Transpose(node.base))
        case x.Root():
            yield _instead(site, node.radicand)
        case x.Neg():
            pass
        case _ if site.is_value and node not in (x.ZERO, x.ONE):
            yield _instead(site, node**2)
            if site.is_scalar:
                yield _instead(site, x.Root(node))
            if site.is_scalar and isinstance(node, x.Symbol | x.Number):
                yield from (_instead(site, node**size) for size in words.counters(site)[:2] if size != node)


def wrong_operation(site: Site, _: Vocabulary) -> Proposals:
    yield from (_instead(site, new) for new in _other_operations(site.node))


def _other_operations(node: Expr) -> Iterator[Expr]:
    match node:
        case x.Call():
            for group in (group for group in _CONFUSED_FUNCTIONS if node.function in group):
                yield from (node.replace(function=name) for name in group if name != node.function)
            yield node.arguments[-1]
        case x.Apply(arguments=(argument,)) | x.Use(arguments=(argument,)):
            yield argument
        case x.Derivative():
            yield node.body
        case x.Prime():
            yield node.replace(order=node.order + 1)
            yield node.replace(order=node.order - 1) if node.order > 1 else node.call
        case x.Expectation(body=x.Power(base=base, exponent=x.TWO)):
            yield x.Expectation(base, node.given) ** 2
            yield x.Covariance(base, None, node.given)
        case x.Power(base=x.Expectation() as mean):
            yield mean.replace(body=node.replace(base=mean.body))
        case x.Sum() | x.Product():
            other = x.Product if isinstance(node, x.Sum) else x.Sum
            yield other(node.body, node.variable, node.lower, node.upper, node.where)
        case x.Add(terms=(first, second)) if not isinstance(second, x.Neg):
            yield first * second
        case x.Mul(factors=(first, second)) if not isinstance(first, x.Number):
            yield first + second if shape_if_any(first) == x.SCALAR else x.Hadamard(first, second)
        case x.Hadamard():
            yield node.left * node.right
        case x.Trace() | x.Determinant():
            yield (x.Determinant if isinstance(node, x.Trace) else x.Trace)(node.operand)
        case x.Covariance(right=None):
            yield x.Expectation(node.left**2, node.given)
        case x.Density():
            yield from (
                node.replace(given=given)
                for given in combinations(node.given, max(len(node.given) - 1, 0))
                if node.given
            )
            if node.given:
                yield node.replace(of=node.of + node.given, given=())
            elif len(node.of) > 1:
                yield from (
                    node.replace(of=(one,), given=tuple(o for o in node.of if o != one)) for one in node.of
                )


def wrong_name(site: Site, words: Vocabulary) -> Proposals:
    node = site.node
    if site.is_value and isinstance(node, x.Symbol | x.Random | x.Entry | x.Use | x.Density | x.Number):
        others = [atom for atom in words.atoms(site) if atom != node and shape_if_any(atom) == site.shape]
        yield from (_instead(site, atom) for atom in others)
    if isinstance(node, x.Integral | x.Total | x.Derivative):
        for atom in words.atoms(site) + list(free_symbols(node.body).values()):
            if isinstance(atom, x.Symbol) and not atom.indices and atom != node.variable:
                yield _saying(node.replace(variable=atom), "with respect to {}, not {}", atom, node.variable)
    if node == x.ONE and site.is_value:
        indices = [c for c in words.counters(site) if isinstance(c, x.Symbol)]
        yield from (_instead(site, x.Delta(first, second)) for first, second in combinations(indices[:4], 2))


def off_by_one(site: Site, words: Vocabulary) -> Proposals:
    node = site.node
    if site.is_value and node in words.counters(site) and not isinstance(site.parent, x.Add):
        yield from (_instead(site, _shifted(node, by)) for by in (-1, 1))
        others = [size for size in words.counters(site) if size != node]
        yield from (_instead(site, size - node) for size in others)
    elif site.is_scalar and isinstance(node, x.Symbol | x.Entry | x.Use | x.Apply | x.Call):
        yield _instead(site, 1 - node)


def lost_function(site: Site, _: Vocabulary) -> Proposals:
    node = site.node
    if not site.is_value or isinstance(node, x.Number | x.Neg):
        return
    if site.is_scalar:
        yield from (_instead(site, x.call(name, node)) for name in ("log", "abs", "exp")[: 2 + site.path[0]])
        if isinstance(site.parent, x.Mul | x.Div) and isinstance(node, x.Symbol | x.Add):
            yield _instead(site, x.call("factorial", node))
    else:
        yield from (_instead(site, wrapped(node)) for wrapped in (x.Trace, x.Determinant, x.Diag))
    if any(isinstance(part, x.Symbol) and part.domain is x.Domain.COMPLEX for part in walk(node)):
        yield _instead(site, x.call("conjugate", node))


def on_each_term(site: Site, _: Vocabulary) -> Proposals:
    """A logarithm, a square or a sign that every term of a sum has lost or gained."""
    if not isinstance(site.node, x.Add) or not site.is_scalar:
        return
    terms = site.node.terms
    changes: list[Callable[[Expr], Expr]] = [_with_logarithm, _without_square, lambda term: term**2]
    for change in changes:
        changed = [x.Neg(change(term.operand)) if isinstance(term, x.Neg) else change(term) for term in terms]
        yield _instead(site, _sum(changed))
    if len(terms) > 2:
        yield _instead(
            site, _sum([terms[0], *(t.operand if isinstance(t, x.Neg) else -t for t in terms[1:])])
        )


def _with_logarithm(term: Expr) -> Expr:
    *front, last = term.factors if isinstance(term, x.Mul) else (term,)
    return _product([*front, x.call("log", last)])


def _without_square(term: Expr) -> Expr:
    return term.base if isinstance(term, x.Power) and term.exponent == x.TWO else term


def lost_operator(site: Site, words: Vocabulary) -> Proposals:
    """A sum, mean, trace or derivative that the step has elsewhere."""
    if site.is_term and not isinstance(site.node, x.Number):
        for operator in words.operators:
            wrapped = operator.replace(**{operator.field_names[0]: site.node})
            yield _instead(site, wrapped)
            if isinstance(operator, x.Sum) and operator.lower == x.ONE and operator.upper != x.INFINITY:
                yield _instead(site, wrapped / operator.upper)


def lost_density(site: Site, _: Vocabulary) -> Proposals:
    """The density of what is given, which the product rule needs."""
    if isinstance(node := site.node, x.Density) and node.given:
        prior = node.replace(of=node.given, given=())
        yield _saying(node * prior, "with a factor {} after {}", prior, node)


def lost_factor(site: Site, words: Vocabulary) -> Proposals:
    if site.is_term and site.node != x.ZERO:
        factors = site.node.factors if isinstance(site.node, x.Mul) else (site.node,)
        for atom in words.scalars(site):
            yield from (with_factor(site, factor) for factor in (atom, 1 / atom)[: 1 + (atom not in factors)])


def lost_constant(site: Site, words: Vocabulary) -> Proposals:
    if len(site.path) == 1 and site.node != x.ZERO:
        roots = (x.Root(x.TWO), x.Root(x.PI), x.Root(2 * x.PI))
        bases = (
            part.arguments[0]
            for part in walk(site.parent)
            if isinstance(part, x.Call) and part.function == "logbase"
        )
        sizes = (x.Root(size) for size in words.counters(site))
        for factor in (*(x.call("log", base) for base in bases), x.PI, 2 * x.PI, *roots, *sizes):
            yield from (with_factor(site, factor), with_factor(site, 1 / factor))
        if x.IMAGINARY_UNIT in walk(site.parent):
            yield with_factor(site, x.IMAGINARY_UNIT)
        yield from (with_factor(site, _MINUS_ONE**size) for size in words.counters(site))


def lost_term(site: Site, words: Vocabulary) -> Proposals:
    if site.is_term or isinstance(site.node, x.Add):
        shape = site.shape
        unit = x.ONE if shape is None or shape == x.SCALAR else x.Identity(shape.rows)
        for term in (unit, *words.atoms(site)):
            yield from _with_term(site, term)


def lost_piece(site: Site, words: Vocabulary) -> Proposals:
    """A whole subexpression that was dropped from a side, or from one of its terms."""
    if len(site.path) == 1 or (len(site.path) == 2 and isinstance(site.parent, x.Add)):
        for piece in words.pieces(site) if site.node != x.ZERO else ():
            yield from _with_term(site, piece)
            if shape_if_any(piece) == x.SCALAR and site.is_value and site.node != x.ZERO:
                yield from (with_factor(site, factor) for factor in (piece, 1 / piece))


COMMON: tuple[Slip, ...] = (
    wrong_sign,
    wrong_transpose,
    wrong_bound,
    extra_factor,
    lost_number,
    lost_name,
    wrong_index,
    swapped_parts,
    wrong_order,
    wrong_inverse,
)
USUAL: tuple[Slip, ...] = (
    wrong_number,
    lost_size,
    wrong_power,
    off_by_one,
    wrong_name,
    wrong_operation,
    misplaced_bracket,
)
RARE: tuple[Slip, ...] = (
    extra_term,
    lost_density,
    lost_constant,
    lost_factor,
    lost_term,
    lost_function,
    on_each_term,
    lost_operator,
    lost_piece,
)
REMOVING: tuple[Slip, ...] = (wrong_name, wrong_index, wrong_bound, extra_factor, extra_term)
"""Those that can take a name out of a side."""
