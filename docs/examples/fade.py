"""An instrumenting pass. Try it with `glslopt in.frag --plugin fade.py`."""

import glslopt


class Fade(glslopt.FunctionPass):
    """Scale every colour that is read from a texture by a new uniform."""

    def start(self, program):
        precision = "mediump" if program.dialect.es else ""
        declaration = f"{precision} float fade;"
        if program.dialect.vulkan:  # where a uniform has to be in a block
            declaration = f"layout(set = 3, binding = 0) uniform Fade {{ {declaration} }};"
        else:
            declaration = f"uniform {declaration}"
        self.amount = self.declare(declaration)

    def leave_call(self, node):
        if node.name in ("texture", "texture2D") and node.type.name == "vec4":
            return self.build("texel * amount", texel=node, amount=self.amount)
