"""RetroArch's `#pragma parameter NAME "Label" DEFAULT MIN MAX STEP`: a uniform with a default."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from glslopt.passes.link.uniform_paths import float_uniforms
from glslopt.tree import nodes
from glslopt.tree.nodes import Program
from glslopt.tree.source import GlslError, Span

_START = re.compile(r"#\s*pragma\s+parameter\b")
_REST = re.compile(r'\s+(\w+)\s+"[^"]*"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)')


def parameter_defaults(
    programs: Sequence[Program], keep: Sequence[str]
) -> dict[str, tuple[float, ...]]:
    """The default of each parameter's uniform, less those that are kept. Raises GlslError."""
    defaults: dict[str, float] = {}
    for program in programs:
        for name, value, span in _parameters(program):
            if any(fnmatchcase(name, glob) for glob in keep):
                continue
            if defaults.setdefault(name, value) != value:
                raise GlslError.at(span, f"'{name}' has two defaults, {defaults[name]} and {value}")
    return {
        path: (defaults[name],)
        for program in programs
        for name, path in float_uniforms(program)
        if name in defaults
    }


def _parameters(program: Program) -> Iterator[tuple[str, float, Span]]:
    for line in program.walk():
        if isinstance(line, nodes.Directive) and (start := _START.match(line.text)):
            rest = _REST.match(line.text, start.end())
            if rest is None:
                raise GlslError.at(line.span, 'expected #pragma parameter NAME "Label" DEFAULT')
            yield rest[1], float(rest[2]), line.span
