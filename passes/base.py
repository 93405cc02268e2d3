"""What the optimizing passes share: which code they get, and the guards on what they make."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import ClassVar, TypeVar

from glslopt.analysis import constants
from glslopt.analysis.effects import Effects
from glslopt.analysis.lanes import Lanes
from glslopt.analysis.protection import outside_expressions
from glslopt.language.types import VOID, Array, Numeric, innermost
from glslopt.passes.support.context import Context
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Expression, Function, Node, Program, Statement
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import SKIP, Remove, Transformer

Statements = tuple[Statement, ...]
Holder = TypeVar("Holder", nodes.Block, nodes.Arm)


class FunctionPass(Transformer):
    """A Transformer for function bodies.

    It is never shown protected code, skips what it has already seen unchanged, and each operand
    that its hooks replace goes through `with_operands`.
    """

    repeats = True
    exact: ClassVar[bool] = True  # False for a pass that may change rounding
    # What it does to a statement depends on nothing around it, so it need see each only once.
    is_local: ClassVar[bool] = False
    sees_expressions: ClassVar[bool] = True

    def run(self, program: Program, context: Context | None = None) -> Program:
        with deep_recursion():
            self.prepare(program, context or Context())
            self.start(program)
            statements = self.rewrite_globals(program.statements)
        if statements is program.statements:
            return program
        return program.replace(statements=statements, unused=frozenset())

    def prepare(self, program: Program, context: Context) -> None:
        self.program, self.dialect = program, program.dialect
        self.analyses, self.cost = context.analyses(program, self), context.time
        self.effects, self.protection = self.analyses.effects, self.analyses.protection
        self._protected, self._ignored = self.protection.nodes, self._ignored_kinds()
        self._settled = self.analyses.memory(self)  # where it has found nothing to do

    def focus(self, function: Function) -> None:
        self.function = function
        self.precisions = self.analyses.precisions(function)
        self.lanes = Lanes(self.dialect, self.effects, self.precisions)

    def rewrite_globals(self, statements: Statements) -> Statements:
        changed: dict[Statement, Statement] = {
            function: new
            for definitions in self.effects.definitions.values()
            for function in definitions
            if (new := self._global(function)) is not function
        }
        if not changed:
            return statements
        return map_flat(statements, lambda each: [changed.get(each, each)])

    def _global(self, node: Statement) -> Statement:
        if not isinstance(node, Function) or node.body is None or node in self._protected:
            return node
        if node.symbol in self.analyses.abandoned:
            return node
        context = self.context_of(node)
        if self._settled.get(node) == context:
            return node
        self.focus(node)
        body = self.rewrite_body(node.body)
        if body is node.body or not self.still_compiles(node, body):
            self._settled[node] = context
            return node
        return node.replace(body=body)

    def still_compiles(self, function: Function, body: nodes.Block) -> bool:
        # A function whose only `return` was unreachable still needs one.
        if function.result.type is not VOID and not has_return(body):
            return False
        hazards, old = self.analyses.hazards, function.body or body
        return not hazards.is_too_deep(old, body) and not hazards.calls_hidden_builtin(old, body)

    def context_of(self, function: Function) -> object:
        """What the pass's work on a function depends on, besides the function itself."""
        return len(self._protected), [
            *map(self.effects.of_function, self.effects.callees(function))
        ]

    def rewrite_body(self, body: nodes.Block) -> nodes.Block:
        return self.transform(body)

    def rewrite(self, node: Node) -> Node | Remove | Sequence[Node]:
        if type(node) in self._ignored or node in self._settled or node in self._protected:
            return node
        if isinstance(node, Expression):
            return self.rewrite_expression(node)
        result = Transformer.rewrite(self, node)
        if result is node and self.is_local:
            self._settled[node] = None
        return result

    @classmethod
    @cache
    def _ignored_kinds(cls) -> frozenset[type[Node]]:
        """The classes of node in which the hooks have nothing to find."""
        seen = (*_HOLD_CODE, Expression) if cls.sees_expressions else _HOLD_CODE
        ignored = {kind for kind in _KINDS if not issubclass(kind, seen)}
        if not cls.sees_expressions and not any(cls._plan(nodes.Variable)[:2]):
            ignored |= {kind for kind in _SIMPLE if not any(cls._plan(kind)[:2])}
        return frozenset(ignored)

    def rewrite_expression(self, node: Expression) -> Expression:
        enter, leave, fields = self._hooks.get(type(node)) or self._plan(type(node))
        if fields and (enter is None or enter(self, node) is not SKIP):
            old = constants.operands_of(node)
            new = old.copy()
            for position, operand in enumerate(old):  # a comprehension would cost a call
                new[position] = self.rewrite_expression(operand)
            if new != old:
                node = self.with_operands(node, old, new)
        return node if leave is None else leave(self, node) or node

    def with_operands(
        self, node: Expression, old: list[Expression], new: Sequence[Expression]
    ) -> Expression:
        """The node with the new operands, less any that would lose precision or fail to compile."""
        new = list(self.precisions.permitted(node, old, new))
        if isinstance(node, nodes.Index) and new[1] is not old[1] and is_bad_index(new[0], new[1]):
            new[1] = old[1]
        if isinstance(node, nodes.Call) and getattr(node.function, "by_reference", False):
            if root_symbol(new[0]) is not root_symbol(old[0]):
                new[0] = old[0]
        if len(new) > 1 and not nodes.short_circuits(node) and type(node) is not nodes.Comma:
            if racing := self.analyses.hazards.racing_operands(new, self.effects):
                for position in racing - self.analyses.hazards.racing_operands(old, self.effects):
                    new[position] = old[position]
        if new == old:
            return node
        if isinstance(node, nodes.Call | nodes.Construct):
            return node.replace(arguments=tuple(new))
        if isinstance(node, nodes.InitializerList):
            return node.replace(items=tuple(new))
        return node.replace(**dict(zip(node.child_fields, new, strict=True)))

    def declare(self, symbol: Symbol, value: Expression | None = None) -> nodes.Declaration:
        """The caller has checked `precisions.can_declare` and `building.can_spell`."""
        qualifiers = self.precisions.qualifiers(symbol.precision, symbol.type)
        if symbol.constant:
            qualifiers = (nodes.Qualifier("const"), *qualifiers)
        variable = nodes.Variable(symbol.name, building.dimensions_of(symbol.type), value, symbol)
        declaration = nodes.Declaration(
            qualifiers, building.type_spec(innermost(symbol.type)), (variable,)
        )
        return declaration.replace(span=value.span) if value else declaration

    def is_free(self, symbol: Symbol | None) -> bool:
        """Whether this is a local variable that a pass may retype, split or remove."""
        return (
            symbol is not None
            and symbol.storage.value == "local"
            and not self.protection.covers(symbol)
            and symbol not in self.protection.in_opaque
        )

    def effects_before_store(self, node: Expression) -> Effects:
        """The effects of a statement's expression, less the store or the call that ends it."""
        if isinstance(node, nodes.Assign | nodes.Increment):
            parts = indices_of(node.target) + (
                [node.value] if isinstance(node, nodes.Assign) else []
            )
        elif isinstance(node, nodes.Call) and node.function:
            parts = list(node.arguments)
        else:
            parts = [node]
        return self.effects.of_all(parts)


