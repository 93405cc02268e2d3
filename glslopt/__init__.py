"""A GLSL optimizer that never changes what a shader computes."""

from importlib import import_module
from typing import TYPE_CHECKING

from glslopt.version import __version__

if TYPE_CHECKING:
    from glslopt import passes
    from glslopt.api import analyze_precision, check, link, optimize, parse
    from glslopt.backends.bytecode import to_bytecode
    from glslopt.backends.embedding import embed
    from glslopt.backends.glsl.readable import to_glsl
    from glslopt.backends.name_map import NameMap, NameMapError
    from glslopt.driver.batch.api import Batch, Job, optimize_many
    from glslopt.driver.batch.outcomes import Outcome
    from glslopt.driver.builds import Result
    from glslopt.driver.emitting import to_source_map
    from glslopt.driver.pipeline import Pipeline
    from glslopt.interpreter import Interpreter
    from glslopt.passes.support.function_pass import FunctionPass
    from glslopt.passes.support.rules import RulePass, exact, inexact
    from glslopt.passes.support.templates import TemplateError
    from glslopt.tree import nodes
    from glslopt.tree.nodes import Program
    from glslopt.tree.source import Diagnostic, GlslError
    from glslopt.tree.visitor import REMOVE, SKIP, NodeGatherer, Pass, Transformer, Visitor
else:
    # Each name is imported on first use, so that a command loads only what it needs.
    _MODULES = {"nodes": "tree.nodes", "passes": "passes"}
    _NAMES = {
        "api": "analyze_precision check link optimize parse",
        "backends.bytecode": "to_bytecode",
        "backends.embedding": "embed",
        "backends.glsl.readable": "to_glsl",
        "driver.batch.api": "Batch Job optimize_many",
        "driver.batch.outcomes": "Outcome",
        "driver.builds": "Result",
        "driver.emitting": "to_source_map",
        "interpreter": "Interpreter",
        "backends.name_map": "NameMap NameMapError",
        "passes.support.function_pass": "FunctionPass",
        "passes.support.rules": "RulePass exact inexact",
        "passes.support.templates": "TemplateError",
        "driver.pipeline": "Pipeline",
        "tree.nodes": "Program",
        "tree.source": "Diagnostic GlslError",
        "tree.visitor": "REMOVE SKIP NodeGatherer Pass Transformer Visitor",
    }
    _HOMES = _MODULES | {name: home for home, names in _NAMES.items() for name in names.split()}

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'glslopt' has no attribute {name!r}")
        module = import_module(f"glslopt.{_HOMES[name]}")
        return globals().setdefault(name, module if name in _MODULES else getattr(module, name))

    def __dir__():
        return __all__


__all__ = [
    "REMOVE",
    "SKIP",
    "Batch",
    "Diagnostic",
    "FunctionPass",
    "GlslError",
    "Interpreter",
    "Job",
    "NameMap",
    "NameMapError",
    "NodeGatherer",
    "Outcome",
    "Pass",
    "Pipeline",
    "Program",
    "Result",
    "RulePass",
    "TemplateError",
    "Transformer",
    "Visitor",
    "__version__",
    "analyze_precision",
    "check",
    "embed",
    "exact",
    "inexact",
    "link",
    "nodes",
    "optimize",
    "optimize_many",
    "parse",
    "passes",
    "to_bytecode",
    "to_glsl",
    "to_source_map",
]
