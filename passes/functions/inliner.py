"""Inliner: a function's body in place of its call."""

from __future__ import annotations

from collections import Counter

from glslopt.analysis.constants import is_constant
from glslopt.analysis.jumps import always_jumps
from glslopt.analysis.places import place_of
from glslopt.analysis.protection import outside_expressions
from glslopt.language.types import (
    BOOL,
    VOID,
    Struct,
    contains,
    innermost,
    is_opaque,
    is_pointer,
)
from glslopt.passes.functions.binding import ParameterBinding
from glslopt.passes.functions.inlining_costs import copies_pay, has_outputs
from glslopt.passes.functions.returns import ReturnLowering
from glslopt.passes.support.substitution import Copier
from glslopt.passes.support.syntax import (
    Holder,
    Statements,
    head_of,
    map_flat,
    plain_store,
    single_variable,
    surely_evaluated,
    with_head,
    with_statements,
)
from glslopt.passes.support.temporaries import joined
from glslopt.tree import building, nodes
from glslopt.tree.comparing import nodes_in, size_of
from glslopt.tree.nodes import Call, Expression, Function, Node, Statement
from glslopt.tree.symbols import FunctionSymbol, Symbol
from glslopt.tree.visitor import SKIP, Skip

# In nodes.
_LARGEST_CALLER = 12_000
_LONGEST_IN_PLACE = 200
_DEEPEST = 12  # calls within calls in one run, or a long chain would cost its square


