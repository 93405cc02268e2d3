"""ShortPropagator: the Propagator, less whatever makes the text longer."""

from __future__ import annotations

from glslopt.analysis.value_numbers import Numbers
from glslopt.language.types import BOOL
from glslopt.passes.minify.base import ShorteningPass
from glslopt.passes.scalar.propagator import Propagator
from glslopt.passes.scalar.value_reuse import Sighting
from glslopt.tree.nodes import Expression


class ShortPropagator(ShorteningPass, Propagator):
    """Use a number or a variable that has an expression's value, if it is no longer.

    float d = dot(n, l); x = max(dot(l, n), 0.0);   ->   float d = dot(n, l); x = max(d, 0.0);

    With `is_bold` it makes a variable for each repeated value too, which may or may not pay.
    """

    def __init__(self, is_bold: bool = False) -> None:
        self.is_bold = is_bold

    def known(self, node: Expression) -> Expression | None:
        found = super().known(node)
        if found is None or found.type is BOOL:
            return found
        return found if self.size_model.width(found) <= self.size_model.width(node) else None

    def shared(self, node: Expression, numbers: Numbers) -> Expression | None:
        return super().shared(node, numbers) if self.is_bold else None

    def is_near(self, sighting: Sighting, cost: int) -> bool:
        return True

    def is_worth_sharing(self, sighting: Sighting, cost: int) -> bool:
        return True

    def partly_known(self, node: Expression, numbers: Numbers) -> Expression | None:
        return None
