"""A lint. Try it with `glslopt in.frag --plugin float_equality.py`."""

import glslopt


class FloatEquality(glslopt.Visitor):
    """Warn where `==` compares floats, which rounding may make unequal."""

    def enter_binary(self, node):
        if node.op in ("==", "!=") and getattr(node.left.type, "is_floating", False):
            self.warn(node, f"'{node.op}' on floats; compare their distance with a tolerance")
