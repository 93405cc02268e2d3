"""A rule set. Try it with `glslopt in.frag --plugin powers.py`."""

import glslopt


class Powers(glslopt.RulePass):
    """Multiply instead of raising to a small power."""

    rules = (
        glslopt.inexact("pow(x, 2.0)", "x * x"),
        glslopt.inexact("pow(x, 4.0)", "pow(x * x, 2.0)"),
        glslopt.exact("length(p - q)", "distance(p, q)"),
    )
    repeats = True  # the second rule makes work for the first
