"""Telling the user of a `keep` glob that matches nothing, which is most often a misspelling."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from attrs import evolve

from glslopt.driver.builds import Result
from glslopt.tree import nodes
from glslopt.tree.nodes import Program
from glslopt.tree.source import Diagnostic, Source, Span


def unmatched_globs(globs: Sequence[str], results: Iterable[Result]) -> tuple[str, ...]:
    """Those that match no global name in any stage of a program."""
    if not globs:
        return ()
    stages = [part for result in results for part in getattr(result, "parts", [result])]
    names = {name for stage in stages for name in _global_names(stage.history[0][1])}
    return tuple(glob for glob in globs if not any(fnmatchcase(name, glob) for name in names))


def describe_unmatched(glob: str) -> str:
    return f"nothing is kept for '{glob}', which matches no global name"


def unmatched_warning(glob: str, source: Source) -> Diagnostic:
    return Diagnostic.at(Span(source, 0, 0), describe_unmatched(glob), "warning")


def with_keep_warnings(results: Sequence[Result]) -> Sequence[Result]:
    """For the stages of a program that is no part of a batch. The first gets the warnings."""
    first, *others = results
    if not (globs := unmatched_globs(first.goals.keep, results)):
        return results
    warnings = [unmatched_warning(glob, first.program.source) for glob in globs]
    program = first.program.replace(diagnostics=(*first.diagnostics, *warnings))
    return [evolve(first, program=program), *others]


def _global_names(program: Program) -> Iterator[str]:
    yield from program.reserved
    for statement in nodes.flatten(program.statements):
        is_function = isinstance(statement, nodes.Function)
        if isinstance(statement, (nodes.Function, nodes.InterfaceBlock)):
            yield statement.name
        for node in statement.walk():
            if isinstance(node, nodes.Reference) and node.name.startswith("gl_"):
                yield node.name
            elif is_function:
                continue
            elif isinstance(node, nodes.Verbatim):
                yield from re.findall(r"\w+", node.text)
            elif isinstance(node, nodes.TypeSpec) and node.members:
                yield node.name
            elif isinstance(node, nodes.Variable):
                yield node.name
                if isinstance(statement, nodes.InterfaceBlock):
                    yield f"{statement.name}.{node.name}"
