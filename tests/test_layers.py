"""Imports go one way, from the command line down to the language."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Each may import from those before it.
LAYERS = """
    version writing flags language tree frontend analysis backends passes interpreter verify
    precision options driver api testing cli __init__ __main__
""".split()


def imports_of(text):
    """The parts of glslopt that a module imports, at its top or in a function."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            paths = [(start + alias.name).split(".") for alias in node.names]
            yield from ([*path, "__init__"][1] for path in paths if path[0] == "glslopt")


@pytest.mark.parametrize(
    "text",
    ["import glslopt.cli.main", "from glslopt import cli", "def f(): from glslopt.cli import main"],
)
def test_every_form_of_import_is_seen(text):
    assert list(imports_of(text)) == ["cli"]


def test_no_module_imports_from_a_higher_layer():
    homes = dict.fromkeys((ROOT / "passes").rglob("*.py"), "passes")
    for path in (ROOT / "glslopt").rglob("*.py"):
        homes[path] = path.relative_to(ROOT / "glslopt").parts[0].removesuffix(".py")
    upward = {
        f"{path.relative_to(ROOT)} imports {name}"
        for path, home in homes.items()
        for name in imports_of(path.read_text(encoding="utf-8"))
        if LAYERS.index(name) > LAYERS.index(home)
    }
    assert len(homes) > 100 and upward == set()


def test_few_modules_stand_loose():
    assert len(list((ROOT / "glslopt").glob("[a-z]*.py"))) <= 5
