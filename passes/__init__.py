"""The passes. Each is a small value whose `run` takes a Program and returns one.

A pass is found by its name: `DeadBranchRemover` is in `dead_branch_remover.py`.
"""

from importlib import import_module
from importlib.util import find_spec

from glslopt.passes.declaration_combiner import DeclarationCombiner
from glslopt.passes.interface_generator import InterfaceGenerator
from glslopt.passes.node_remover import NodeRemover
from glslopt.passes.resolver import VariableResolver
from glslopt.passes.unused_variable_locator import UnusedVariableLocator
from glslopt.tree.visitor import Pass, snake_case

_SHARED_HOMES = {"AlgebraicSimplifier": "algebra", "FastMath": "algebra"}

__all__ = [
    "DeclarationCombiner",
    "InterfaceGenerator",
    "NodeRemover",
    "UnusedVariableLocator",
    "VariableResolver",
]


def __getattr__(name: str) -> type[Pass]:
    home = f"{__name__}.{_SHARED_HOMES.get(name) or snake_case(name)}"
    if not (name[:1].isupper() and name.isalnum() and find_spec(home)):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    found: type[Pass] = globals().setdefault(name, getattr(import_module(home), name))
    return found