class Inliner(ParameterBinding):
    """Inline a function that is called once, only wraps one operation, or whose copies fold.

    float sq(float v) { return v * v; }  y = sq(a + b);   ->   float v = a + b; y = v * v;
    """

    def __init__(self, is_eager: bool = False) -> None:
        """With `is_eager`, it inlines whatever it can, however often that is called."""
        self.is_eager = is_eager

    def rewrite_globals(self, statements: Statements) -> Statements:
        definitions = self.effects.definitions
        self.calls = Counter(
            [c for group in definitions.values() for d in group for c in self.effects.callees(d)]
        )
        if not self.calls:
            return statements
        self.positions: dict[object, int] = {}
        self.done: dict[Statement, Statement] = {}
        self.sizes: dict[Function, int] = {}
        self.in_scope: dict[tuple[Function, Function], bool] = {}
        self.depths: Counter[Function] = Counter()
        return map_flat(statements, lambda statement: [self.with_callees_inlined(statement)])

    def with_callees_inlined(self, node: Statement) -> Statement:
        """Callees come first, so that one run inlines a whole chain of calls."""
        if not isinstance(node, Function) or node.body is None or not self.effects.callees(node):
            return node
        if node not in self.done:
            self.done[node] = node  # an opaque call may seem to lead back here
            for callee in dict.fromkeys(self.effects.callees(node)):
                for definition in self.effects.definitions.get(callee, ()):
                    self.with_callees_inlined(definition)
            self.done[node] = self.rewrite_function(node)
        return self.done[node]

    def dependencies_of(self, function: Function) -> object:
        callees = dict.fromkeys(self.effects.callees(function))
        return [(self.calls[callee], self.effects.definitions.get(callee)) for callee in callees]

    def rewrite_body(self, body: nodes.Block) -> nodes.Block:
        if not self.positions:
            for position, statement in enumerate(nodes.flatten(self.program.statements)):
                for declared in (statement, *_declared_by(statement)):
                    self.positions.setdefault(declared, position)
        self.room = _LARGEST_CALLER - size_of(body)
        return self.transform(body)

    def callee_of(self, call: Call) -> Function | None:
        """The definition to copy, if that is possible and pays."""
        function = call.function
        definitions = (
            self.effects.definitions.get(function, [])
            if isinstance(function, FunctionSymbol)
            else []
        )
        if len(definitions) != 1 or definitions[0] in self.protection.nodes:
            return None
        original = definitions[0]
        if self.depths[original] == _DEEPEST or original.attributes:
            return None
        self.depths[self.function] = max(self.depths[self.function], self.depths[original] + 1)
        callee = self.done.get(original, original)
        assert isinstance(callee, Function) and callee.symbol is not None
        if callee not in self.sizes:
            self.sizes[callee] = size_of(callee.body or callee)
        assert self.program.interface is not None
        copies = self.calls[callee.symbol] - self.program.interface.may_drop(callee.symbol)
        if copies and (self.sizes[callee] > self.room or not self.pays(call, callee, copies)):
            return None
        if callee.default_precisions != self.function.default_precisions or (
            callee.qualifiers and any(q.word == "subroutine" for q in callee.qualifiers)
        ):
            return None
        pair = callee, self.function
        if pair not in self.in_scope:
            self.in_scope[pair] = self.is_in_scope(callee, self.positions[original])
        return callee if self.in_scope[pair] else None

    def pays(self, call: Call, callee: Function, copies: int) -> bool:
        size = self.sizes[callee]
        return self.is_eager or copies_pay(call, callee, self.function, size, copies, self.cost)

    def is_in_scope(self, callee: Function, position: int) -> bool:
        """Whether all that the callee names can be named in the caller, and it defines no type."""
        if self.analyses.hazards.calls_hidden_builtin(self.function, callee):
            return False
        here = self.positions[self.function]
        for node in callee.walk() if position > here else outside_expressions(callee):
            if isinstance(node, nodes.TypeSpec):
                if node.members or self.positions.get(innermost(node.type), -1) > here:
                    return False
            if isinstance(node, (nodes.TypeSpec, Call)) and is_pointer(innermost(node.type)):
                if self.positions.get(innermost(node.type).name, -1) > here:
                    return False
            if isinstance(node, (nodes.Reference, Call)):
                named = node.symbol if isinstance(node, nodes.Reference) else node.function
                if self.positions.get(named, -1) > here:
                    return False
        return True

    # Calls that can be replaced where they stand

    def enter_statement(self, node: Statement) -> Skip | None:
        return None if self.effects.callees(node) else SKIP

    def leave_call(self, node: Call) -> Expression:
        """A body that is one `return`, given arguments that are only names or numbers."""
        callee = self.callee_of(node)
        match callee:
            case Function(body=nodes.Block([nodes.Return(Expression() as value)])):
                pass
            case _:
                return node
        if not self.effects.of(value).droppable or not self.effects.of(node).droppable:
            return node
        if self.sizes[callee] > _LONGEST_IN_PLACE:
            return node
        given = dict(
            zip([p.variable.symbol for p in callee.parameters], node.arguments, strict=True)
        )
        uses = [n for n in value.walk() if isinstance(n, nodes.Reference) and n.symbol in given]
        for symbol, argument in given.items():
            is_cheap = building.is_literal(argument) or (
                (place := place_of(argument)) and place.exact
            )
            count = sum(use.symbol is symbol for use in uses)
            if not is_cheap and (
                count > 1 or (self.effects.of(argument).flags and _branches(value))
            ):
                return node
            if self.precisions.is_inherited(argument):
                return node
            if (
                symbol
                and contains(symbol.type, is_opaque)
                and not self.is_marked_as(argument, symbol)
            ):
                return node
        new = self.replace_within(value, {use: given[use.symbol] for use in uses})
        if any(isinstance(n, nodes.Reference) and n.symbol in given for n in new.walk()):
            return node
        return new if self.precisions.same(node, new) else node

    # Calls whose body goes in front of the statement

    def leave_block(self, node: Holder) -> Holder:
        result: list[Statement] = []
        for statement in node.statements:
            is_open = statement not in self.protection.nodes and self.effects.callees(statement)
            result += self.expand(statement) if is_open else [statement]
        return with_statements(node, result)

    leave_arm = leave_block

    def expand(self, statement: Statement) -> list[Statement]:
        result: list[Statement] = []
        refused: set[Node] = set()
        while (head := head_of(statement)) and (call := self.next_call(head, refused)):
            refused.add(call)
            is_all = call is head and isinstance(statement, nodes.ExpressionStatement)
            if isinstance(statement, nodes.Return) and call is head:
                if body := self.as_tail(call):
                    return result + body
            target = self.destination(statement, call)
            inlined = self.inline(call, target) if is_all or call.type is not VOID else None
            if inlined is None:
                continue
            statements, value = inlined
            if target and isinstance(statement, nodes.Declaration):
                result.append(self.declaration_of(target))
            if is_all or target:
                return result + statements
            assert value is not None
            new = self.replace_within(head, {call: building.reference(value)})
            if not any(node is call for node in new.walk()):
                result += statements
                statement = with_head(statement, new)
        return [*result, statement]

    def as_tail(self, call: Call) -> list[Statement] | None:
        """What stands for `return f(a);`. The body's returns become the caller's."""
        callee = self.callee_of(call)
        if not (callee and callee.body and callee.symbol and self.function.symbol):
            return None
        if callee.symbol.precision != self.function.symbol.precision or has_outputs(callee):
            return None
        binding = self.bind(call, callee) if always_jumps(callee.body) else None
        if binding is None or self.analyses.hazards.is_too_deep(self.function, callee.body):
            return None
        self.room -= self.sizes[callee]
        places, before, _ = binding
        return [*before, *Copier(places).transform(callee.body).statements]

    def destination(self, statement: Statement, call: Call) -> Symbol | None:
        """The `x` of `x = f(a);`, if the body can store its result there at once."""
        store, variable = plain_store(statement), single_variable(statement)
        if variable and variable.initializer is call and self.is_free(variable.symbol):
            symbol = variable.symbol
        elif store and store.value is call and isinstance(store.target, nodes.Reference):
            symbol = store.target.symbol if self.effects.of(store.target).pure else None
        else:
            return None
        if symbol is None or symbol.has_alternatives or "const" in symbol.qualifiers:
            return None
        if self.protection.covers(symbol) or not self.can_hold(symbol):
            return None
        effects = self.effects.of(call)
        if symbol in effects.reads | effects.writes:
            return None
        return symbol if self.precisions.of_symbol(symbol) == self.precisions.of(call) else None

    def next_call(self, head: Expression, refused: set[Node]) -> Call | None:
        """The first call that surely runs, and can run ahead of all that is evaluated before it."""
        for node, before in surely_evaluated(head):
            if isinstance(node, Call) and isinstance(node.function, FunctionSymbol):
                if node not in refused and self.can_run_first(node, before, head):
                    return node
        return None

    def inline(
        self, call: Call, target: Symbol | None
    ) -> tuple[list[Statement], Symbol | None] | None:
        callee = self.callee_of(call)
        if callee is None:
            return None
        assert callee.symbol is not None and callee.body is not None
        result = target
        if call.type is not VOID and not target:
            result = building.temporary(
                joined(callee.name, "result"), call.type, callee.symbol.precision
            )
            if not self.can_hold(result):
                return None
        binding = self.bind(call, callee)
        if binding is None:
            return None
        places, before, after = binding
        lowering = ReturnLowering(
            result, building.temporary(joined(callee.name, "done"), BOOL, None)
        )
        body = lowering.lower(Copier(places).transform(callee.body).statements)
        if self.analyses.hazards.is_too_deep(self.function, nodes.Block(tuple(body))):
            return None
        if lowering.needs_flag:
            # A flag costs work and clarity, which only constants to fold can make up for.
            if not any(map(is_constant, call.arguments)):
                return None
            body.insert(0, self.declaration_of(lowering.flag, nodes.Constant(False, type=BOOL)))
        self.room -= self.sizes[callee]
        if result and not target:
            body.insert(0, self.declaration_of(result))
        return [*before, *body, *after], result


def _branches(node: Expression) -> bool:
    return any(isinstance(part, Expression) and nodes.short_circuits(part) for part in node.walk())


def _declared_by(statement: Statement) -> list[object]:
    if isinstance(statement, Function):
        return [statement.symbol]
    found: list[object] = []
    if isinstance(statement, nodes.InterfaceBlock) and statement.pointee:
        found += [statement.pointee, statement.name]
    for node in nodes_in(statement):
        if isinstance(node, nodes.Variable) and node.symbol:
            found.append(node.symbol)
        elif (
            isinstance(node, nodes.TypeSpec)
            and node.members
            and isinstance(innermost(node.type), Struct)
        ):
            found.append(innermost(node.type))
    return found
