"""Whether two programs draw the same, whatever passes between their stages. This is testing."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from glslopt.backends.bytecode import Module, Port
from glslopt.language.types import Numeric
from glslopt.passes.link.boundary import producers
from glslopt.passes.link.fixed_numbers import Uniforms
from glslopt.passes.link.locations import match_locations
from glslopt.passes.link.uniform_paths import fixed_leaves, spell
from glslopt.passes.link.varyings import Side, Varying
from glslopt.tree.nodes import Program
from glslopt.tree.symbols import Storage
from glslopt.verify import Effort, Verdict
from glslopt.verify.checker import Comparison, Links, Mismatch
from glslopt.verify.feeding import Feed
from glslopt.verify.interface import Interface
from glslopt.verify.matching import Key
from glslopt.verify.subject import Subject


def compare_programs(
    before: Sequence[Program],
    after: Sequence[Program],
    *,
    keep: Sequence[str] = (),
    uniforms: Uniforms | None = None,
    exact: bool = True,
    effort: Effort | None = None,
) -> Verdict:
    """Each is its typed stages in pipeline order. Only `before` is given the `uniforms`."""
    return comparison_with(before, keep, uniforms, effort).compare_stages(after, exact)


def comparison_with(
    stages: Sequence[Program], keep: Sequence[str], uniforms: Uniforms | None, effort: Effort | None
) -> Comparison:
    return Comparison(stages, effort, links=_ProgramLinks(producers(stages), keep, uniforms or {}))


class _ProgramLinks(Links):
    def __init__(self, producers: Collection[int], keep: Sequence[str], uniforms: Uniforms) -> None:
        self.producers, self.keep, self.uniforms = producers, keep, uniforms

    def connect(self, programs: Sequence[Program], stages: list[Subject], is_first: bool) -> None:
        for at in self.producers:
            sides = Side(programs[at], Storage.OUT), Side(programs[at + 1], Storage.IN)
            match_locations(*sides)
            stages[at + 1].feeds = tuple(_feeds(*sides, stages[at].module, stages[at + 1].module))
        for program, stage in (
            zip(programs, stages, strict=True) if is_first and self.uniforms else ()
        ):
            stage.fixed = self._fixed(program, stage.module)

    def _fixed(self, program: Program, module: Module) -> dict[str, Any]:
        roots = {port.alias or port.name.partition(".")[0] for port in module.inputs}
        return {
            spell(symbol.name, path): list(value)
            for symbol, leaves in fixed_leaves(program, self.uniforms).items()
            for path, value in leaves.items()
            if symbol.name in roots
        }

    def free(self, at: int, program: Program, interface: Interface) -> set[Key]:
        storages = [Storage.OUT] * (at in self.producers) + [Storage.IN] * (
            at - 1 in self.producers
        )
        return {
            (storage is Storage.OUT, leaf.name)
            for storage in storages
            for varying in Side(program, storage, self.keep).varyings
            if not varying.is_bound
            for leaf in interface.leaves
            if leaf.storage == storage.value and _member(varying, leaf.name) is not None
        }

    def hidden(self, before: Subject, after: Subject, free: Collection[Key]) -> set[str]:
        """Those that linking dropped or reshaped, or may have left partly unwritten."""
        same = set(map(str, before.module.outputs)) & set(map(str, after.module.outputs))
        return {
            port.name
            for stage in (before, after)
            for port in stage.module.outputs
            if (True, port.name) in free and (str(port) not in same or _has_parts(port, stage))
        }


def _has_parts(port: Port, stage: Subject) -> bool:
    """Whether it is more than a scalar or a vector for each vertex."""
    assert isinstance(port.type, Numeric)
    depth = port.name.count(".") - bool(port.alias)
    return port.type.is_matrix or depth > 0 or len(port.dimensions) > (stage.module.stage == "tesc")


def _feeds(outputs: Side, inputs: Side, producer: Module, consumer: Module) -> Iterator[Feed]:
    written = _ports_of(outputs, producer)
    for key, (port, varying) in _ports_of(inputs, consumer).items():
        source, location = written.get(key), varying.layout.get("location")
        if source and location not in (None, source[1].layout.get("location")):
            source = None
        if not port.used or producer.stage == "mesh":
            continue
        if source and _vertex_shape(*source, outputs) == _vertex_shape(port, varying, inputs):
            yield Feed(source[0], port, (producer.stage, consumer.stage), varying.qualifiers)
        # What fits in any other way is never changed, so each side is tested on its own.
        elif location is None and not (source and port.dimensions):
            raise Mismatch(f"no output matches the input '{port}'")


def _ports_of(side: Side, module: Module) -> dict[tuple[str, str, str], tuple[Port, Varying]]:
    """By block, name and the members below, which is how two stages agree on them."""
    role = "input" if side.storage is Storage.IN else "output"
    return {
        (*varying.key, member): (port, varying)
        for varying in side.varyings
        for port in module.ports
        if port.role == role and (member := _member(varying, port.name)) is not None
    }


def _member(varying: Varying, name: str) -> str | None:
    """What follows the varying in the name of a port, if that is a part of it."""
    roots = [varying.name]
    if varying.has_instance:
        roots = [f"{owner}.{varying.name}" for owner in (varying.block, varying.symbol.name)]
    return next((name[len(root) :] for root in roots if f"{name}.".startswith(f"{root}.")), None)


def _vertex_shape(port: Port, varying: Varying, side: Side) -> tuple[object, ...]:
    stages = ("tesc", "tese", "geom") if side.storage is Storage.IN else ("tesc",)
    is_arrayed = side.program.dialect.stage in stages and "patch" not in varying.qualifiers
    return port.type, port.shape[is_arrayed:]
