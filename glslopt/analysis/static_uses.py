"""The mentions that a host or another stage can notice, whether or not they ever run."""

from __future__ import annotations

from attrs import evolve

from glslopt.analysis.constants import fixed_integer, is_constant
from glslopt.language.types import INT, Array, Struct, array_of, array_of_unknown_size, is_unsized
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS, Condition
from glslopt.tree.interface import StaticUse
from glslopt.tree.nodes import Expression, Program
from glslopt.tree.symbols import Storage

_PER_SAMPLE = ("gl_SampleID", "gl_SamplePosition")


def static_uses(program: Program) -> list[StaticUse]:
    """Those that make a fragment shader run for each sample, or give an array its size."""
    found = []
    scopes: list[tuple[nodes.Node, Condition]] = [(program, ALWAYS)]
    pending: list[nodes.Node] = []  # all under `when`
    while pending or scopes:
        if pending:
            node = pending.pop()
        else:
            node, when = scopes.pop()
        if type(node) is nodes.Variant:
            reached = when
            for arm in node.arms:
                scopes.append((arm, reached & arm.condition))
                reached &= ~arm.condition
            continue
        if type(node) is nodes.Reference and node.name in _PER_SAMPLE and node.symbol:
            found.append(StaticUse(("per sample",), 0, when, node))
        elif type(node) is nodes.Index and _is_sized_by_use(node.base):
            array, subject = _first_of(node.base)
            if (index := fixed_integer(node.index)) is not None:
                element = node.replace(base=array, index=nodes.Constant(index, type=INT))
                found.append(StaticUse(subject, index, when, element))
            elif spelling := _of_open_macros(node.index):  # which may be the highest index
                found.append(StaticUse((*subject, spelling), 0, when, node.replace(base=array)))
        if node.child_fields:
            pending += node.children()
    return found


def with_implicit_sizes(program: Program, node: nodes.InterfaceBlock, block: Struct) -> Struct:
    """The block with the sizes that this stage's indices give. Another stage may enlarge them."""
    fields = list(block.fields)
    has_run_time_size = node.symbols[0].storage is Storage.BUFFER
    for at, member in enumerate(fields[: len(fields) - has_run_time_size]):
        if isinstance(member.type, Array) and member.type.size is None:
            key = (node.symbols[0], member.name) if node.instance else (node.symbols[at],)
            uses = [use for use in static_uses(program) if use.subject[: len(key)] == key]
            size = 1 + max([use.index for use in uses], default=0)
            sized = array_of(member.type.element, size, is_open=True)
            if any(use.when != ALWAYS or use.subject != key for use in uses):
                sized = array_of_unknown_size(sized.element)
            fields[at] = evolve(member, type=sized)
    return evolve(block, fields=tuple(fields))


def _of_open_macros(index: Expression) -> tuple[object, ...] | None:
    """A key for a constant index that names nothing which the shader declares."""
    parts = list(index.walk())
    symbols = [part.symbol for part in parts if isinstance(part, nodes.Reference)]
    if not (is_constant(index) and all(symbol and symbol.builtin for symbol in symbols)):
        return None
    return tuple(
        [getattr(part, field, None) for part in parts for field in ("name", "op", "value")]
    )


def _is_sized_by_use(array: Expression) -> bool:
    root = nodes.root_of(array) if is_unsized(array.type) else None
    if root is None or (symbol := root.symbol) is None or symbol.is_local:
        return False
    if root is array and not is_unsized(symbol.type):  # a later declaration or a layout sizes it
        return False
    if symbol.storage is Storage.BUFFER and (symbol.block or root is not array):
        block = array.base.type if isinstance(array, nodes.Member) else symbol.block
        name = getattr(array, "name", None)
        return isinstance(block, Struct) and name != block.fields[-1].name  # sized at run time
    # Nothing tells the size of gl_TexCoord, or of a private array whose length is not asked for.
    return symbol.pinned or (symbol.storage is not Storage.GLOBAL and root.name != "gl_TexCoord")


def _first_of(array: Expression) -> tuple[Expression, tuple[object, ...]]:
    """The same array, read in element 0 of each array around it, and a key that stands for it."""
    if isinstance(array, nodes.Reference):
        return nodes.with_access(array, nodes.Access.READ), (array.symbol,)
    assert isinstance(array, (nodes.Member, nodes.Index))
    base, key = _first_of(array.base)
    if isinstance(array, nodes.Member):
        return array.replace(base=base), (*key, array.name)
    return array.replace(base=base, index=nodes.Constant(0, type=INT)), key
