"""SwizzleSimplifier: swizzles and constructors that move lanes about for nothing."""

from __future__ import annotations

from glslopt.analysis.constants import fixed_integer, operands_of
from glslopt.analysis.lanes import is_lanewise, size, splatted
from glslopt.analysis.precision import has_precision
from glslopt.language.types import Array, Numeric, Struct
from glslopt.passes.support.function_pass import Optimization
from glslopt.tree import building, nodes
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Construct, Expression, Swizzle


class SwizzleSimplifier(Optimization):
    """Simplify swizzles and constructors, and compute only the lanes that they keep.

    (a * b).x   ->   a.x * b.x              vec4(v.x, v.y, vec2(v.z, 1.0))   ->   vec4(v.xyz, 1.0)
    vec3(v4)    ->   v4.xyz                 vec3(s) * vec3(t)                ->   vec3(s * t)
    """

    is_local = True

    def leave_swizzle(self, node: Swizzle) -> Expression:
        if isinstance(node.base, nodes.Reference) and len(node.lanes) < size(node.base):
            return node
        if node.base.type is node.type and len(node.lanes) == 1:
            return node.base
        root = nodes.root_of(node)
        if root and root.access is not nodes.Access.READ and not size(node.base) > 1:
            return node
        new = self.lanes.select(node, range(len(node.lanes)))
        return node if same_shape(new, node) else new

    def leave_index(self, node: nodes.Index) -> Expression:
        base = node.base
        if not size(base) and not isinstance(base, Construct):
            return node
        position = fixed_integer(node.index)
        if position is None:
            return node
        if size(base):
            return self.lanes.select(base, [position])
        assert isinstance(base, Construct)
        is_by_parts = isinstance(base.type, Array) or all(
            a.type is node.type for a in base.arguments
        )
        return self.part(node, base, position) if is_by_parts and len(base.arguments) > 1 else node

    def leave_member(self, node: nodes.Member) -> Expression:
        base = node.base
        if not (isinstance(base, Construct) and isinstance(base.type, Struct)):
            return node
        return self.part(node, base, [member.name for member in base.type.fields].index(node.name))

    def part(self, node: Expression, whole: Construct, position: int) -> Expression:
        return whole.arguments[position] if self.effects.of(whole).droppable else node

    def leave_construct(self, node: Construct) -> Expression:
        type_, parts = node.type, list(node.arguments)
        if not isinstance(type_, Numeric) or building.is_literal(node):
            return node
        if len(parts) == 1 and parts[0].type is type_:
            return parts[0]
        if type_.is_matrix or not all(map(size, parts)):
            return node
        if len(parts) == 1 and (scalar := splatted(parts[0])):
            return building.spread(scalar, type_)
        if (excess := sum(map(size, parts)) - type_.size) > 0:
            parts[-1] = self.lanes.select(parts[-1], range(size(parts[-1]) - excess))
        if len(parts) > 1:
            parts = self.merged([piece for part in parts for piece in self.pieces(part, type_)])
        if tuple(parts) == node.arguments:
            return node
        new = (
            parts[0]
            if len(parts) == 1 and parts[0].type is type_
            else node.replace(arguments=tuple(parts))
        )
        return new if self.precisions.same(node, new) else node

    def pieces(self, part: Expression, whole: Numeric) -> list[Expression]:
        """A constructor within another of the same kind adds nothing."""
        if not isinstance(part, (Construct, nodes.Convert)):
            return [part]
        assert isinstance(part.type, Numeric)
        inner = operands_of(part)
        if (
            part.type.kind == whole.kind
            and all(map(size, inner))
            and sum(map(size, inner)) == size(part)
        ):
            return inner
        return [part]

    def merged(self, parts: list[Expression]) -> list[Expression]:
        if all(size(part) == 1 and same_shape(part, parts[0]) for part in parts):
            return parts[:1] if self.effects.of(parts[0]).droppable else parts
        result = parts[:1]
        for part in parts[1:]:
            last = result[-1]
            if (
                isinstance(last, Swizzle)
                and isinstance(part, Swizzle)
                and same_shape(last.base, part.base)
                and self.effects.of(part).droppable
            ):
                result[-1] = building.swizzle(last.base, last.lanes + part.lanes, last.alphabet)
            else:
                result.append(part)
        return result

    def leave_assign(self, node: nodes.Assign) -> Expression:
        scalar = splatted(node.value) if node.op != "=" and size(node.target) else None
        return node.replace(value=scalar) if scalar else node

    def on_scalars(self, node: nodes.Binary | nodes.Unary | nodes.Call) -> Expression:
        """Work on a scalar before it is spread over a vector, and not after."""
        if size(node) < 2 or not is_lanewise(node):
            return node
        old = operands_of(node)
        new = [splatted(operand) or operand for operand in old]
        if new == old or (isinstance(node, nodes.Call) and not has_precision(old[0].type)):
            return node
        result = self.lanes.redo(node, new)
        if result is None or [size(o) for o in operands_of(result)] == [size(o) for o in old]:
            return node
        assert isinstance(node.type, Numeric)
        return building.spread(result, node.type)

    leave_binary = leave_unary = leave_call = on_scalars
