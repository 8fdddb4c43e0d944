"""Compiling a function again, so that each operator, call and subscript goes through a hook."""

from __future__ import annotations

import ast
import copy
import linecache
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache
from types import CellType, CodeType, FunctionType
from typing import Any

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
    closure = tuple(cells[name] for name in hooked.co_freevars)
    result = FunctionType(hooked, function.__globals__, function.__name__, function.__defaults__, closure)
    result.__kwdefaults__ = function.__kwdefaults__
    return result


@lru_cache(maxsize=256)
def _hooked_code(code: CodeType, file: str, text: str, free: tuple[str, ...]) -> CodeType | None:
    found = [node for node in _functions(text) if _heading(node) == (code.co_name, code.co_firstlineno)]
    if len(found) > 1:
        # Of several lambdas on one line, the innermost that holds the most of the code's instructions.
        most = max(1, *(_instructions_in(node, code) for node in found))
        found = [node for node in found if _instructions_in(node, code) == most]
    if not found:
        return None
    node = copy.deepcopy(found[-1])
    if isinstance(node, ast.FunctionDef):
        # Under its own name, the function would find itself in the scope built here and not in its module.
        node.name, node.decorator_list = "derivation body", []
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    hooked = _Hooking(file, text).visit(node)
    module = ast.parse(f"def scope({', '.join(free)}): pass")
    assert isinstance(module.body[0], ast.FunctionDef)
    module.body[0].body = [hooked if isinstance(hooked, ast.stmt) else ast.Expr(hooked)]
    scope = _inner_code(compile(ast.fix_missing_locations(module), file, "exec", dont_inherit=True))
    return _inner_code(scope).replace(co_name=code.co_name, co_qualname=code.co_qualname)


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
        return self.hook("attribute", node, node.value, node.attr) if isinstance(node.ctx, ast.Load) else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        return (
            self.hook("subscript", node, node.value, node.slice) if isinstance(node.ctx, ast.Load) else node
        )

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern is not an expression, and takes no calls."""
        node.body = [self.visit(statement) for statement in node.body]
        return node
