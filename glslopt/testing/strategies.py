"""The generator as a Hypothesis strategy."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

try:
    from hypothesis import strategies
except ImportError as error:
    raise ImportError("shaders() needs Hypothesis: pip install 'glslopt[fuzz]'") from error

from glslopt.testing.generator import STAGES, VERSIONS, Choices, Shader, generate, targets

T = TypeVar("T")


def shaders(
    *, versions: Iterable[str] = VERSIONS, stages: Iterable[str] = STAGES, size: int = 8
) -> strategies.SearchStrategy[Shader]:
    """Well-typed shaders that end and do nothing undefined. `size` bounds `main`'s statements."""
    chosen = targets(versions, stages)

    @strategies.composite
    def shader(draw: strategies.DrawFn) -> Shader:
        return generate(_Drawn(draw), *chosen, size)

    return shader()


class _Drawn(Choices):
    def __init__(self, draw: strategies.DrawFn) -> None:
        self._draw = draw
        self._pending: list[Callable[[], Any]] = []
        self._part = _call(self._pending)

    def below(self, count: int) -> int:
        return self._draw(_integers_below(count))

    def part(self, make: Callable[[], T]) -> T:
        # What is drawn while another strategy is being drawn from becomes one unit for shrinking.
        self._pending.append(make)
        made: T = self._draw(self._part)
        return made


@cache
def _integers_below(count: int) -> strategies.SearchStrategy[int]:
    return strategies.integers(0, count - 1)


@strategies.composite
def _call(draw: strategies.DrawFn, pending: list[Callable[[], Any]]) -> Any:
    """Calls the last function in the list, which draws for itself."""
    draw(strategies.none())
    return pending.pop()()
