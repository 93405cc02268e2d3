"""What WebGL forbids beyond GLSL ES, checked on the resolved tree."""

from __future__ import annotations

from glslopt.analysis.constants import fixed_integer, is_constant, is_open, operands_of, value_of
from glslopt.analysis.loops import counter_in_header
from glslopt.language.builtins.entries import Builtin
from glslopt.language.types import (
    FLOAT,
    INT,
    UNKNOWN,
    VOID,
    Struct,
    Type,
    contains,
    innermost,
    is_array,
    is_opaque,
)
from glslopt.passes.resolver.context import Context, quote
from glslopt.tree import nodes
from glslopt.tree.nodes import Access, Expression, Node
from glslopt.tree.symbols import Storage, Symbol
from glslopt.tree.visitor import SKIP, Skip, Visitor

MAX_STRUCT_NESTING = 4
_TEXEL_OFFSETS = range(-8, 8)  # what every implementation has; some have more
_LOOP_FORM = "'for (int i = CONSTANT; i < CONSTANT; i += CONSTANT)'"


def check(context: Context, statements: tuple[nodes.Statement, ...]) -> None:
    checker = (_WebGL1 if context.dialect.version == 100 else _WebGL2)(context)
    for statement in statements:
        checker.visit(statement)


class _Checker(Visitor):
    """The limits that both versions have."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.depths: dict[Type, int] = {}

    def enter_variant(self, node: nodes.Variant) -> Skip:
        outer = reached = self.context.condition
        for arm in node.arms:
            self.context.condition = reached & arm.condition
            reached &= ~arm.condition
            self.visit(arm)
        self.context.condition = outer
        return SKIP

    def check_name(self, node: Node, name: str) -> None:
        if name.startswith(("webgl_", "_webgl_")):
            prefix = name[: name.index("gl_") + 3]
            self.context.error(
                node, f"WebGL reserves names that start with '{prefix}', like '{name}'"
            )
        elif "__" in name:
            self.context.error(node, f"WebGL reserves names with '__' in them, like '{name}'")

    def enter_variable(self, node: nodes.Variable) -> None:
        self.check_name(node, node.name)

    def enter_function(self, node: nodes.Function) -> None:
        self.check_name(node, node.name)

    def enter_interface_block(self, node: nodes.InterfaceBlock) -> None:
        self.check_name(node, node.name)

    def leave_type_spec(self, node: nodes.TypeSpec) -> None:
        struct = innermost(node.type)
        if node.members and isinstance(struct, Struct):
            self.check_name(node, node.name)
            inner = [self.depths.get(innermost(member.type), 0) for member in struct.fields]
            self.depths[struct] = 1 + max(inner)
            if self.depths[struct] == MAX_STRUCT_NESTING + 1:
                limit = f"WebGL allows {MAX_STRUCT_NESTING}"
                self.context.error(
                    node, f"'{struct}' nests structs {MAX_STRUCT_NESTING + 1} deep; {limit}"
                )


class _WebGL1(_Checker):
    """Appendix A of GLSL ES 1.00: loops that can be unrolled, and indices known once they are."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.indices: list[Symbol | None] = []

    def enter_loop(self, node: nodes.Loop) -> Skip:
        if problem := _loop_problem(node):
            self.context.error(node, problem)
        # A loop that has been reported still lends its index, to spare an error at each use.
        declared = node.init.variables if isinstance(node.init, nodes.Declaration) else ()
        for part in filter(None, (node.init, node.condition, node.step)):
            self.visit(part)
        self.indices += [variable.symbol for variable in declared]
        self.visit(node.body)
        del self.indices[len(self.indices) - len(declared) :]
        return SKIP

    def enter_reference(self, node: nodes.Reference) -> None:
        if node.access is not Access.READ and node.symbol in self.indices:
            self.context.error(
                node, f"in WebGL 1 a loop's body cannot change its index '{node.name}'"
            )

    def enter_index(self, node: nodes.Index) -> None:
        root = nodes.root_of(node)
        symbol = root.symbol if root else None
        if node.type is UNKNOWN:
            return
        if symbol and symbol.name == "gl_FragData":
            self.check_draw_buffer(node.index)
        elif not self.is_known_when_unrolled(node.index):
            is_uniform = symbol is not None and symbol.storage is Storage.UNIFORM
            is_free = is_uniform and self.context.dialect.stage == "vert"
            if not is_free or contains(node.type, is_opaque):
                self.context.error(
                    node.index,
                    f"in WebGL 1 {quote(node.index)} may use only constants and loop indices",
                )

    def check_draw_buffer(self, index: Expression) -> None:
        if self.context.dialect.allows("GL_EXT_draw_buffers"):
            if not self.is_known_when_unrolled(index):
                self.context.error(index, "in WebGL 1 an index of gl_FragData must be constant")
        elif fixed_integer(index) != 0:
            self.context.error(
                index, "an index of gl_FragData other than 0 needs GL_EXT_draw_buffers"
            )

    def is_known_when_unrolled(self, index: Expression) -> bool:
        pending = [index]
        while pending:
            node = pending.pop()
            if isinstance(node, nodes.Reference):
                if node.symbol not in self.indices and not is_constant(node):
                    return False
            elif isinstance(node, nodes.Call):
                if not (isinstance(node.function, Builtin) and node.function.constant):
                    return False
            pending += operands_of(node)
        return True


def _loop_problem(loop: nodes.Loop) -> str | None:
    if loop.form != "for":
        return f"WebGL 1 has no '{loop.form}' loops; write {_LOOP_FORM}"
    header = [part for part in (loop.init, loop.condition, loop.step) if part]
    if any(isinstance(n, Expression) and n.type is UNKNOWN for p in header for n in p.walk()):
        return None  # it has an error already
    counter = counter_in_header(loop)
    if counter is None or counter.index.type not in (INT, FLOAT):
        return f"in WebGL 1 a loop must be like {_LOOP_FORM}"
    for role, part in (("start", counter.start), ("bound", counter.bound), ("step", counter.step)):
        if part and not is_constant(part, commas=True):
            return f"in WebGL 1 a loop's {role} must be constant, but {quote(part)} is not"
    return None


class _WebGL2(_Checker):
    def enter_qualifier(self, node: nodes.Qualifier) -> None:
        for argument in node.arguments:
            if argument.name in ("shared", "packed"):
                self.context.error(argument, f"WebGL has only std140 blocks, not '{argument.name}'")

    def enter_ternary(self, node: nodes.Ternary) -> None:
        self.check_operand(node.then, "?:")

    def enter_comma(self, node: nodes.Comma) -> None:
        self.check_operand(node.left, ",")
        self.check_operand(node.right, ",")

    def check_operand(self, operand: Expression, op: str) -> None:
        is_reported = op == "," and isinstance(operand, nodes.Comma)
        if not is_reported and (operand.type is VOID or contains(operand.type, is_array)):
            self.context.error(
                operand, f"in WebGL '{op}' cannot take {quote(operand)}, which is {operand.type}"
            )

    def enter_call(self, node: nodes.Call) -> None:
        if isinstance(node.function, Builtin) and node.name.endswith("Offset"):
            for formal, argument in zip(node.function.formals, node.arguments, strict=True):
                lanes = value_of(argument) if formal.constant and not is_open(argument) else None
                if any(lane not in _TEXEL_OFFSETS for lane in lanes or ()):
                    message = f"WebGL may refuse the offset {quote(argument)}; -8 to 7 is portable"
                    self.context.report.warn(argument.span, message)
