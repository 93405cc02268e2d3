"""The passes. Each is a small value whose `run` takes a Program and returns one."""

from glslopt.passes.declaration_combiner import DeclarationCombiner
from glslopt.passes.interface_generator import InterfaceGenerator
from glslopt.passes.node_remover import NodeRemover
from glslopt.passes.resolver import VariableResolver
from glslopt.passes.unused_variable_locator import UnusedVariableLocator

__all__ = [
    "DeclarationCombiner",
    "InterfaceGenerator",
    "NodeRemover",
    "UnusedVariableLocator",
    "VariableResolver",
]
