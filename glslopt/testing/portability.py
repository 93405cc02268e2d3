"""Forms that compute the right thing in the interpreter and go wrong on some driver.

A pass may keep one that the input has, and may never make one.
"""

from __future__ import annotations

from collections.abc import Iterator

from glslopt.analysis.constants import is_constant, value_of
from glslopt.analysis.effects import EffectAnalysis
from glslopt.analysis.precision import Precisions
from glslopt.language.builtins.entries import Builtin
from glslopt.language.builtins.functions import builtin_functions
from glslopt.language.precision import at_least
from glslopt.language.signatures import best_overloads
from glslopt.language.types import Opaque
from glslopt.tree import nodes
from glslopt.tree.nodes import Node, Program
from glslopt.tree.source import NO_SPAN, Span
from glslopt.tree.symbols import FunctionSymbol, Symbol

_DEEPEST = 120  # browsers refuse statements that are nested a little deeper
_LARGEST = {"lowp": 2.0, "mediump": 65504.0}


def new_form(before: Program, after: Program) -> str | None:
    """For a shader and its output as read back."""
    for find in _FORMS:
        if (found := next(find(after), None)) and not next(find(before), None):
            return found
    if not before.dialect.vulkan and (lost := _active_blocks(before) - _active_blocks(after)):
        return f"the host can no longer ask for the block '{min(lost)}'"
    return None


def _active_blocks(program: Program) -> set[str]:
    """In OpenGL, a block with a standard layout is active even when nothing reads it."""
    return {
        node.name
        for node in program.statements
        if isinstance(node, nodes.InterfaceBlock) and node.symbols
        if {"std140", "std430"} & node.symbols[0].layout.keys()
    }


def lost_range(before: Program, after: Program) -> str | None:
    """For a tree and what passes made of it, whose operations are matched by their spans."""
    if not after.dialect.es:
        return None
    precisions = Precisions(after.dialect, True, (None, None))
    earlier: dict[Span, list[nodes.Binary]] = {}
    for node in _operations(before):
        earlier.setdefault(node.span, []).append(node)
    for node in _operations(after):
        olds = earlier.get(node.span, [])
        if len(olds) == 1 and (problem := _range_problem(olds[0], node, precisions)):
            return problem
    return None


def _order_dependence(program: Program) -> Iterator[str]:
    """Mesa reads a variable in one operand only after it has run the calls in the next."""
    effects = EffectAnalysis(program)
    for node in program.walk():
        if isinstance(node, nodes.Construct):
            for number, later in enumerate(node.arguments[1:], 1):
                if written := effects.of(later).writes:
                    for earlier in node.arguments[:number]:
                        for symbol in written.intersection(_bare_reads(earlier)):
                            yield f"an argument reads '{symbol.name}', which a later one writes"


def _bare_reads(node: Node) -> Iterator[Symbol]:
    pending = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, nodes.Reference) and part.symbol:
            yield part.symbol
        elif not (isinstance(part, nodes.Call) and isinstance(part.function, FunctionSymbol)):
            pending += part.children()


def _deep_nesting(program: Program) -> Iterator[str]:
    pending: list[tuple[Node, int]] = [(program, 0)]
    while pending:
        node, depth = pending.pop()
        depth += isinstance(node, (nodes.If, nodes.Loop, nodes.Switch))
        if depth > _DEEPEST:
            yield f"statements are nested over {_DEEPEST} deep"
        pending += [(part, depth) for part in node.children() if isinstance(part, nodes.Statement)]


def _unmarked_indices(program: Program) -> Iterator[str]:
    """An index into an array of samplers that differs between invocations has to say so."""
    if "GL_EXT_nonuniform_qualifier" not in program.dialect.extensions:
        return
    for node in program.walk():
        if isinstance(node, nodes.Index) and isinstance(node.type, Opaque):
            if not is_constant(node.index) and not any(map(_is_mark, node.index.walk())):
                yield "an index into an array of samplers has lost nonuniformEXT"


def _is_mark(node: Node) -> bool:
    if isinstance(node, nodes.Reference):
        return node.symbol is not None and "nonuniformEXT" in node.symbol.qualifiers
    return isinstance(node, nodes.Call) and node.name == "nonuniformEXT"


def _ambiguous_calls(program: Program) -> Iterator[str]:
    """Before GLSL 4.00, no rule says whether an int becomes a float or a double."""
    dialect = program.dialect
    for node in program.walk() if dialect.allows("!400 GL_ARB_gpu_shader_fp64") else ():
        if isinstance(node, nodes.Call) and isinstance(node.function, Builtin):
            given = [a.operand if isinstance(a, nodes.Convert) else a for a in node.arguments]
            if given != list(node.arguments):
                types = tuple([argument.type for argument in given])
                overloads = builtin_functions(node.name, dialect)
                if sum([bool(best_overloads([each], types, dialect)) for each in overloads]) > 1:
                    yield f"the arguments of '{node.name}' fit two overloads"


def _overloads_on_samplers(program: Program) -> Iterator[str]:
    """Adreno takes `samplerExternalOES` for `sampler2D` when it tells functions apart."""
    seen: dict[str, object] = {}
    for node in program.statements:
        if isinstance(node, nodes.Function) and node.symbol:
            key = f"{node.name}{node.symbol.types}".replace("ExternalOES", "2D")
            if seen.setdefault(key, node.symbol) is not node.symbol:
                yield f"overloads of '{node.name}' differ only in an external sampler"


_FORMS = (
    _order_dependence,
    _deep_nesting,
    _unmarked_indices,
    _ambiguous_calls,
    _overloads_on_samplers,
)


def _operations(program: Program) -> Iterator[nodes.Binary]:
    for node in program.walk():
        if isinstance(node, nodes.Binary) and node.op in ("*", "/", "<<"):
            if node.span is not NO_SPAN:
                yield node


def _range_problem(old: nodes.Binary, new: nodes.Binary, precisions: Precisions) -> str | None:
    # With nothing on the left to go by, some drivers shift at the precision of the count.
    if old.op == new.op == "<<" and is_constant(old.left) and not precisions.of(old.left):
        was, now = precisions.of(old.right), precisions.of(new.right)
        if now and not at_least(now, was) and not is_constant(new.right):
            return f"the count of a literal's shift went from {was} to {now}"
    # `x * 0.25` and `x / 4.0` are the same only at a precision that holds both constants.
    largest = _LARGEST.get(precision := str(precisions.evaluated_at(new)))
    if {old.op, new.op} == {"*", "/"} and largest and is_constant(new.right):
        size = max(map(abs, value_of(new.right) or (0,)))
        if isinstance(size, float) and size > largest:
            return f"a {precision} '{new.op}' was given the constant {size}"
    return None
