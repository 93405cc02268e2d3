"""ShortPropagator: the Propagator, less whatever makes the text longer."""

from __future__ import annotations

from glslopt.analysis.value_numbers import Numbers
from glslopt.language.types import BOOL
from glslopt.passes.minify.base import ShorteningPass
from glslopt.passes.propagator import Propagator
from glslopt.tree.nodes import Expression


class ShortPropagator(ShorteningPass, Propagator):
    """Use a number or a variable that has an expression's value, if it is no longer.

    float d = dot(n, l); x = max(dot(l, n), 0.0);   ->   float d = dot(n, l); x = max(d, 0.0);
    """

    def known(self, node: Expression) -> Expression | None:
        found = super().known(node)
        if found is None or found.type is BOOL:
            return found
        return found if self.ruler.width(found) <= self.ruler.width(node) else None

    def shared(self, node: Expression, numbers: Numbers) -> Expression | None:
        return None
