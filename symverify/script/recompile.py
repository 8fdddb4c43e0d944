"""Compiling a function again, so that each operator, call and subscript goes through a hook."""

from __future__ import annotations
import __future__

import ast
import contextlib
import copy
import linecache
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

from symverify.script.places import column

Hooks = Mapping[str, Callable[..., Any]]
Place = tuple[str, int, int, int, int]
_Function = ast.FunctionDef | ast.Lambda
_HOOK_NAME = "__symverify_{}__"
_COMPARISONS = {ast.Eq: "=", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
# These look at the frame that calls them.
_DIRECT_CALLS = ("super", "locals", "globals", "vars", "dir", "eval", "exec", "breakpoint")


def recompile(function: FunctionType, hooks: Hooks) -> FunctionType | None:
    """`function` with the same globals and closure, or `None` if its source cannot be found."""
    code = function.__code__
    cells = {_HOOK_NAME.format(name): CellType(hook) for name, hook in hooks.items()}
    if any(name in cells for name in code.co_freevars):
        return function
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    cells.update(zip(code.co_freevars, function.__closure__ or (), strict=True))
    hooked = _hooked_code(code, code.co_filename, text, tuple(cells))
    if hooked is None:
        return None
    closure = tuple(cells[name] for name in hooked.body.co_freevars)
    result = FunctionType(hooked.body, function.__globals__, function.__name__, None, closure)

    def as_written(name: str, value: Any) -> Any:
        """Python has rounded a default such as `1/3`, so its arithmetic is done again."""
        if type(value) is not float or name not in hooked.defaults:
            return value
        names = {_HOOK_NAME.format(name): hook for name, hook in hooks.items()}
        with contextlib.suppress(Exception):
            again = eval(hooked.defaults[name], function.__globals__, names)
            return again if isinstance(again, float) and again == value else value
        return value

    defaults = function.__defaults__ or ()
    positional = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
    result.__defaults__ = tuple(map(as_written, positional, defaults))
    result.__kwdefaults__ = {
        key: as_written(key, old) for key, old in (function.__kwdefaults__ or {}).items()
    }
    return result


class _Hooked(NamedTuple):
    body: CodeType
    defaults: dict[str, CodeType]
    """Those that call nothing, so that they can be evaluated twice."""


@lru_cache(maxsize=256)
def _hooked_code(code: CodeType, file: str, text: str, free: tuple[str, ...]) -> _Hooked | None:
    found = [node for node in _functions(text) if _heading(node) == (code.co_name, code.co_firstlineno)]
    if len(found) > 1:
        # Of several lambdas on one line, the innermost that holds the most of the code's instructions.
        most = max(1, *(_instructions_in(node, code) for node in found))
        found = [node for node in found if _instructions_in(node, code) == most]
    if not found:
        return None
    node, hooking = copy.deepcopy(found[-1]), _Hooking(file, text)
    if isinstance(node, ast.FunctionDef):
        # Under its own name, the function would find itself in the scope built here and not in its module.
        node.name, node.decorator_list = "derivation body", []
    if (
        any(_is_private(name) for part in ast.walk(node) for name in _names_in(part))
        and "." in code.co_qualname
    ):
        return None  # Python renames these within a class, which is not compiled again.
    parameters = node.args
    positional = [*parameters.posonlyargs, *parameters.args][::-1]
    pairs = [
        *zip(positional, parameters.defaults[::-1], strict=False),
        *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True),
    ]
    defaults = {
        parameter.arg: compile(
            ast.fix_missing_locations(ast.Expression(hooking.visit(default))), file, "eval"
        )
        for parameter, default in pairs
        if default and not any(isinstance(part, ast.Call | ast.NamedExpr) for part in ast.walk(default))
    }
    parameters.defaults, parameters.kw_defaults = [], [None] * len(parameters.kwonlyargs)
    hooked = hooking.visit(node)
    module = ast.parse(f"def scope({', '.join(free)}): pass")
    assert isinstance(module.body[0], ast.FunctionDef)
    module.body[0].body = [hooked if isinstance(hooked, ast.stmt) else ast.Expr(hooked)]
    flags = code.co_flags & __future__.annotations.compiler_flag
    scope = _inner_code(compile(ast.fix_missing_locations(module), file, "exec", flags, dont_inherit=True))
    return _Hooked(_inner_code(scope).replace(co_name=code.co_name, co_qualname=code.co_qualname), defaults)


def _names_in(node: ast.AST) -> list[str]:
    return [node.id] if isinstance(node, ast.Name) else [node.attr] if isinstance(node, ast.Attribute) else []


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _is_private(name: str) -> bool:
    return name.startswith("__") and not name.endswith("__")


