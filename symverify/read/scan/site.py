"""The macros that a page gets from its header, or from the settings and templates of its site.

Settings in JavaScript and Python are searched as text, and never run.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from symverify.core.source import InputError
from symverify.read.scan.files import start_of
from symverify.read.scan.tex.reader import LatexReader
from symverify.read.scan.text import Text

_SETTINGS = ("_quarto.yml", "_quarto.yaml", "_metadata.yml", "_output.yml", "_config.yml", "myst.yml")
_TEMPLATE_FOLDERS = ("_includes", "_layouts", "layouts", "javascripts", "js", "_static")
_TEMPLATE = re.compile(r"(?i)(?!.*\.min\.).*(?:math|katex|macro|head|default).*\.(?:html|js)")
_PREAMBLES = (
    "header-includes",
    "include-in-header",
    "in_header",
    "include-before-body",
    "before_body",
    "preamble",
)
_TABLES = ("math", "macros", "Macros")
_MENTIONS_MACROS = re.compile(rf"{'|'.join(_PREAMBLES)}|[mM]acros|math:\s*[\n{{]")
_STRING = r"""r?(?:"(?>(?:[^"\\\n]|\\.)*)"|'(?>(?:[^'\\\n]|\\.)*)')"""
_TABLE = re.compile(r"""[mM]acros['"]?\]?\s*[:=]\s*\{""")
_ENTRY = re.compile(
    rf"""(?>(?:[\s,]++|(?://|\#)[^\n]*+)*)r?['"]?\\*(?P<name>[A-Za-z]+)['"]?\s*:\s*(?:(?P<plain>{_STRING})"""
    rf"""|[\[(]\s*(?P<body>{_STRING})\s*,\s*(?P<count>\d)(?:\s*,\s*(?P<default>{_STRING}))?[\s,]*[\])])"""
)


def read_site(latex: LatexReader) -> str:
    """Learns the macros of the site round the document, and returns the text of its `conf.py`."""
    scan, sphinx = latex.scan, ""
    for folder in reversed(scan.folders_up(scan.file)):
        assert scan.top is not None
        names, folders = scan.project.listing(folder)
        for name in (
            *(name for name in (*_SETTINGS, "conf.py") if name in names),
            *_templates(latex, folder, folders),
        ):
            path = os.path.normpath(os.path.join(folder, name))
            content = scan.project.glance(path, scan.top)
            sphinx = content if name == "conf.py" else sphinx
            if name in _SETTINGS:
                read_yaml(latex, content, path)
            else:
                read_script(latex, content, path, has_tex=name.endswith(".html"))
    return sphinx


def _templates(latex: LatexReader, folder: str, folders: list[str]) -> Iterator[str]:
    for name in (name for name in _TEMPLATE_FOLDERS if name in folders):
        inner = os.path.join(name, "partials") if name == "layouts" else name
        files = latex.scan.project.listing(os.path.join(folder, inner))[0]
        yield from (os.path.join(inner, file) for file in files if _TEMPLATE.fullmatch(file))


def read_script(latex: LatexReader, content: str, file: str, *, has_tex: bool = False) -> None:
    """MathJax's or KaTeX's table of macros, and with `has_tex` definitions that are written out."""
    for table in _TABLE.finditer(content):
        position = table.end()
        while entry := _ENTRY.match(content, position):
            default = entry["default"] and _unquoted(entry["default"])
            _define(
                latex,
                file,
                entry["name"],
                _unquoted(entry["plain"] or entry["body"]),
                entry["count"],
                default,
            )
            position = entry.end()
    if has_tex and re.search(
        r"(?<!\\)\\(?:(?:re)?newcommand|def|DeclareMathOperator|let|usepackage|input)\b", content
    ):
        latex.read_quietly(latex.scan.paid_for(Text(content, file)))


def _unquoted(string: str) -> str:
    return string[2:-1] if string[0] == "r" else re.sub(r"""\\([\\'"])""", r"\1", string[1:-1])


def _define(
    latex: LatexReader, file: str, name: str, body: str, count: object = None, default: object = None
) -> None:
    count = count or max(re.findall(r"#([1-9])", body), default=0)
    option = f"[{default}]" if isinstance(default, str) else ""
    definition = f"\\newcommand{{\\{name.lstrip(chr(92))}}}[{count}]{option}{{{body}}}"
    latex.read_quietly(latex.scan.paid_for(Text(definition, file)))


def read_yaml(latex: LatexReader, content: str, file: str) -> None:
    if not _MENTIONS_MACROS.search(content):
        return
    import yaml

    try:
        settings = yaml.load(content, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        at = start_of(file)
        latex.scan.report(
            "macros are not taken from these settings: they are not valid YAML", at, severity="note"
        )
        return
    # An alias makes one node appear many times.
    pending: list[tuple[str, object, bool]] = [("", settings, False)]
    seen = set()
    while pending:
        key, value, is_preamble = pending.pop()
        is_preamble |= key in _PREAMBLES
        if isinstance(value, str):
            if is_preamble:
                _preamble(latex, value, file)
        elif id(value) not in seen and isinstance(value, (dict, list)):
            seen.add(id(value))
            entries = list(value.items()) if isinstance(value, dict) else [("", item) for item in value]
            if key in _TABLES:
                entries = [entry for entry in entries if not _is_macro(latex, file, key, *entry)]
            pending += ((str(name), inner, is_preamble) for name, inner in reversed(entries))


def _is_macro(latex: LatexReader, file: str, table: str, name: str, value: object) -> bool:
    """Defines the entry of a table, if it is a macro."""
    parts = [value.get("macro")] if isinstance(value, dict) else value if isinstance(value, list) else [value]
    is_named = re.fullmatch(r"\\[A-Za-z]+" if table == "math" else r"\\?[A-Za-z]+", name)
    if not is_named or not parts or not isinstance(parts[0], str):
        return False
    _define(latex, file, name, *parts[:3])
    return True


def _preamble(latex: LatexReader, value: str, file: str) -> None:
    """Either LaTeX or HTML, or the name of a file that holds it."""
    scan = latex.scan
    if "\\" in value or "<" in value:
        read_script(latex, value, file, has_tex=True)
        return
    with suppress(InputError):
        path = scan.find(value.strip().lstrip("/"), "", scan.folders_up(file))
        read_script(latex, scan.project.content(path), path, has_tex=True)
