"""Imports go one way, from the command line down to the language."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Each may import from its own line and from those above it.
LAYERS = """
    version faults writing language
    tree
    frontend analysis
    backends passes minify scheduler
    interpreter
    pipeline stats
    plugins builds options specialization
    verification settings_verification linking stage_macros emitting kept_names
    api
    batch testing
    cli
    __init__ __main__
""".strip().splitlines()
RANKS = {name: rank for rank, line in enumerate(LAYERS) for name in line.split()}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "glslopt":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("glslopt."):
            yield node.module.split(".")[1]


def test_no_module_imports_from_a_higher_layer():
    homes = dict.fromkeys((ROOT / "passes").rglob("*.py"), "passes")
    for path in (ROOT / "glslopt").rglob("*.py"):
        homes[path] = path.relative_to(ROOT / "glslopt").parts[0].removesuffix(".py")
    upward = {
        f"{path.relative_to(ROOT)} imports {name}"
        for path, home in homes.items()
        for name in imports_of(path)
        if RANKS[name] > RANKS[home]
    }
    assert len(homes) > 100 and upward == set()
