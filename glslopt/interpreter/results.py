"""Everything that a run lets the host observe."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from attrs import frozen

from glslopt.interpreter.errors import Hazard
from glslopt.tree.source import Diagnostic


@frozen(eq=False)
class Vertices:
    """What a geometry shader emitted. Past a row's count, these and its outputs hold zeros."""

    count: Any  # (rows,)
    stream: Any  # (rows, most vertices)
    starts_strip: Any  # (rows, most vertices)


class Event(NamedTuple):
    """A call whose work is done outside the shader, such as a trace."""

    row: int
    name: str
    arguments: tuple[tuple[Any, ...], ...]  # the scalars of each; a payload stands for its location


@frozen(eq=False)
class Result(Mapping[str, Any]):
    """Maps the name of each output, buffer, counter and image to its final value.

    An output has a first axis of rows, and holds zeros where the row was discarded. A buffer or an
    image has that axis if it was given with one.
    """

    outputs: Mapping[str, Any]
    rows: int
    discarded: Any  # (rows,)
    vertices: Vertices | None
    prints: tuple[tuple[int, str], ...]  # each message with its row, in order of invocation
    # The rest is found only when tracking.
    hazards: Any  # (rows,), the Hazard flags that each row met
    warnings: Mapping[Hazard, Diagnostic]  # where each was first met
    branches: frozenset[tuple[int, int]]  # those of `Interpreter.branches` that some lane took
    events: tuple[Event, ...] = ()  # in order of invocation

    def __getitem__(self, name: str) -> Any:
        if name not in self.outputs:
            raise KeyError(f"{name!r} is not among the results: {', '.join(self.outputs)}")
        return self.outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outputs)

    def __len__(self) -> int:
        return len(self.outputs)
