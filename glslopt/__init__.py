"""A GLSL optimizer that never changes what a shader computes."""

from importlib import import_module
from typing import TYPE_CHECKING

from glslopt.api import check, link, optimize, parse
from glslopt.backends.printer import to_glsl
from glslopt.builds import Result
from glslopt.pipeline import Pipeline
from glslopt.tree import nodes
from glslopt.tree.nodes import Program
from glslopt.tree.source import Diagnostic, GlslError
from glslopt.tree.visitor import REMOVE, SKIP, NodeGatherer, Pass, Transformer, Visitor
from glslopt.version import __version__

# These need NumPy, which is slow to load, so they are imported on first use.
_LAZY = {"Interpreter": "glslopt.interpreter", "to_bytecode": "glslopt.backends.bytecode"}

if TYPE_CHECKING:
    from glslopt.backends.bytecode import to_bytecode
    from glslopt.interpreter import Interpreter
else:

    def __getattr__(name):
        if name not in _LAZY:
            raise AttributeError(f"module 'glslopt' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)


__all__ = [
    "REMOVE",
    "SKIP",
    "Diagnostic",
    "GlslError",
    "Interpreter",
    "NodeGatherer",
    "Pass",
    "Pipeline",
    "Program",
    "Result",
    "Transformer",
    "Visitor",
    "__version__",
    "check",
    "link",
    "nodes",
    "optimize",
    "parse",
    "to_bytecode",
    "to_glsl",
]
