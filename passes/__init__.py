"""The passes, and the registry that names them. Each is a small value with a `run` method.

A pass is registered by its file: `DeadBranchRemover` is in `control/dead_branch_remover.py`.
"""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from glslopt.passes.declaration_combiner import DeclarationCombiner
from glslopt.passes.interface_generator import InterfaceGenerator
from glslopt.passes.node_remover import NodeRemover
from glslopt.passes.resolver import VariableResolver
from glslopt.passes.unused_variable_locator import UnusedVariableLocator
from glslopt.tree.visitor import Pass, snake_case

__all__ = [
    "DeclarationCombiner",
    "InterfaceGenerator",
    "NodeRemover",
    "UnusedVariableLocator",
    "VariableResolver",
]

_GROUPS = ("scalar", "vector", "control", "functions", "minify", "link", "lint")


@cache
def _homes() -> dict[str, str]:
    """The group of each module, whether or not it holds a pass."""
    root = Path(__file__).parent
    return {path.stem: group for group in _GROUPS for path in sorted((root / group).glob("*.py"))}


def _find(name: str) -> type[Pass] | None:
    stem = snake_case(name)
    if stem not in _homes():
        return None
    found = getattr(import_module(f"{__name__}.{_homes()[stem]}.{stem}"), name, None)
    return found if isinstance(found, type) and issubclass(found, Pass) else None


def registry(*groups: str) -> dict[str, type[Pass]]:
    """The passes of these groups by name, or every pass."""
    stems = [stem for stem, group in _homes().items() if group in (groups or _GROUPS)]
    found = filter(None, [_find(stem.title().replace("_", "")) for stem in stems])
    named = {} if groups else {name: globals()[name] for name in __all__}
    return named | {each.__name__: each for each in found}


def __getattr__(name: str) -> Any:
    if found := _find(name):
        return globals().setdefault(name, found)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
