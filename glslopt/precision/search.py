"""The search for as many declarations as can have 16 bits together."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from glslopt.analysis.evaluation_precision import Holder


class Progress:
    """Tells `show` how many declarations are decided, and how many there are."""

    def __init__(self, show: Callable[[int, int], object] | None = None) -> None:
        self._show, self._done, self._total = show, 0, 0

    def expect(self, count: int) -> None:
        self._total += count

    def advance(self, count: int) -> None:
        self._done += count
        if self._show:
            self._show(self._done, self._total)


def safe_subset(
    candidates: Sequence[Holder], is_safe: Callable[[list[Holder]], bool], progress: Progress
) -> list[Holder]:
    """Takes them a group at a time, and halves a group that is not safe beside those taken."""
    taken: list[Holder] = []
    pending = [list(candidates)] if candidates else []
    progress.expect(len(candidates))
    while pending:
        group = pending.pop()
        if is_safe(taken + group):
            taken += group
        elif len(group) > 1:
            pending += [group[len(group) // 2 :], group[: len(group) // 2]]
            continue
        progress.advance(len(group))
    return taken
