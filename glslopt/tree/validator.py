"""The invariants of a resolved tree. Tests check them after every pass."""

from __future__ import annotations

from glslopt.language import typing_rules
from glslopt.language.signatures import converts
from glslopt.language.types import (
    BOOL,
    UNKNOWN,
    VOID,
    Array,
    Cooperative,
    Numeric,
    Struct,
    Type,
    numeric,
)
from glslopt.language.values import fit
from glslopt.tree import nodes
from glslopt.tree.nodes import Access, Expression, Node, Program
from glslopt.tree.symbols import FunctionSymbol, Symbol
from glslopt.tree.visitor import SKIP, Skip, Visitor


class InvalidTree(AssertionError):
    """A pass left the tree inconsistent. That is a fault in the pass, not in the shader."""


def validate(program: Program) -> None:
    """Raise InvalidTree unless types agree, names are in scope, and targets are marked."""
    if program.resolved:
        _Validator().run(program)


class _Validator(Visitor):
    def start(self, program: Program) -> None:
        self.dialect = program.dialect
        self.scopes: list[set[object]] = [set()]
        self.visible: set[object] = set()
        self.function: nodes.Function | None = None
        self.breakables: list[Node] = []
        self.targets: dict[Node, Access] = {}

    def check(self, holds: object, node: Node, problem: str) -> None:
        if not holds:
            raise InvalidTree(f"{node!r}: {problem}")

    def declare(self, item: object) -> None:
        if item not in self.visible:
            self.scopes[-1].add(item)
            self.visible.add(item)

    def enter_declaration(self, node: nodes.Statement) -> Skip | None:
        if not node.is_opaque:
            return None
        for part in node.walk():
            if isinstance(part, nodes.Variable):
                self.declare(part.symbol)
            elif isinstance(part, nodes.Reference) and part.symbol and not part.symbol.builtin:
                self.check(part.symbol in self.visible, part, f"{part.symbol} is not in scope")
        return SKIP

    enter_expression_statement = enter_declaration

    def enter_block(self, node: Node) -> None:
        self.scopes.append(set())

    def leave_block(self, node: Node) -> None:
        self.visible -= self.scopes.pop()

    def enter_function(self, node: nodes.Function) -> Skip | None:
        self.check(node.symbol, node, "has no symbol")
        assert node.symbol is not None
        types = tuple(p.variable.symbol and p.variable.symbol.type for p in node.parameters)
        self.check(types == node.symbol.types, node, "parameters differ from its symbol's")
        self.visible.add(node.symbol)
        self.enter_block(node)
        if node.body:
            self.function = node
        return None if node.fully_typed else SKIP

    def leave_function(self, node: nodes.Function) -> None:
        self.leave_block(node)
        if node.body:
            self.function = None

    def enter_loop(self, node: nodes.Loop | nodes.Switch) -> None:
        self.enter_block(node)
        self.breakables.append(node)

    def leave_loop(self, node: nodes.Loop) -> None:
        self.leave_block(self.breakables.pop())
        self.check(node.condition is None or node.condition.type is BOOL, node, "needs a bool")

    enter_switch = enter_loop

    def leave_switch(self, node: nodes.Switch) -> None:
        self.leave_block(self.breakables.pop())

    def enter_break(self, node: Node) -> None:
        self.check(self.breakables, node, "is in no loop or switch")

    def enter_continue(self, node: Node) -> None:
        self.check(
            any(isinstance(each, nodes.Loop) for each in self.breakables), node, "is in no loop"
        )

    def enter_if(self, node: nodes.If) -> None:
        self.check(node.condition.type is BOOL, node, "needs a bool")

    def enter_return(self, node: nodes.Return) -> None:
        assert self.function is not None and self.function.symbol is not None
        given = node.value.type if node.value else VOID
        self.check(_same(given, self.function.symbol.result), node, f"gives {given}")

    def enter_variable(self, node: nodes.Variable) -> Skip | None:
        return SKIP if node.symbol and node.symbol.pinned else None

    def leave_variable(self, node: nodes.Variable) -> None:
        symbol, value = node.symbol, node.initializer
        if symbol:
            self.declare(symbol)
            fits = value is None or symbol.pinned or _same(value.type, symbol.type)
            self.check(fits, node, "has an initializer of another type")

    def leave_type_spec(self, node: nodes.TypeSpec) -> None:
        base = node.type
        while isinstance(base, Array):
            base = base.element
        if node.members:  # a struct inside a struct belongs to the scope around both
            self.declare(base)
        elif isinstance(base, Struct) and not base.name.startswith("gl_"):
            self.check(base in self.visible, node, f"{base} is not in scope")

    def expect_target(self, place: Expression, access: Access) -> None:
        root = nodes.root_of(place)
        self.check(root, place, "is not a place")
        assert root is not None
        self.check(root.access is access, place, f"is not marked {access.name}")
        self.targets[root] = access

    def enter_reference(self, node: nodes.Reference) -> None:
        symbol = node.symbol
        if self.function or symbol:
            self.check(isinstance(symbol, Symbol), node, f"'{node.name}' is not bound")
            assert symbol is not None
            self.check(symbol.builtin or symbol in self.visible, node, f"{symbol} is not in scope")
            self.check(
                _same(node.type, symbol.type) or symbol.builtin, node, f"is not {symbol.type}"
            )
            self.check(node.access is Access.READ or node in self.targets, node, "is no target")

    def enter_assign(self, node: nodes.Assign) -> None:
        self.expect_target(node.target, Access.WRITE if node.op == "=" else Access.READ_WRITE)
        stored: Type | None = node.value.type
        if node.op != "=":
            stored = typing_rules.binary_type(node.op[:-1], node.target.type, node.value.type)
        self.check(stored and _same(stored, node.type), node, f"stores {stored} in {node.type}")
        self.check(_same(node.target.type, node.type), node, "differs in type from its target")

    def enter_increment(self, node: nodes.Increment) -> None:
        self.expect_target(node.target, Access.READ_WRITE)
        self.check(node.type is node.target.type, node, "differs in type from its target")

    def enter_call(self, node: nodes.Call | nodes.SubroutineCall) -> None:
        function = node.function
        self.check(function or not self.function, node, "is not bound")
        if function is None or function.name == "debugPrintfEXT":
            return
        if isinstance(function, FunctionSymbol):
            self.check(function in self.visible, node, f"{function} is not declared")
        self.check(_same(node.type, function.result), node, f"is not {function.result}")
        self.check(
            len(node.arguments) == len(function.formals), node, "has the wrong argument count"
        )
        for formal, argument in zip(function.formals, node.arguments, strict=True):
            if formal.direction == "in":
                self.check(_same(argument.type, formal.type), argument, f"is not {formal.type}")
            else:
                access = Access.WRITE if formal.direction == "out" else Access.READ_WRITE
                self.expect_target(argument, access)

    enter_subroutine_call = enter_call

    def enter_expression(self, node: Expression) -> None:
        if self.function or node.type is not UNKNOWN:
            expected = self.type_of(node)
            self.check(
                expected and _same(expected, node.type), node, f"is {node.type}, not {expected}"
            )

    def type_of(self, node: Expression) -> Type | None:
        match node:
            case nodes.Constant(type=Numeric(size=1) as type_):
                exact = fit(node.value, type_.kind)
                return type_ if exact == node.value and _sort(exact) is _sort(node.value) else None
            case nodes.Unary():
                return typing_rules.unary_type(node.op, node.operand.type)
            case nodes.Binary():
                return typing_rules.binary_type(node.op, node.left.type, node.right.type)
            case nodes.Ternary() if node.condition.type is BOOL:
                return node.then.type if node.then.type == node.otherwise.type else None
            case nodes.Comma():
                return node.right.type
            case nodes.Convert():
                return node.type if converts(node.operand.type, node.type, self.dialect) else None
            case nodes.Swizzle(base=Expression(type=Numeric(columns=1) as whole)):
                in_range = max(node.lanes) < whole.rows
                return numeric(whole.kind, len(node.lanes)) if in_range else None
            case nodes.Member(base=Expression(type=Struct() as struct)):
                member = struct.find(node.name)
                return member.type if member else None
            case nodes.Index(base=Expression(type=Array() as array)):
                return array.element
            case nodes.Index(base=Expression(type=Cooperative() as matrix)):
                return matrix.element
            case nodes.Index(base=Expression(type=Numeric() as whole)) if not whole.is_scalar:
                return whole.column if whole.is_matrix else whole.scalar
            case nodes.Construct(type=Numeric() as type_):
                sizes = [a.type.size if isinstance(a.type, Numeric) else 99 for a in node.arguments]
                whole_matrix = type_.is_matrix and len(sizes) == 1
                fills = sizes == [1] or sum(sizes[:-1]) < type_.size <= sum(sizes)
                return node.spec.type if fills or whole_matrix else None
            case (
                nodes.Construct()
                | nodes.InitializerList()
                | nodes.Length()
                | nodes.Binding()
                | nodes.Text()
            ):
                return node.type if node.type is not UNKNOWN else None
        return None


def _sort(value: object) -> type:
    return float if isinstance(value, float) else type(value)


def _same(first: Type, second: Type) -> bool:
    """Equal, but for array sizes that were not known yet, or are not settled."""
    if isinstance(first, Array) and isinstance(second, Array):
        loose = first.is_open or second.is_open or None in (first.size, second.size)
        return (loose or first.size == second.size) and _same(first.element, second.element)
    return first == second or (isinstance(first, Cooperative) and first.may_equal(second))