_SIMPLE = (nodes.Declaration, nodes.ExpressionStatement)
_HOLD_CODE = (Statement, nodes.Variable, nodes.Arm)
_KINDS = [
    kind for kind in vars(nodes).values() if isinstance(kind, type) and issubclass(kind, Node)
]


def map_flat(
    statements: Statements, change: Callable[[Statement], Sequence[Statement]]
) -> Statements:
    """Replace each statement of a scope, those in the arms of Variants too."""
    result: list[Statement] = []
    for statement in statements:
        if isinstance(statement, nodes.Variant):
            arms = tuple(
                with_statements(arm, map_flat(arm.statements, change)) for arm in statement.arms
            )
            result.append(statement if arms == statement.arms else statement.replace(arms=arms))
        else:
            result += change(statement)
    return statements if tuple(result) == statements else tuple(result)


def with_statements(holder: Holder, statements: Sequence[Statement]) -> Holder:
    new = tuple(statements)
    return holder if new == holder.statements else holder.replace(statements=new)


def has_return(node: Node) -> bool:
    return any(type(part) is nodes.Return for part in outside_expressions(node))


def root_symbol(place: Expression) -> Symbol | None:
    root = nodes.root_of(place)
    return root.symbol if root else None


def indices_of(place: Expression) -> list[Expression]:
    found = []
    while isinstance(place, nodes.Accessor):
        if isinstance(place, nodes.Index):
            found.append(place.index)
        place = place.base
    return found[::-1]


def is_bad_index(base: Expression, index: Expression) -> bool:
    """A variable index out of range is fine where it never runs; a constant does not compile."""
    if not constants.is_constant(index, commas=True):
        return False
    value, whole = constants.value_of(index), base.type
    if value is None or constants.is_open(index):
        return True
    if isinstance(whole, Array):
        is_runtime_sized = whole.size is None and not whole.is_open
        return value[0] < 0 or (not is_runtime_sized and value[0] >= (whole.size or 0))
    assert isinstance(whole, Numeric)
    return not 0 <= value[0] < (whole.columns if whole.is_matrix else whole.rows)


def head_of(statement: Statement) -> Expression | None:
    """The expression that a statement evaluates first, and exactly once."""
    match statement:
        case nodes.ExpressionStatement():
            return statement.expression
        case nodes.Declaration(variables=[variable]):
            return variable.initializer
        case nodes.If():
            return statement.condition
        case nodes.Return():
            return statement.value
        case nodes.Switch():
            return statement.selector
    return None


def with_head(statement: Statement, head: Expression) -> Statement:
    if head is head_of(statement):
        return statement
    if isinstance(statement, nodes.Declaration):
        return statement.replace(variables=(statement.variables[0].replace(initializer=head),))
    return statement.replace(**{statement.child_fields[0]: head})


def single_variable(statement: Statement) -> nodes.Variable | None:
    """The variable of a declaration that declares one and defines no struct."""
    if isinstance(statement, nodes.Declaration) and not statement.spec.members:
        return statement.variables[0] if len(statement.variables) == 1 else None
    return None


def plain_store(statement: Statement) -> nodes.Assign | None:
    match statement:
        case nodes.ExpressionStatement(nodes.Assign("=") as store):
            return store
    return None
