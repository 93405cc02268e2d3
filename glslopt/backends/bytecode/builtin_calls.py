"""Compiles calls of built-in functions."""

from __future__ import annotations

import re
from collections.abc import Callable

from glslopt.analysis.constants import value_of
from glslopt.backends.bytecode import places
from glslopt.backends.bytecode.external_calls import ExternalCallCompiler
from glslopt.backends.bytecode.instructions import (
    IMAGE_ACTIONS,
    MESH_COUNTS,
    SUBGROUP_OPERATION,
    TASK_COUNTS,
)
from glslopt.backends.bytecode.module import Unsupported
from glslopt.language.builtins.entries import Builtin
from glslopt.language.builtins.kernels import KERNELS
from glslopt.language.kinds import KINDS
from glslopt.language.types import (
    VOID,
    Numeric,
    Opaque,
    builtin_type,
    is_pointer,
    lane_count,
    numeric,
)
from glslopt.tree.nodes import Call, Text
from glslopt.tree.symbols import Storage

_WORK_GROUP_SCOPE = 2
_TARGET = "(?:1D|2D|3D|Cube|2DRect|1DArray|2DArray|Buffer)?"


class BuiltinCallCompiler(ExternalCallCompiler):
    counter_memory: int | None

    def builtin_call(self, node: Call, builtin: Builtin) -> None:
        if any(map(is_pointer, (builtin.result, *builtin.types))):
            self._push_all(node)
            self.cast_address(builtin.types[0], builtin.result)
            return
        if builtin.name in KERNELS:
            self._kernel(node, builtin)
            return
        for pattern, compile_ in _SPECIAL if _has_plain_texels(builtin) else ():
            if match := re.fullmatch(pattern, builtin.name):
                compile_(self, node, match)
                return
        self.external_call(node, builtin)

    def _kernel(self, node: Call, builtin: Builtin) -> None:
        out, first = self.out, builtin.formals[0].type
        assert isinstance(first, Numeric)
        targets = self.arguments(builtin.formals, node.arguments)
        out.emit("builtin", builtin.name, len(node.arguments) - len(targets), first.rows)
        types = [formal.type for formal in builtin.formals if formal.direction != "in"]
        self.hand_out(builtin.result, list(zip(types, targets, strict=True)))

    def _push_all(self, node: Call) -> None:
        for argument in node.arguments:
            self.value(argument)

    def _identity(self, node: Call, match: re.Match[str]) -> None:
        """With one sample a pixel, an input is the same at the centroid and at every sample."""
        self.value(node.arguments[0])
        for argument in node.arguments[1:]:
            self.effect(argument)

    def _noise(self, node: Call, match: re.Match[str]) -> None:
        """GLSL 4.40 defines noise as zero, which is what drivers always gave."""
        self.effect(node.arguments[0])
        self.out.constant("float", *[0] * int(match[1]))

    def _ftransform(self, node: Call, match: re.Match[str]) -> None:
        for name, type_, storage in (
            ("gl_ModelViewProjectionMatrix", "mat4", Storage.UNIFORM),
            ("gl_Vertex", "vec4", Storage.IN),
        ):
            places.load(self.out, self.system_place(name, builtin_type(type_), storage, node))
        self.out.emit("product", 4)

    def _derivative(self, node: Call, match: re.Match[str]) -> None:
        out, prefix = self.out, "coarse_" if match[2] == "Coarse" else ""
        self._push_all(node)
        if match[1] != "fwidth":
            out.emit("derivative", prefix + match[1][-1])
            return
        out.emit("dup")
        for axis in "xy":
            out.emit("derivative", prefix + axis)
            out.emit("builtin", "abs", 1, 1)
            out.emit("swap" if axis == "x" else "add")

    def _interpolate_at_offset(self, node: Call, match: re.Match[str]) -> None:
        out, offset = self.out, self.out.allocate(2)
        self._push_all(node)
        out.emit("set", "local", offset)
        for axis, cell in zip("xy", offset, strict=True):
            out.emit("dup")
            out.emit("derivative", axis)
            out.emit("load", "local", (cell,))
            out.emit("mul")
            out.emit("add")

    def _is_helper(self, node: Call, match: re.Match[str]) -> None:
        self.out.emit("is_helper")

    def _subgroup(self, node: Call, match: re.Match[str]) -> None:
        self._push_all(node)
        self.out.emit("subgroup", match[1], len(node.arguments))

    def _vote(self, node: Call, match: re.Match[str]) -> None:
        self._push_all(node)
        self.out.emit("subgroup", match[1].title() + match[2], 1)

    def _barrier(self, node: Call, match: re.Match[str]) -> None:
        self.out.emit("barrier")

    def _primitive(self, node: Call, match: re.Match[str]) -> None:
        self._push_all(node)
        if not node.arguments:
            self.out.constant("int", 0)
        self.out.emit("emit" if match[1] == "Emit" else "end_primitive")

    def _print(self, node: Call, match: re.Match[str]) -> None:
        if not node.arguments or not isinstance(node.arguments[0], Text):
            raise Unsupported.at(node.span, "'debugPrintfEXT' needs a format string")
        for argument in node.arguments[1:]:
            self.value(argument)
        self.out.emit("print", node.arguments[0].text[1:-1], len(node.arguments) - 1)

    def _fence(self, node: Call, match: re.Match[str]) -> None:
        """Memory barriers and interlocks have nothing to order when lanes run in step."""
        if match[0] == "controlBarrier" and value_of(node.arguments[0]) == (_WORK_GROUP_SCOPE,):
            self.out.emit("barrier")

    def _hint(self, node: Call, match: re.Match[str]) -> None:
        self.effect(node.arguments[0])

    def _mesh_counts(self, node: Call, match: re.Match[str]) -> None:
        count, ends = len(node.arguments), match[0] == "EmitMeshTasksEXT"
        self._push_all(node)
        self.out.join(count)
        name, type_ = TASK_COUNTS if ends else MESH_COUNTS, numeric("uint", count)
        places.store(self.out, self.system_place(name, type_, Storage.OUT, node), self.depth)
        if ends:
            self.out.emit("terminate")

    def _report(self, node: Call, match: re.Match[str]) -> None:
        assert isinstance(node.function, Builtin)
        self.report_intersection(node, node.function, match[1])

    def _atomic(self, node: Call, match: re.Match[str]) -> None:
        """Scopes and semantics are left out, as they only order what runs in step here."""
        out, operation = self.out, match[1]
        if operation == "Load":
            self.value(node.arguments[0])
            return
        place = self.target(node.arguments[0])
        if not (isinstance(place.space, int) or place.pointee):
            raise Unsupported.at(node.span, f"'{node.name}' needs a buffer or shared variable")
        data = [self.stash(each) for each in node.arguments[1 : 2 + (operation == "CompSwap")]]
        for at in range(lane_count(place.type)):
            memory = places.push_word(out, place, at)
            for cells in data:
                out.emit("load", "local", cells[at : at + 1])
            out.emit("atomic", memory, operation.replace("Store", "Exchange"), len(data))
        out.join(lane_count(place.type))
        if operation == "Store":
            out.emit("pop")

    def _counter(self, node: Call, match: re.Match[str]) -> None:
        out, operation = self.out, match[1]
        self._push_all(node)
        memory = self.counter_memory
        if memory is None:
            raise Unsupported.at(node.span, f"'{node.name}' needs a declared counter")
        if not operation:
            out.emit("read", memory, (0,), "u")
        elif len(node.arguments) > 1:
            out.emit("atomic", memory, operation, len(node.arguments) - 1)
        else:
            out.constant("uint", 1)
            out.emit("atomic", memory, "Add" if operation == "Increment" else "Subtract", 1)
        if operation == "Decrement":  # alone in giving the new value
            out.constant("uint", 1)
            out.emit("sub")

    def _image(self, node: Call, match: re.Match[str]) -> None:
        is_atomic, action = match[1], match[2]
        if is_atomic:
            action = action.replace("Store", "Exchange")
        data = {"Load": 0, "CompSwap": 2}.get(action, 1)
        arguments = node.arguments[: 2 + _handle(node).multisample + data]
        for argument in arguments:
            self.value(argument)
        self.out.emit("image", action, _handle(node).name, len(arguments) - 1)
        if node.type is VOID:
            self.out.emit("pop")
        elif is_atomic and action == "Load":
            self.out.pick((0,))

    def _texture(self, node: Call, action: str, names: list[str]) -> None:
        """`names` lists the arguments that the function may take, in order."""
        self._push_all(node)
        given = tuple(names[: len(node.arguments) - 1])
        self.out.emit("texture", action, _handle(node).name, given)

    def _lookup(self, node: Call, match: re.Match[str]) -> None:
        handle = _handle(node)
        names = ["position"]
        names += ["reference"] * (handle.shadow and handle.arrayed and handle.dimension == "Cube")
        names += {"Lod": ["level"], "Grad": ["dx", "dy"], "": []}[match[2]]
        names += ["offset"] * bool(match[3])
        self._texture(node, "project" if match[1] else "sample", [*names, "bias"])
        if handle.shadow and lane_count(node.type) == 4:  # the old functions give luminance
            self.out.constant("float", 1)
            self.out.join(2)
            self.out.pick((0, 0, 0, 1))

    def _fetch(self, node: Call, match: re.Match[str]) -> None:
        handle = _handle(node)
        level = (
            [] if handle.dimension == "2DRect" else ["sample" if handle.multisample else "level"]
        )
        self._texture(node, "fetch", ["position", *level, "offset"])

    def _gather(self, node: Call, match: re.Match[str]) -> None:
        offset = [match[1].lower()] if match[1] else []
        reference = ["reference"] * _handle(node).shadow
        self._texture(node, "gather", ["position", *reference, *offset, "channel"])

    def _query(self, node: Call, match: re.Match[str]) -> None:
        action = match[1].lower()
        self._texture(node, action, ["position" if action == "lod" else "level"])


