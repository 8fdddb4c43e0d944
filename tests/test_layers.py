"""Imports point only downwards, and the heavy libraries load only when they are needed."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "symverify"
LAYERS = [
    {"version", "core"},
    {"script", "read", "prove", "numeric", "report", "codegen"},
    {"check"},
    set("__init__ __main__ api cli formulas interactive lsp mcp pytest_nodes pytest_plugin testing".split()),
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
STAGES = {
    "read": "scan syntax names prose grammar argument documents",
    "numeric": "values points evaluate calculus probability cases premises search",
    "prove": "form writing lowering analysis,order,probability,methods,combining simplify",
    "check": "decide explain run",
}
"""Within a package, the earliest first. Stages that a comma joins call each other."""
MODULES = sorted(file for file in PACKAGE.rglob("*.py") if "examples" not in file.parts)


def imports_of(text, package):
    """The full name of everything imported, anywhere in the module, but for annotations alone."""
    pending = [ast.parse(text)]
    while pending:
        node = pending.pop()
        if not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
            pending += ast.iter_child_nodes(node)
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*package[: len(package) + 1 - node.level]] if node.level else []
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)


def violations(part, imported):
    for name in imported:
        top, _, rest = name.partition(".")
        if top == "symverify":
            other = rest.partition(".")[0]
            level = LEVEL.get(other, LEVEL["__init__"])
            if other != part and level >= LEVEL[part] and LEVEL[part] < len(LAYERS) - 1:
                yield name
        elif (part == "core" and top not in sys.stdlib_module_names) or (part, top) == ("numeric", "sympy"):
            yield name


def later_stages(path, imported):
    stages = STAGES.get(path[1], "").split()
    level = {name: position for position, stage in enumerate(stages) for name in stage.split(",")}
    for name in imported if len(path) > 2 and path[2] in level else ():
        parts = name.split(".")
        if parts[:2] == list(path[:2]) and level.get(parts[2], -1) > level[path[2]]:
            yield name


def test_every_folder_is_a_stage():
    for package, stages in STAGES.items():
        folders = {file.parent.name for file in (PACKAGE / package).glob("*/__init__.py")}
        assert folders <= set(stages.replace(",", " ").split())


def test_an_import_from_a_later_stage_is_noticed():
    names = ["symverify.read.scan.tokens", "symverify.read.argument.walk"]
    assert list(later_stages(("symverify", "read", "grammar", "parser"), names)) == names[1:]


def test_the_declared_dependencies_are_those_imported():
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    wanted = [*project["dependencies"], *extras["lsp"], *extras["mcp"], *extras["cluster"]]
    declared = {re.match(r"[\w-]+", line)[0] for line in wanted}
    tops = {name.partition(".")[0] for file in MODULES for name in imports_of(file.read_text("utf-8"), ())}
    # Only pytest loads the plugin, and pygls brings the protocol's types.
    tops -= {*sys.stdlib_module_names, "symverify", "pytest", "lsprotocol"}
    providers = packages_distributions()
    assert {providers[top][0].lower() for top in tops} == declared


def test_imports_point_downwards():
    found = {}
    for file in MODULES:
        path = file.relative_to(PACKAGE.parent).with_suffix("").parts
        imported = list(imports_of(file.read_text("utf-8"), path[:-1]))
        if wrong := [*violations(path[1], imported), *later_stages(path, imported)]:
            found[".".join(path)] = wrong
    assert found == {}


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("numeric", "from symverify.prove import prove"),
        ("numeric", "def late():\n    import sympy"),
        ("prove", "from ..numeric import examine"),
        ("core", "import numpy"),
        ("report", "from symverify import check"),
        ("check", "from symverify import check_latex"),
    ],
)
def test_a_wrong_import_is_noticed(part, text):
    assert list(violations(part, imports_of(text, ("symverify", part))))


def loaded_by(code, folder):
    program = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=folder, capture_output=True, text=True, check=True
    )
    return set(run.stderr.split())


def test_importing_the_package_loads_nothing_else(tmp_path):
    ours = {name for name in loaded_by("import symverify", tmp_path) if name.startswith("symverify")}
    assert ours == {"symverify", "symverify.version"}


def test_a_run_from_the_cache_loads_no_judge_and_starts_no_worker(tmp_path):
    (tmp_path / "notes.tex").write_text(r"\[ (a + b)^2 = a^2 + 2ab + b^2 \]")
    code = "from symverify.cli import main\nassert main(['check', 'notes.tex']) == 0"
    assert "multiprocessing" in loaded_by(code, tmp_path)
    heavy = {
        "multiprocessing",
        "symverify.prove",
        "symverify.numeric",
        "sympy",
        "numpy",
        "flint",
        "mpmath",
        "rich",
    }
    assert loaded_by(code, tmp_path) & heavy == set()
