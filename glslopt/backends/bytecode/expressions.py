"""Compiles expressions. Operands are evaluated left to right."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from glslopt.backends.bytecode import places
from glslopt.backends.bytecode.assembler import Assembler
from glslopt.backends.bytecode.flat import carrier, kinds_of
from glslopt.backends.bytecode.instructions import KIND_NAMES
from glslopt.backends.bytecode.module import Unsupported
from glslopt.backends.bytecode.places import Place
from glslopt.backends.bytecode.references import Pointee, reference_stride
from glslopt.backends.bytecode.storage import Home
from glslopt.language.builtins.entries import Builtin
from glslopt.language.signatures import Formal
from glslopt.language.types import (
    UNKNOWN,
    VOID,
    Cooperative,
    Numeric,
    Opaque,
    Type,
    is_pointer,
    is_stateful,
)
from glslopt.language.values import fit, is_linear_product
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression
from glslopt.tree.source import GlslError
from glslopt.tree.symbols import FunctionSymbol, Symbol

_OPERATORS = (
    {"+": "add", "-": "sub", "*": "mul", "%": "rem", "<<": "shl", ">>": "shr"}
    | {"&": "and", "|": "or", "^": "xor", "^^": "xor"}
    | {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
)
_QUOTED_LENGTH = 40


class ExpressionCompiler:
    """The subclass knows the program: where variables are, and what calls lead to."""

    def __init__(self) -> None:
        self.out = Assembler()
        self.depth = 0  # of branches and loops in the current function
        self.unset_names: dict[int, str] = {}
        self.referenced: dict[str, Symbol] = {}  # the block that each type of reference points to

    def home_of(self, symbol: Symbol, node: Expression) -> Home:
        raise NotImplementedError

    def routine_of(self, function: FunctionSymbol, node: nodes.Node) -> int:
        raise NotImplementedError

    def builtin_call(self, node: nodes.Call, builtin: Builtin) -> None:
        raise NotImplementedError

    def declare(self, declaration: nodes.Declaration) -> None:
        raise NotImplementedError

    def value(self, node: Expression) -> None:
        """Push the expression's value, if its type is not void."""
        compile_ = self._COMPILERS.get(type(node))
        if compile_ is None or node.type is UNKNOWN:
            raise refusal(node)
        if isinstance(node.type, (Numeric, Cooperative)):
            kinds_of(node.type, node.span)  # refuses what the interpreter cannot hold
        outer, self.out.span = self.out.span, node.span
        compile_(self, node)
        self.out.completes(node)
        self.out.span = outer

    def effect(self, node: Expression) -> None:
        """Evaluate an expression and leave nothing."""
        if node.type is not UNKNOWN and isinstance(node, nodes.Assign):
            self._assign(node, keep=False)
        elif node.type is not UNKNOWN and isinstance(node, nodes.Increment):
            self._increment(node, keep=False)
        else:
            self.value(node)
            if node.type is not VOID:
                self.out.emit("pop")

    def place(self, node: Expression) -> Place:
        """Evaluate the indices in a chain of members, swizzles and indices."""
        if node.type is UNKNOWN:
            raise refusal(node)
        if isinstance(node, nodes.Reference) and node.symbol:
            return Place.of(self.home_of(node.symbol, node))
        if isinstance(node, nodes.Member):
            return self.place(node.base).member(node.name)
        if isinstance(node, nodes.Swizzle):
            return self.place(node.base).swizzled(node.lanes)
        if pointer := nodes.pointer_of(node):
            self.value(pointer)
            pointee = Pointee.of(
                self._block_of(pointer.type), lambda s: int(self.home_of(s, node).space)
            )
            return Place("referenced", node.type, is_dynamic=True, pointee=pointee)
        if isinstance(node, nodes.Index):
            return self._element(self.place(node.base), node.index)
        if isinstance(node, nodes.Reference):
            raise refusal(node)
        self.value(node)
        return Place("stack", node.type)

    def _element(self, base: Place, index: Expression) -> Place:
        out = self.out
        type_, count, stride = base.elements()
        if isinstance(index, nodes.Constant) and count and 0 <= index.value < count:
            if base.swizzle is not None:
                return base.swizzled((int(index.value),))
            return base._replace(type=type_, offset=base.offset + int(index.value) * stride)
        if base.swizzle is not None:
            out.constant("int", *[lane * base.step for lane in base.swizzle])
            self.value(index)
            out.emit("index", 1, count)
            out.emit("pick_at", (0,))
        else:
            self.value(index)
            if count is not None:
                out.emit("index", stride, count)
            elif base.pointee:
                self._scale(stride)
            else:
                out.emit("index_tail", base.space)
        if base.pointee:
            out.convert("uint64_t")
        if base.is_dynamic:
            out.emit("add")
        return base._replace(type=type_, swizzle=None, is_dynamic=True)

    def _scale(self, stride: int) -> None:
        """Turn a count of elements into what an address moves by."""
        self.out.convert("uint64_t")
        self.out.constant("uint64_t", stride)
        self.out.emit("mul")

    def _block_of(self, pointer: Type) -> Symbol:
        if pointer.name not in self.referenced:
            raise Unsupported.at(self.out.span, f"the members of '{pointer}' are not declared")
        return self.referenced[pointer.name]

    def _move_reference(self, op: str, left: Type, right: Type) -> None:
        out, stride = (
            self.out,
            reference_stride(self._block_of(left if is_pointer(left) else right)),
        )
        if left is right:
            out.emit("sub")
            out.convert("int64_t")
            out.constant("int64_t", stride)
            out.emit("idiv")
            return
        if is_pointer(right):
            out.emit("swap")
        self._scale(stride)
        out.emit(_OPERATORS[op])

    def cast_address(self, source: Type, wanted: Type) -> None:
        if source.name == "uvec2":
            self.out.emit("builtin", "pack64", 1, 2)
        elif wanted.name == "uvec2":
            self.out.emit("builtin", "unpack32", 1, 1)

    def target(self, node: Expression) -> Place:
        return places.save(self.out, self.place(node))

    def arguments(self, formals: Sequence[Formal], given: Sequence[Expression]) -> list[Place]:
        """Push what goes into a call, and give the places that it copies back to."""
        targets = []
        for formal, argument in zip(formals, given, strict=True):
            if direction_of(formal) == "in":
                self.value(argument)
                continue
            targets.append(self.target(argument))
            if direction_of(formal) == "inout":
                places.load(self.out, targets[-1])
                self.out.completes(argument)
        return targets

    def copy_back(self, type_: Type, target: Place) -> None:
        self.coerce(type_, target.type)
        places.store(self.out, target, self.depth)

    def coerce(self, source: Type, wanted: Type) -> None:
        if isinstance(source, Numeric) and isinstance(wanted, Numeric):
            if source.kind == wanted.kind:
                return
            self.out.convert(wanted.kind)

    def _read(self, node: Expression) -> None:
        places.load(self.out, self.place(node))

    def _constant(self, node: nodes.Constant) -> None:
        self.out.constant(_kind(node), node.value)

    def _zero(self, node: nodes.Text) -> None:
        """`{}`. Any other text has no type."""
        kinds = kinds_of(node.type, node.span)
        self.out.emit("const", kinds, tuple([fit(0, KIND_NAMES[letter]) for letter in kinds]))

    def _unary(self, node: nodes.Unary) -> None:
        self.value(node.operand)
        if node.op == "-":
            self.out.negate(_kind(node))
        elif node.op != "+":
            self.out.emit("not")

    def _binary(self, node: nodes.Binary) -> None:
        self.value(node.left)
        if node.op in ("&&", "||"):
            self._short_circuit(node)
        else:
            self.value(node.right)
            self._operate(node.op, node.left.type, node.right.type)

    def _operate(self, op: str, left: Type, right: Type) -> None:
        if is_pointer(left) or is_pointer(right):
            self._move_reference(op, left, right)
            return
        left, right = carrier(left), carrier(right)
        if isinstance(left, Numeric) and isinstance(right, Numeric):
            if op == "*" and is_linear_product(left, right):
                self.out.emit("product", right.rows)
                return
            if op == "/" and left.is_integer:
                self.out.emit("idiv")
                return
            if op == "/":
                self.out.divide()
                return
        self.out.emit(_OPERATORS[op])

    def _short_circuit(self, node: nodes.Binary) -> None:
        out = self.out
        result = out.allocate(1)
        out.emit("dup")
        out.emit("set", "local", result)
        branch = out.emit("if")
        self._arm(node.right, "store", result)
        out.patch(branch, out.here if node.op == "&&" else branch + 1, out.here)
        out.emit("load", "local", result)
        out.top = result[0]

    def _ternary(self, node: nodes.Ternary) -> None:
        out = self.out
        self.value(node.condition)
        kinds = "" if node.type is VOID else kinds_of(node.type, node.span)
        top, result = out.top, out.allocate(len(kinds))
        if result:
            out.emit("unset", kinds)
            out.emit("set", "local", result)
        branch = out.emit("if")
        self._arm(node.then, "set", result)
        otherwise = out.here
        self._arm(node.otherwise, "store", result)
        out.patch(branch, otherwise, out.here)
        if result:
            out.emit("load", "local", result)
        out.top = top

    def _arm(self, node: Expression, op: str, result: tuple[int, ...]) -> None:
        self.depth += 1
        self.value(node)
        self.depth -= 1
        if result:
            self.out.emit(op, "local", result)

    def _assign(self, node: nodes.Assign, keep: bool = True) -> None:
        target = self.target(node.target)
        self.value(node.value)
        if node.op != "=":
            # As drivers do, read the target after the value, which may have changed it.
            places.load(self.out, target)
            self.out.completes(node.target)  # a parameter is not rounded until it is read
            self.out.emit("swap")
            self._operate(node.op[:-1], node.target.type, node.value.type)
            self.out.completes(node)
        if keep:
            self.out.emit("dup")
            self.out.completes(node.target)  # its value is what the variable holds
        places.store(self.out, target, self.depth)
        self.out.completes(node.target)

    def _increment(self, node: nodes.Increment, keep: bool = True) -> None:
        out = self.out
        target = self.target(node.target)
        places.load(out, target)
        if keep and not node.prefix:
            out.emit("dup")
        out.constant(_kind(node), 1)
        out.emit("add" if node.op == "++" else "sub")
        out.completes(node)
        if keep and node.prefix:
            out.emit("dup")
        places.store(out, target, self.depth)
        out.completes(node.target)

    def _comma(self, node: nodes.Comma) -> None:
        self.effect(node.left)
        self.value(node.right)

    def _call(self, node: nodes.Call) -> None:
        function = node.function
        if function is None:
            raise refusal(node)
        if isinstance(function, Builtin):
            self.builtin_call(node, function)
            return
        targets = self.arguments(function.formals, node.arguments)
        self.out.emit("call", self.routine_of(function, node))
        pairs = zip(function.formals, node.arguments, strict=True)
        outputs = [pair for pair in pairs if direction_of(pair[0]) != "in"]
        for (formal, argument), target in zip(outputs, targets, strict=True):
            self.copy_back(formal.type, target)
            self.out.completes(argument)

    def _convert(self, node: nodes.Convert) -> None:
        self.value(node.operand)
        self.out.convert(_kind(node))

    def _initializer_list(self, node: nodes.InitializerList) -> None:
        for item in node.items:
            self.value(item)
        self.out.join(len(node.items))

    def _construct(self, node: nodes.Construct) -> None:
        out = self.out
        for argument in node.arguments:
            self.value(argument)
        if isinstance(node.type, Cooperative):
            out.convert(node.type.element.kind)
            return
        if carrier(node.type) is not node.type:
            self.cast_address(node.arguments[0].type, node.type)
            return
        if isinstance(node.type, Opaque):
            # A texture's handle, with that of the sampler state in its upper half.
            out.constant("int", 16)
            out.emit("shl")
            out.emit("or")
            return
        out.join(len(node.arguments))
        if isinstance(node.type, Numeric):
            sources = [a.type for a in node.arguments if isinstance(a.type, Numeric)]
            self._reshape(sources, node.type)

    def _reshape(self, sources: list[Numeric], type_: Numeric) -> None:
        out, first = self.out, sources[0]
        components = list(range(type_.size))
        if len(sources) == 1 and type_.is_matrix and not first.is_vector:
            out.constant(first.kind, 0, 1)
            out.join(2)
            zero, diagonal = first.size, first.size + 1 if first.is_matrix else 0
            components = [
                column * first.rows + row
                if column < first.columns and row < first.rows
                else (diagonal if row == column else zero)
                for column in range(type_.columns)
                for row in range(type_.rows)
            ]
            out.pick(components)
        elif len(sources) == 1 and first.is_scalar and not type_.is_scalar:
            self.coerce(first, type_)
            out.pick([0] * type_.size)
            return
        elif sum([source.size for source in sources]) != type_.size:
            out.pick(components)
        if any(source.kind != type_.kind for source in sources):
            out.convert(type_.kind)

    def _length(self, node: nodes.Length) -> None:
        base = self.place(node.base)
        for _ in range(base.is_dynamic + (base.space == "stack")):
            self.out.emit("pop")
        count = base.elements()[1]
        if count is None and base.pointee:
            raise Unsupported.at(node.span, "an array behind a reference has no length")
        if count is None:
            self.out.emit("length", base.space)
        else:
            self.out.constant("int", count)

    def _binding(self, node: nodes.Binding) -> None:
        self.declare(node.declaration)
        symbol = node.declaration.variables[0].symbol
        assert symbol is not None
        places.load(self.out, Place.of(self.home_of(symbol, node)))

    _COMPILERS: ClassVar[dict[type[Expression], Callable[[Any, Any], None]]] = {
        nodes.Constant: _constant,
        nodes.Text: _zero,
        nodes.Reference: _read,
        nodes.Member: _read,
        nodes.Swizzle: _read,
        nodes.Index: _read,
        nodes.Unary: _unary,
        nodes.Binary: _binary,
        nodes.Ternary: _ternary,
        nodes.Assign: _assign,
        nodes.Increment: _increment,
        nodes.Comma: _comma,
        nodes.Call: _call,
        nodes.Convert: _convert,
        nodes.InitializerList: _initializer_list,
        nodes.Construct: _construct,
        nodes.Length: _length,
        nodes.Binding: _binding,
    }


def direction_of(formal: Formal) -> str:
    """A ray query or a hit object is passed as itself, so its changes come back."""
    return "inout" if is_stateful(formal.type) else formal.direction


def refusal(node: Expression) -> GlslError:
    """Name the innermost part of an expression that cannot run."""
    while parts := [c for c in node.children() if isinstance(c, Expression) and c.type is UNKNOWN]:
        node = parts[0]
    if isinstance(node, nodes.SubroutineCall):
        return Unsupported.at(node.span, "the interpreter cannot call a subroutine")
    name = node.name if isinstance(node, (nodes.Call, nodes.Reference)) else node.span.text
    return Unsupported.at(node.span, f"the interpreter does not know '{name[:_QUOTED_LENGTH]}'")


def _kind(node: Expression) -> str:
    type_ = carrier(node.type)
    assert isinstance(type_, Numeric)
    return type_.kind