def _has_plain_texels(builtin: Builtin) -> bool:
    """Textures and images hold only scalars of 32 bits."""
    return all(KINDS[each.kind].bits == 32 for each in builtin.types if isinstance(each, Opaque))


def _handle(node: Call) -> Opaque:
    handle = node.arguments[0].type
    assert isinstance(handle, Opaque)
    return handle


_Compiler = BuiltinCallCompiler
_SPECIAL: list[tuple[str, Callable[[_Compiler, Call, re.Match[str]], None]]] = [
    (f"(?:texture|shadow){_TARGET}(Proj)?(Lod|Grad|)(Offset)?(?:ARB|EXT)?", _Compiler._lookup),
    (f"texelFetch{_TARGET}(?:Offset)?", _Compiler._fetch),
    ("textureGather(Offsets?)?", _Compiler._gather),
    (f"texture(?:Query)?(Size|Levels|Samples|Lod|LOD){_TARGET}", _Compiler._query),
    ("(dFdx|dFdy|fwidth)(Fine|Coarse)?", _Compiler._derivative),
    (f"image(Atomic)?({'|'.join(IMAGE_ACTIONS)})", _Compiler._image),
    (r"atomicCounter(\w*?)(?:ARB)?", _Compiler._counter),
    (r"atomic(\w+)", _Compiler._atomic),
    (f"subgroup({SUBGROUP_OPERATION.pattern})", _Compiler._subgroup),
    ("(any|all)Invocations?(|Equal)(?:ARB|EXT)?", _Compiler._vote),
    (r"\w*[mM]emoryBarrier\w*|subgroupBarrier|controlBarrier|\w+Interlock\w+", _Compiler._fence),
    ("assumeEXT", _Compiler._hint),
    ("SetMeshOutputsEXT|EmitMeshTasksEXT", _Compiler._mesh_counts),
    ("reportIntersection(EXT|NV)", _Compiler._report),
    ("barrier", _Compiler._barrier),
    ("(Emit|End)(?:Stream)?(?:Vertex|Primitive)", _Compiler._primitive),
    ("ftransform", _Compiler._ftransform),
    ("interpolateAt(?:Centroid|Sample)|nonuniformEXT", _Compiler._identity),
    ("interpolateAtOffset", _Compiler._interpolate_at_offset),
    ("helperInvocationEXT", _Compiler._is_helper),
    ("noise([1-4])", _Compiler._noise),
    ("debugPrintfEXT", _Compiler._print),
]
