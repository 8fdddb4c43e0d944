"""The commands that read other files: `\\input` and its kin, packages and classes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from symverify.core.source import InputError
from symverify.read.scan.project import without_code
from symverify.read.scan.scanning import NotFoundError, Scan
from symverify.read.scan.tex.conditionals import choose
from symverify.read.scan.tex.expander import Expander, Handler
from symverify.read.scan.tex.lexer import LETTER, Lexer
from symverify.read.scan.tex.macros import Macro, braced, macro
from symverify.read.scan.tex.numbers import set_counter
from symverify.read.scan.tex.standard import commands, tokens_of
from symverify.read.scan.text import Text
from symverify.read.scan.tokens import Token

_FIGURE = re.compile(r"\.(?:pgf|tikz|pdf_tex|pdf_t|pstex_t|eps_tex|bbl)$")
_HAS_CHAPTERS = re.compile(r"book|report|scrreprt|memoir|thesis")
_BY_CHAPTER = r"\@addtoreset{section}{chapter}\@prefix{section}{chapter}\numberwithin{equation}{chapter}"
# The grammar knows what these packages mean better than their code would tell it.
_KNOWN_PACKAGES = frozenset(
    "amsmath amssymb amsthm amsfonts mathtools bm physics cancel xparse etoolbox ifthen hyperref "
    "cleveref natbib cite url comment environ import subfiles xspace algorithm algorithmic "
    "algorithm2e algpseudocode fancyhdr siunitx lineno enumitem xcolor caption subcaption nicefrac "
    "bbm dsfont".split()
)
_COMMAND = re.compile(r"\\[A-Za-z@]+")
_LEAVES_NO_TRACE = commands(
    "begin end relax protect ensuremath ifmmode else fi only uncover visible onslide chapter kern mkern "
    "hskip vskip"
)


class _Package(NamedTuple):
    options: list[str]
    declared: dict[str, list[Token]]


class Inclusion:
    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.folders = [os.path.dirname(scan.file)]
        self.classes: dict[str, list[str]] = {}
        """With their options."""
        self.is_in_preamble = self.is_in_document = self.is_borrowing = False
        self._deferred: list[Token] = []
        self.written: dict[str, tuple[Text, int, int]] = {}
        """What `filecontents` would have written."""
        self.wanted: set[str] | None = None
        """The real paths of the chapters that a root is read for, and that are still to come."""
        self.packages: dict[str, list[str]] = {}
        self._loading = [_Package([], {})]
        self._imports: list[str] = []
        self._only: set[str] | None = None
        scan.tex.expandable |= self._expandable()
        scan.tex.commands |= self._commands()

    def _expandable(self) -> dict[str, Handler]:
        return {
            **dict.fromkeys(commands("input SweaveInput"), self._input),
            "\\jobname": self._jobname,
            **dict.fromkeys(commands("IfFileExists InputIfFileExists"), self._if_file),
            **dict.fromkeys(
                commands("@ifpackageloaded IfPackageLoadedTF"), partial(self._if_loaded, False, False)
            ),
            **dict.fromkeys(
                commands("@ifclassloaded IfClassLoadedTF"), partial(self._if_loaded, True, False)
            ),
            "\\@ifpackagewith": partial(self._if_loaded, False, True),
            "\\@ifclasswith": partial(self._if_loaded, True, True),
        }

    def _commands(self) -> dict[str, Handler]:
        return {
            "\\include": self._include,
            "\\includeonly": self._include_only,
            **dict.fromkeys(commands("subfile subfileinclude"), self._subfile),
            **dict.fromkeys(commands("import inputfrom includefrom"), partial(self._import, False)),
            **dict.fromkeys(commands("subimport subinputfrom subincludefrom"), partial(self._import, True)),
            **dict.fromkeys(
                commands("usepackage RequirePackage RequirePackageWithOptions"), self._use_packages
            ),
            **dict.fromkeys(
                commands("documentclass documentstyle LoadClass LoadClassWithOptions"), self._class
            ),
            "\\@package": self._package,
            "\\DeclareOption": self._declare_option,
            "\\ProcessOptions": self._process_options,
            "\\ExecuteOptions": lambda tex, command: self._run_options(
                tex.named(command).split(","), command
            ),
            "\\AtBeginDocument": self._defer,
        }

    def lexer(self, text: Text, start: int = 0, end: int | None = None) -> Lexer:
        content = without_code(text.content, text.file)
        return Lexer(
            text if content is text.content else text.part(content), self.scan.tex.state.catcodes, start, end
        )

    def _find(self, name: str, suffix: str, at: Token) -> str:
        paths = self.scan.tex.meaning("\\input@path")
        listed = (
            "".join(part.text for part in paths.body if isinstance(part, Token))
            if isinstance(paths, Macro)
            else ""
        )
        more = [os.path.join(self.folders[0], path) for path in re.findall(r"\{([^{}]*)\}", listed)]
        return self.scan.find(
            name, suffix, [*reversed(self._imports), *self.folders, *more, os.path.dirname(at.span.file)]
        )

    def _read(self, name: str, at: Token, folder: str | None = None) -> None:
        """`folder` is searched first for the files that this one includes."""
        scan, tex = self.scan, self.scan.tex
        if written := self.written.get(name) or self.written.get(f"{name}.tex"):
            tex.input.spend(written[2] - written[1] + 1000)
            tex.input.enter(self.lexer(*written), lambda: None)
            return
        self._imports += [] if folder is None else [folder]
        restore = (lambda: None) if folder is None else self._imports.pop
        try:
            path = self._find(name, ".tex", at)
        except InputError as error:
            prints_nothing = tex.is_quiet or self.is_in_preamble or _FIGURE.search(name)
            if tex.in_math:
                tex.faults.append(InputError(error.message, at.span))
            elif not (tex.is_quiet and isinstance(error, NotFoundError)):
                scan.report(error.message, at.span, severity="note" if prints_nothing else "error")
            path = None
        if path is None or self._can_skip(path) or not self.enter(path, at, after=restore):
            restore()

    def enter(
        self, path: str, at: Token, *, quietly: bool = False, after: Callable[[], object] = lambda: None
    ) -> bool:
        """Goes on in another file. `quietly`, it is read as a package is: for its definitions only."""
        tex = self.scan.tex
        is_printed = not (quietly or tex.is_quiet or tex.in_math)
        text = self.scan.open(path, at.span, is_printed=is_printed)
        if text is None:
            return False
        restore = self._quiet() if quietly else lambda: None

        def leave() -> None:
            self.scan.close(path, is_printed=is_printed)
            restore()
            after()

        tex.input.enter(self.lexer(text), leave)
        return True

    def _quiet(self) -> Callable[[], None]:
        """Starts to read a package's code. Whatever of it we get wrong must not outlast the call returned."""
        tex, catcodes = self.scan.tex, self.scan.tex.state.catcodes
        was_quiet, before = tex.is_quiet, dict(catcodes)
        conditions, groups = len(tex.conditions), len(tex.state.groups)
        tex.is_quiet, catcodes["@"] = True, LETTER

        def restore() -> None:
            tex.is_quiet = was_quiet
            tex.state.forget_groups(groups)
            catcodes.clear()
            catcodes.update(before)
            del tex.conditions[conditions:]

        return restore

    def run_deferred(self) -> None:
        """Goes on with the code given to `\\AtBeginDocument`, which defines rather than prints."""
        source, self.is_in_preamble = self.scan.tex.input, False
        if self._deferred:
            source.enter(self.lexer(Text("", "")), self._quiet())
            source.push(self._deferred)
            self._deferred = []

    def _can_skip(self, path: str) -> bool:
        """When a root is read for some of its chapters, another matters only if it may define something."""
        project, top = self.scan.project, self.scan.top
        real = project.files.real(path)
        if self.wanted is None or top is None or self.is_in_preamble or self.scan.tex.in_math:
            return False
        if real in self.wanted or self.scan.is_within(self.wanted):
            return False
        if not self.wanted <= self.scan.included and self._may_assign(project.glance(path, top)):
            return False
        for name in ("chapter", "section", "equation"):
            set_counter(self.scan.tex, name, None)
        return True

    def _may_assign(self, content: str) -> bool:
        tex = self.scan.tex
        pending = set(_COMMAND.findall(content)) | {
            f"\\{name}" for name in re.findall(r"\\begin\{(\w+)", content)
        }
        seen = set(_LEAVES_NO_TRACE)
        while pending:
            seen.add(name := pending.pop())
            meaning = tex.meaning(name)
            if isinstance(meaning, Macro):
                pending |= {part.text for part in meaning.body if isinstance(part, Token)} - seen
            elif meaning not in _LEAVES_NO_TRACE and (meaning in tex.commands or meaning in tex.expandable):
                return True
        return "symverify" in content

    def _input(self, tex: Expander, command: Token) -> None:
        if tex.input.peek() == "{":
            self._read(tex.named(command).strip('"'), command)
            return
        name = ""
        while (
            (token := tex.expanded()) is not None and len(token.text) == 1 and (token.text != " " or not name)
        ):
            name += token.text.strip()
        tex.input.push([token] if token else [])
        self._read(name.strip('"'), command)

    def _include(self, tex: Expander, command: Token) -> None:
        name = tex.named(command)
        if self._only is None or name.removesuffix(".tex") in self._only:
            self._read(name, command)
        else:
            self.scan.report(
                f"{name} is not read: \\includeonly leaves it out", command.span, severity="note"
            )
            set_counter(tex, "chapter", None)
            set_counter(tex, "equation", None)

    def _include_only(self, tex: Expander, command: Token) -> None:
        self._only = {name.strip().removesuffix(".tex") for name in tex.named(command).split(",")}

    def _subfile(self, tex: Expander, command: Token) -> None:
        folder, name = os.path.split(tex.named(command))
        self._read(name, command, os.path.join((self._imports or self.folders[:1])[-1], folder))

    def _import(self, is_relative: bool, tex: Expander, command: Token) -> None:
        tex.input.accept("*")
        folder, name = tex.named(command), tex.named(command)
        base = self._imports[-1] if is_relative and self._imports else self.folders[0]
        self._read(name, command, os.path.join(base, folder))

    def _jobname(self, tex: Expander, command: Token) -> None:
        stem = os.path.splitext(os.path.basename(self.scan.file))[0]
        tex.push([Token(letter, command.span) for letter in stem if letter not in "\\%{}$"], command)

    def _if_file(self, tex: Expander, command: Token) -> None:
        argument = tex.input.argument(command)
        name = tex.string(argument)
        exists: bool | None
        try:
            exists = name in self.written or bool(self._find(name, ".tex", command))
        except InputError:
            # A package may be installed.
            exists = None if name.endswith((".sty", ".cls")) else False
        if exists and tex.name(command) == "\\InputIfFileExists":
            before, _ = tex.input.argument(command), tex.input.argument(command)
            tex.push([*before, command._replace(text="\\@@input"), *braced(argument, command)], command)
        else:
            choose(tex, command, exists)

    def _if_loaded(self, is_class: bool, with_option: bool, tex: Expander, command: Token) -> None:
        given = (self.classes if is_class else self.packages).get(tex.named(command))
        option = tex.named(command) if with_option else None
        choose(tex, command, given is not None and (option is None or option in given))

    def _options(self, tex: Expander, command: Token) -> list[str]:
        if command.text.endswith("WithOptions"):
            return self._loading[-1].options
        return [option.strip() for option in tex.string(tex.input.optional()).split(",")]

    def _use_packages(self, tex: Expander, command: Token) -> None:
        given, names = self._options(tex, command), [name.strip() for name in tex.named(command).split(",")]
        tex.input.optional()
        for name in reversed([name for name in names if name and name not in self.packages]):
            self.packages[name] = given
            letters = [Token(letter, command.span) for letter in name]
            tex.push([command._replace(text="\\@package"), *braced(letters, command)], command)

    def _package(self, tex: Expander, command: Token) -> None:
        name = tex.named(command)
        if name not in _KNOWN_PACKAGES:
            of_classes = [option for given in self.classes.values() for option in given]
            self._load(f"{name}.sty", [*of_classes, *self.packages.get(name, ())], command)

    def _class(self, tex: Expander, command: Token) -> None:
        given, name = self._options(tex, command), tex.named(command)
        tex.input.optional()
        if self.is_in_document or (name == "subfiles" and self.classes):
            # The preamble of a file that can also be compiled alone is left out.
            lexer = tex.input.lexer
            lexer.seek(
                max(lexer.position, lexer.content.find("\\begin{document}", lexer.position, lexer.end))
            )
            return
        self.is_in_preamble = True
        if name == "subfiles":
            self.borrow_preamble(given[0], command)
            return
        self.classes[name] = given
        if "beamer" in name:
            tex.unloaded.clear()
        self._load(f"{name}.cls", given, command)
        if _HAS_CHAPTERS.search(name) and "\\chapter" not in tex.commands:
            tex.commands["\\chapter"] = lambda _, heading: heading
            tex.push([token._replace(span=command.span) for token in tokens_of(_BY_CHAPTER)], command)

    def borrow_preamble(self, root: str, at: Token) -> None:
        """Reads another file as far as its `\\begin{document}`, where the reader calls `return_preamble`."""
        try:
            path = self._find(root, ".tex", at)
        except InputError as error:
            self.scan.report(error.message, at.span, severity="note")
            return
        included = set(self.scan.included)

        def after() -> None:
            self.is_borrowing, self.scan.included = False, included

        self.folders.insert(0, os.path.dirname(path))
        self.is_borrowing = self.enter(path, at, quietly=True, after=after)

    def return_preamble(self) -> None:
        source = self.scan.tex.input
        while self.is_borrowing:
            source.abandon()
            if not source.leave():
                break

    def _load(self, name: str, given: list[str], at: Token) -> None:
        try:
            path = self._find(name, name[-4:], at)
        except InputError:
            return
        self._loading.append(_Package(given, {}))
        if not self.enter(path, at, quietly=True, after=self._loading.pop):
            self._loading.pop()

    def _declare_option(self, tex: Expander, command: Token) -> None:
        name = "*" if tex.input.accept("*") else tex.named(command)
        self._loading[-1].declared[name] = tex.input.argument(command)

    def _process_options(self, tex: Expander, command: Token) -> None:
        given, declared = self._loading[-1]
        self._run_options(
            given if tex.input.accept("*") else [name for name in declared if name in given], command
        )

    def _run_options(self, names: Sequence[str], command: Token) -> None:
        declared = self._loading[-1].declared
        code = [token for name in names for token in declared.get(name.strip(), ())]
        self.scan.tex.call(macro(code), command)

    def _defer(self, tex: Expander, command: Token) -> None:
        code = tex.input.argument(command)
        if self.is_in_preamble:
            self._deferred += code
        else:
            tex.push(code, command)
