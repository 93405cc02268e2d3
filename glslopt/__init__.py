"""A GLSL optimizer that never changes what a shader computes."""

from glslopt.api import Result, check, optimize, parse
from glslopt.backends.printer import to_glsl
from glslopt.pipeline import Pipeline
from glslopt.tree import nodes
from glslopt.tree.nodes import Program
from glslopt.tree.source import Diagnostic, GlslError
from glslopt.tree.visitor import REMOVE, SKIP, NodeGatherer, Pass, Transformer, Visitor
from glslopt.version import __version__

__all__ = [
    "REMOVE",
    "SKIP",
    "Diagnostic",
    "GlslError",
    "NodeGatherer",
    "Pass",
    "Pipeline",
    "Program",
    "Result",
    "Transformer",
    "Visitor",
    "__version__",
    "check",
    "nodes",
    "optimize",
    "parse",
    "to_glsl",
]
