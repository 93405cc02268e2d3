"""Where the generator's decisions come from. Zero is always the simplest answer."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Choices:
    def below(self, count: int) -> int:
        raise NotImplementedError

    def part(self, make: Callable[[], T]) -> T:
        """Marks the choices that `make` takes as a unit, which shrinking may drop or move."""
        return make()

    def chance(self, percent: int) -> bool:
        return self.below(20) >= 20 - percent // 5

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def weighted(self, options: Sequence[tuple[int, T]]) -> T:
        """An option with the weight 0 or False is never chosen."""
        point = self.below(sum([weight for weight, _ in options]))
        for weight, option in options:
            point -= weight
            if point < 0:
                return option
        raise ValueError("nothing to choose from")


class SeededChoices(Choices):
    def __init__(self, seed: int | str) -> None:
        self._random = random.Random(seed)

    def below(self, count: int) -> int:
        return int(self._random.random() * count)