def _inner_code(code: CodeType) -> CodeType:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)][-1]


@lru_cache(maxsize=8)
def _functions(text: str) -> list[_Function]:
    """Outer ones first."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return [node for node in ast.walk(ast.parse(text)) if isinstance(node, _Function)]
    except SyntaxError:
        return []


def _heading(node: _Function) -> tuple[str, int]:
    if isinstance(node, ast.Lambda):
        return "<lambda>", node.lineno
    return node.name, (node.decorator_list[0] if node.decorator_list else node).lineno


def _instructions_in(node: _Function, code: CodeType) -> int:
    parts = ast.walk(node.body) if isinstance(node, ast.Lambda) else ()
    places = {
        (p.lineno, p.end_lineno, p.col_offset, p.end_col_offset) for p in parts if isinstance(p, ast.expr)
    }
    return sum(place in places for place in code.co_positions())


class _Hooking(ast.NodeTransformer):
    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.lines = text.split("\n")

    def place(self, node: ast.expr | ast.stmt) -> Place:
        last = node.end_lineno or node.lineno
        start = column(self.lines[node.lineno - 1], node.col_offset)
        return self.file, node.lineno, start, last, column(self.lines[last - 1], node.end_col_offset or 0)

    def hook(self, name: str, node: ast.expr | ast.stmt, *arguments: Any) -> ast.Call:
        """A call of the hook, with the place of `node` and then the arguments: trees or constants."""
        arguments = (self.place(node), *arguments)
        values = [a if isinstance(a, ast.expr) else ast.Constant(a) for a in arguments]
        return ast.copy_location(ast.Call(ast.Name(_HOOK_NAME.format(name), ast.Load()), values, []), node)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, float):
            return node
        _, line, start, _, end = self.place(node)
        return self.hook("decimal", node, self.lines[line - 1][start - 1 : end - 1])

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        """An f-string only makes text, and before Python 3.12 its parts have no reliable places."""
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        """An annotation is not mathematics, and Python may keep it as text."""
        kept = {field: getattr(node, field) for field in ("annotation", "returns") if hasattr(node, field)}
        vars(node).update(dict.fromkeys(kept))
        super().generic_visit(node)
        vars(node).update(kept)
        return node

    def plain(self, node: ast.expr) -> ast.expr:
        """Where Python looks at the object itself, it is given the one that SymPy would have made."""
        return self.hook("plain", node, self.visit(node))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        """`a == 1 or a == 2` is Python's `False`, and must not pass for its second half."""
        node.values = [self.hook("decided", value, self.visit(value)) for value in node.values]
        return node

    def visit_Match(self, node: ast.Match) -> ast.AST:
        node.cases = list(map(self.visit, node.cases))
        asks_for_a_class = any(isinstance(p, ast.MatchClass) for c in node.cases for p in ast.walk(c.pattern))
        node.subject = self.plain(node.subject) if asks_for_a_class else self.visit(node.subject)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        is_literal = not any(isinstance(part, ast.Name) for part in ast.walk(node))
        places = (self.place(node.left), self.place(node.right))
        left, right = self.visit(node.left), self.visit(node.right)
        return self.hook("binary", node, type(node.op).__name__, left, right, places, is_literal)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if not isinstance(node.target, ast.Name):
            return self.generic_visit(node)
        old = ast.copy_location(ast.Name(node.target.id, ast.Load()), node.target)
        new = self.hook("augmented", node, type(node.op).__name__, old, self.visit(node.value))
        return ast.copy_location(ast.Assign([node.target], new), node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return self.generic_visit(node)
        return self.hook("unary", node, type(node.op).__name__, self.visit(node.operand))

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        signs = tuple(_COMPARISONS.get(type(sign)) for sign in node.ops)
        if any(isinstance(sign, ast.Is | ast.IsNot) for sign in node.ops) and not _is_none(
            node.comparators[0]
        ):
            node.left, *node.comparators = map(self.plain, (node.left, *node.comparators))
            return node
        if None in signs:
            return self.generic_visit(node)
        return self.hook("compare", node, signs, *map(self.visit, (node.left, *node.comparators)))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        head = self.place(node.func)
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id in _DIRECT_CALLS:
            return node
        call = self.hook("call", node, head, node.func, *node.args)
        call.keywords = node.keywords
        return call

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        is_read = isinstance(node.ctx, ast.Load) and not _is_private(node.attr)
        return self.hook("attribute", node, node.value, node.attr) if is_read else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        return (
            self.hook("subscript", node, node.value, node.slice) if isinstance(node.ctx, ast.Load) else node
        )

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern is not an expression, and takes no calls."""
        node.guard = node.guard and self.visit(node.guard)
        node.body = [self.visit(statement) for statement in node.body]
        return node
