"""Which undeclared names in plain type are vectors or matrices, going by what is done to them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache

from symverify.core import expr as x
from symverify.core.expr import SCALAR, Expr
from symverify.core.fitting import likely_shape
from symverify.core.traverse import contains, rational_value, walk
from symverify.read.grammar.state import own_sizes
from symverify.read.grammar.trees import holds, is_counter, name_of, nodes_within
from symverify.read.names import letters
from symverify.read.names.glossary import Rank
from symverify.read.names.name import Font, Name

_ONLY_OF_MATRICES = (x.Trace, x.Determinant, x.Has, x.Eigenvalue, x.SingularValue, x.Vec)
_OF_MATRICES = (x.Transpose, x.Norm, x.Diag, *_ONLY_OF_MATRICES)
_SHAPED = (x.Symbol, x.Random, x.Apply)
_LEAVES = frozenset({x.Symbol, x.Apply, x.Number, x.Constant, x.Neg})
_ROUNDS = 12


class Inference:
    """The trees have their definitions written out, and every name of `loose` as a scalar."""

    def __init__(self, trees: Iterable[Expr], loose: Iterable[str]) -> None:
        self.trees = tuple(trees)
        self.loose = frozenset(loose)
        self.ranks: dict[str, Rank] = {}
        self.certain: set[str] = set()
        """Those that are transposed, traced or the like on their own."""
        self.scalars = {Name.of(name).kin for node in _compounds(self.trees) for name in _scalars_in(node)}

    def run(self, known: Mapping[str, Rank], capitals: bool) -> dict[str, Rank]:
        """`known` ranks come from the formulas around. With `capitals`, those side by side are matrices."""
        for node in _compounds(self.trees):
            if isinstance(node, _OF_MATRICES) and (name := name_of(node.children[0])) in self.loose:
                self.scalars.discard(Name.of(name).kin)
                self.certain.add(Name.of(name).kin)
        kins = {Name.of(name).kin for name in self.loose} - self.scalars
        self.ranks = {kin: rank for kin, rank in known.items() if kin in kins}
        columns = (Name.of(name).kin for node in _compounds(self.trees) for name in _columns_in(node))
        self.ranks |= {kin: "vector" for kin in columns if kin in kins}
        rules = sorted(
            (*RULES, capitals_multiply) if capitals else RULES, key=lambda rule: rule is sums_agree
        )
        for _ in range(_ROUNDS):
            before = len(self.ranks)
            if before == len(kins):
                break
            nodes = _compounds(map(self._shaped, self.trees))
            for rule in rules:
                for node in nodes:
                    rule(self, node)
                if len(self.ranks) > before:
                    break
            else:
                break
        return self.ranks

    def _shaped(self, tree: Expr) -> Expr:
        """With the ranks so far. The same side mostly comes to the same ranks in each step that has it."""
        if isinstance(tree, (x.Relation, x.And)):
            return tree.map(self._shaped)
        ranks = {
            name: rank
            for name in _scalar_names(tree) & self.loose
            if (rank := self.ranks.get(Name.of(name).kin))
        }
        if not ranks:
            return tree
        earlier: dict[object, Expr] = tree.__dict__.setdefault("_shaped", {})
        key = frozenset(ranks.items())
        if key not in earlier:
            earlier[key] = _with_ranks(tree, ranks)
        return earlier[key]

    def candidates(self, node: Expr) -> list[str]:
        """The names of which one, were it no scalar, would make `node` none."""
        match node:
            case x.Symbol() | x.Random() | x.Apply():
                is_open = node.name in self.loose and node.shape == SCALAR and not is_counter(node)
                return [node.name] if is_open and Name.of(node.name).kin not in self.scalars else []
            case x.Mul() | x.Add():
                return [name for part in node.children for name in self.candidates(part)]
            case x.Neg() | x.Div() | x.Sum() | x.Expectation() | x.Mean() | x.Transpose() | x.Integral():
                return self.candidates(node.children[0])
            case x.Power() if rational_value(node.exponent) in (-1, 2, 3):
                return [name for name in self.candidates(node.base) if Name.of(name).is_capital]
            case x.Derivative():
                return self.candidates(node.body) + self.candidates(node.variable)
            case x.Prime():
                return self.candidates(node.call.children[-1]) if isinstance(node.call, x.Apply) else []
            case x.Call() if node.function not in ("abs", "log", "exp", "gamma"):
                return self.candidates(node.arguments[-1])
        return []

    def promote(self, node: Expr, matrix: bool = False, gently: bool = False) -> None:
        """Make `node` no scalar. With `gently`, only through a letter that is seldom one."""
        if isinstance(node, x.Add):
            for term in node.terms:
                self.promote(term, matrix, gently)
            return
        names = self.candidates(node)
        if any(Name.of(name).kin in self.ranks for name in names):
            return
        likely = [name for name in names if Name.of(name).letter not in letters.SCALARS]
        names = likely or ([] if gently else names)
        if matrix:
            names = [name for name in names if Name.of(name).is_capital] or names
        for name in names[-1:]:
            self.ranks[Name.of(name).kin] = "matrix" if matrix or Name.of(name).is_capital else "vector"


def _compounds(trees: Iterable[Expr]) -> list[Expr]:
    """The nodes that a rule may have something to say about, children first."""
    return [node for tree in trees for node in nodes_within(tree) if type(node) not in _LEAVES]


def _scalar_names(tree: Expr) -> frozenset[str]:
    known: frozenset[str] | None = tree.__dict__.get("_scalar_names")
    if known is None:
        nodes = (node for node in nodes_within(tree) if isinstance(node, _SHAPED))
        known = tree.__dict__["_scalar_names"] = frozenset(
            node.name for node in nodes if node.shape == SCALAR
        )
    return known


def _with_ranks(node: Expr, ranks: Mapping[str, Rank]) -> Expr:
    if node.children:
        node = node.map(lambda child: _with_ranks(child, ranks))
    if isinstance(node, _SHAPED) and node.name in ranks and node.shape == SCALAR:
        shape = own_sizes(node.name)
        return node.replace(shape=shape if ranks[node.name] == "matrix" else x.vector(shape.rows))
    return node


@lru_cache(maxsize=512)
def inferred(
    trees: tuple[Expr, ...], loose: frozenset[str], known: tuple[tuple[str, Rank], ...], capitals: bool
) -> tuple[Mapping[str, Rank], frozenset[str]]:
    """The ranks, and the names whose rank is beyond doubt."""
    inference = Inference(trees, loose)
    return inference.run(dict(known), capitals), frozenset(inference.certain)


def has_evidence(tree: Expr) -> bool:
    """Whether anything in it is, or is taken of, a vector or matrix."""
    known: bool | None = tree.__dict__.get("_evidence")
    if known is None:
        is_joined = isinstance(tree, (x.Relation, x.And))
        known = tree.__dict__["_evidence"] = (
            any(map(has_evidence, tree.children))
            if is_joined
            else holds([tree], *_OF_MATRICES, x.Identity, x.Blocks, x.Stack, x.Entry, x.Kronecker)
            or any(getattr(node, "shape", SCALAR) != SCALAR for node in nodes_within(tree))
        )
    return known


def _scalars_in(node: Expr) -> list[str]:
    """The names that stand where only a number can."""
    match node:
        case x.Div():
            return _plain_names(node.denominator)
        case x.Root():
            return _plain_names(node.radicand)
        case x.Power():
            is_number = (
                not Name.of(name_of(node.base) or "A").is_capital or rational_value(node.exponent) is None
            )
            return _plain_names(node.exponent) + (_plain_names(node.base) if is_number else [])
        case x.Call(function="log" | "exp" | "sin" | "cos" | "gamma" | "factorial", arguments=(argument,)):
            return _plain_names(argument) if not argument.children or name_of(argument) else []
        case x.Call(function="sinh" | "cosh" | "tan", arguments=(argument,)):
            return _plain_names(argument)
    return []


def _columns_in(node: Expr) -> list[str]:
    """`RᵀR + ε` shows that `R` is a vector, even if it is a capital."""
    if not isinstance(node, x.Add):
        return []
    lone = (term for term in node.terms if isinstance(term, x.Symbol) and term.shape == SCALAR)
    if not any(Name.of(term.name).letter in letters.OFFSETS for term in lone):
        return []
    ends = (term.factors[-2:] for term in node.terms if isinstance(term, x.Mul))
    return [name_of(last) for *first, last in ends if first == [x.Transpose(last)]]


def _plain_names(node: Expr) -> list[str]:
    if name_of(node):
        return [name_of(node)]
    if not isinstance(node, (x.Add, x.Mul, x.Neg)) or contains(node, _OF_MATRICES):
        return []
    return [name for part in node.children for name in _plain_names(part)]


def operands_are_matrices(inference: Inference, node: Expr) -> None:
    """Nobody transposes a number, or takes its trace."""
    if isinstance(node, x.Entry) and likely_shape(node.matrix) == SCALAR:
        inference.promote(node.matrix, node.column != x.ONE)
    if isinstance(node, x.Kronecker):
        for part in node.children:
            inference.promote(part)
    if isinstance(node, _OF_MATRICES) and likely_shape(node.children[0]) == SCALAR:
        is_matrix = isinstance(node, _ONLY_OF_MATRICES) or getattr(node, "order", "") in ("F", "op")
        if not contains(node.children[0], x.Transpose):
            inference.promote(node.children[0], is_matrix)


def rows_meet_columns(inference: Inference, node: Expr) -> None:
    """What follows `wᵀ` or a matrix at the end of a product is a vector."""
    if not isinstance(node, x.Mul):
        return
    shapes = [likely_shape(factor) for factor in node.factors]
    marks = [position for position, shape in enumerate(shapes) if shape != SCALAR]
    for position, following in zip(marks, [*marks[1:], len(shapes)], strict=False):
        is_open = following == len(shapes) or shapes[following].rows == x.ONE
        if shapes[position].columns != x.ONE and is_open and following > position + 1:
            between = node.factors[position + 1 : following]
            has_row = any(shape.rows == x.ONE and shape != SCALAR for shape in shapes[: position + 1])
            inference.promote(between[0] if len(between) == 1 else x.Mul(between), gently=not has_row)


def sums_agree(inference: Inference, node: Expr) -> None:
    """The terms of a sum, the sides of a relation and the point and mean of a normal have one shape."""
    if isinstance(node, x.NormalDensity) and any(likely_shape(part) != SCALAR for part in node.children):
        for part in node.children:
            if likely_shape(part) == SCALAR:
                inference.promote(part, part is node.covariance)
    if isinstance(node, x.Random) and node.law == "Normal" and node.shape != SCALAR:
        for part in node.parameters:
            if likely_shape(part) == SCALAR:
                inference.promote(part, part is node.parameters[1])
    if not isinstance(node, (x.Add, x.Relation)):
        return
    shapes = [likely_shape(part) for part in node.children if not isinstance(part, x.Filled)]
    wanted = [shape for shape in shapes if shape != SCALAR]
    is_matrix = bool(wanted) and all(x.ONE not in shape for shape in wanted)
    for part in node.children if wanted else ():
        if likely_shape(part) == SCALAR:
            inference.promote(
                part, is_matrix and any(Name.of(one).is_capital for one in inference.candidates(part))
            )
        elif isinstance(part, x.Mul) and likely_shape(part).rows == x.ONE and x.ONE not in wanted[0]:
            inference.promote(x.Mul(part.factors[:-1]), gently=True)


def capitals_multiply(inference: Inference, node: Expr) -> None:
    """A capital is a matrix if it is inverted, or stands beside another capital or a vector."""
    if isinstance(node, x.Power) and rational_value(node.exponent) == -1:
        factors, least = [node.base], 1
    elif isinstance(node, x.Mul):
        factors, least = list(node.factors), 2
    else:
        return
    capitals = [
        [
            name
            for name in inference.candidates(factor)
            if Name.of(name).is_capital and not _is_usual_number(name)
        ]
        for factor in factors
    ]
    count = sum(bool(names) or likely_shape(f) != SCALAR for names, f in zip(capitals, factors, strict=True))
    for name in (name for names in capitals for name in names) if count >= least else ():
        inference.ranks[Name.of(name).kin] = "matrix"


def _is_usual_number(name: str) -> bool:
    parts = Name.of(name)
    return parts.letter == "N" or bool(parts.arguments) or parts.font is Font.CALLIGRAPHIC


RULES: tuple[Callable[[Inference, Expr], None], ...] = (operands_are_matrices, rows_meet_columns, sums_agree)


def mere_labels(trees: Iterable[Expr], names: Collection[str]) -> dict[str, Rank]:
    """Bold names that are only ever arguments of densities and unknown functions need no shape."""
    trees = list(trees)
    if not holds(trees, x.Density):
        return {}
    computed = {
        Name.of(name_of(child)).kin
        for tree in trees
        for node in walk(x.Neg(tree))
        if not isinstance(node, (x.Outcome, x.Density, x.Apply))
        for child in node.children
        if not (isinstance(node, x.Total) and child is node.variable)
    }
    labels = {name_of(node) for tree in trees for node in walk(tree) if isinstance(node, x.Symbol)}
    return {
        Name.of(name).kin: "scalar"
        for name in labels
        if name not in names and Name.of(name).is_bold and Name.of(name).kin not in computed
    }
