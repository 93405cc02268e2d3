"""ShortFastMath: the rules that change rounding, where they shorten the text."""

from glslopt.passes.minify.short_algebra import ShortAlgebra


class ShortFastMath(ShortAlgebra):
    """Apply the rules that change rounding and make the text no longer.

    x * (1.0 / y) - (a + b)   ->   x / y - a - b
    """

    exact = False
