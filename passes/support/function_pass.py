"""The base of passes that rewrite function bodies, ours and users' alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from glslopt.analysis import constants
from glslopt.analysis.effects import Effects
from glslopt.language.precision import AnyPrecision, at_least
from glslopt.language.types import VOID, innermost
from glslopt.language.values import Value
from glslopt.passes.support.context import Context
from glslopt.passes.support.syntax import (
    Statements,
    has_return,
    indices_of,
    is_bad_index,
    map_flat,
    root_symbol,
)
from glslopt.tree import building, nodes
from glslopt.tree.comparing import nodes_in
from glslopt.tree.nodes import Expression, Function, Node, Program, Statement
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.symbols import Storage, Symbol
from glslopt.tree.visitor import SKIP, Remove, Transformer

if TYPE_CHECKING:
    from glslopt.passes.support.builder import Builder


class FunctionPass(Transformer):
    """A Transformer for function bodies, whose results go through the guards.

    It is never shown code that has to stay as written, or that GLSL needs to be constant. A
    result that would lose precision or go wrong on some driver is dropped, and the old node stays.
    """

    exact: ClassVar[bool] = True  # False for a pass that may change rounding
    # What it does to a statement depends on nothing around it, so it need see each only once.
    is_local: ClassVar[bool] = False
    sees_expressions: ClassVar[bool] = True

    _building: Builder | None
    _uses: Counter[Symbol | None] | None

    # What a pass may ask

    def effects_of(self, node: Node) -> Effects:
        """The variables that it `reads` and `writes`, and whether it is `pure` or `droppable`."""
        return self.effects.of(node)

    def constant_value(self, node: Expression) -> Value | None:
        """A number for each lane, or None unless every driver would see just these."""
        return constants.known_value(node)

    def precision_of(self, node: Expression) -> AnyPrecision:
        """None for a literal, a bool, and wherever precision has no meaning."""
        return self.precisions.of(node)

    def uses(self, symbol: Symbol | None) -> int:
        """How often the function names the variable, as it was before this run."""
        if self._uses is None:
            mentions = [n for n in nodes_in(self.function) if type(n) is nodes.Reference]
            self._uses = Counter([mention.symbol for mention in mentions])
        return self._uses[symbol]

    # What it may make

    def build(self, template: str, /, **operands: Any) -> Any:
        """A typed expression, or a list of statements, with the operands in place of their names.

        Each operand is evaluated once. It gives None where the template cannot safely stand, and
        raises TemplateError for one that is wrong.
        """
        return self._builder().build(template, operands)

    def declare(self, text: str) -> nodes.Reference | None:
        """Add global declarations for templates to name. Gives the first variable among them."""
        symbols = self._builder().additions.declare(text)
        return building.reference(symbols[0]) if symbols else None

    def _builder(self) -> Builder:
        from glslopt.passes.support.builder import Builder  # few runs need it

        self._building = self._building or Builder(self)
        return self._building

    # The walk

    def run(self, program: Program, context: Context | None = None) -> Program:
        with deep_recursion():
            self.prepare(program, context or Context())
            self.start(program)
            statements = self.rewrite_globals(program.statements)
            if statements is not program.statements:
                program = program.replace(statements=statements, unused=frozenset())
            if self._building:
                program = self._building.additions.added_to(program)
            return self._with_warnings(self.finish(program) or program)

    def prepare(self, program: Program, context: Context) -> None:
        self.program, self.dialect = program, program.dialect
        self.analyses, self.cost = context.analyses(program, self), context.time
        self.effects, self.protection = self.analyses.effects, self.analyses.protection
        self._protected, self._ignored = self.protection.nodes, self._ignored_kinds()
        self._idle_leaves = self._leaves_without_hooks()
        self._unchanged = self.analyses.memory(self._key)  # where it has found nothing to do
        self._building = None
        self.ancestors: list[Node] = []  # the statements around the node that a hook is given
        self.visited: Expression | None = None  # that node, if it is an expression

    def focus(self, function: Function) -> None:
        self.function = function
        self.lanes = self.analyses.lanes(function)
        self.precisions = self.lanes.precisions
        self._uses = None

    def rewrite_globals(self, statements: Statements) -> Statements:
        changed: dict[Statement, Statement] = {
            function: new
            for definitions in self.effects.definitions.values()
            for function in definitions
            if (new := self.rewrite_function(function)) is not function
        }
        if not changed:
            return statements
        return map_flat(statements, lambda each: [changed.get(each, each)])

    def rewrite_function(self, node: Function) -> Function:
        if node.body is None or node in self._protected or self.is_unreachable(node):
            return node
        dependencies = self.dependencies_of(node)
        if self._unchanged.get(node) == dependencies:
            return node
        self.focus(node)
        new = self.with_new_body(node, node.body)
        if new is node or not self.still_compiles(node, new):
            self._unchanged[node] = dependencies
            return node
        return new

    def is_unreachable(self, function: Function) -> bool:
        return False

    def with_new_body(self, node: Function, body: nodes.Block) -> Function:
        self.ancestors = [node]
        enter, leave, _ = self._plan(Function)
        if enter is None or enter(self, node) is not SKIP:
            new = self.rewrite_body(body)
            node = node if new is body else node.replace(body=new)
        result = (leave and leave(self, node)) or node
        if not isinstance(result, Function) or result.body is None:
            raise TypeError(f"{type(self).__name__} must give a function in place of {node!r}")
        if self._building and self._building.temporaries:
            return result.replace(body=self._building.with_temporaries(result.body))
        return result

    def still_compiles(self, old: Function, new: Function) -> bool:
        # A function whose only `return` was unreachable still needs one.
        if new.result.type is not VOID and not has_return(new):
            return False
        hazards = self.analyses.hazards
        if hazards.misuses_storage(old, new):
            return False
        if self.dialect.allows("GL_EXT_nonuniform_qualifier") and hazards.loosens_mark(new):
            return False
        return not hazards.is_too_deep(old, new) and not hazards.calls_hidden_builtin(old, new)

    def dependencies_of(self, function: Function) -> object:
        """What the pass's work on a function depends on, besides the function itself."""
        return len(self._protected), [
            *map(self.effects.of_function, self.effects.callees(function))
        ]

    def rewrite_body(self, body: nodes.Block) -> nodes.Block:
        return self.transform(body)

    def rewrite(self, node: Node) -> Node | Remove | Sequence[Node]:
        if type(node) in self._ignored or node in self._unchanged or node in self._protected:
            return node
        if isinstance(node, Expression):
            return self.rewrite_expression(node)
        result = self.rewrite_statement(node)
        if result is node and self.is_local:
            self._unchanged[node] = None
        return result

    def rewrite_statement(self, node: Node) -> Node | Remove | Sequence[Node]:
        if self._must_be_constant(node):
            return node
        self.ancestors.append(node)
        result = Transformer.rewrite(self, node)
        self.ancestors.pop()
        if isinstance(result, Expression) and isinstance(node, Statement):
            return nodes.ExpressionStatement(result, span=node.span)
        if self._building and isinstance(result, (nodes.Block, nodes.Arm)):
            return self._building.with_temporaries(result)  # type: ignore[type-var]
        return result

    def _must_be_constant(self, node: Node) -> bool:
        if isinstance(node, nodes.Variable):
            return node.symbol is not None and node.symbol.constant is not None
        return isinstance(node, nodes.Case) or self._is_in_fixed_header(node)

    def _is_in_fixed_header(self, node: Node) -> bool:
        """WebGL 1 accepts only a few forms of a loop's header."""
        parent = self.ancestors[-1]
        is_header = isinstance(parent, nodes.Loop) and not isinstance(node, nodes.Block)
        return is_header and self.dialect.allows("100-100es")

    @classmethod
    @cache
    def _ignored_kinds(cls) -> frozenset[type[Node]]:
        """The classes of node in which the hooks have nothing to find."""
        seen = (*_HOLD_CODE, Expression) if cls.sees_expressions else _HOLD_CODE
        ignored = {kind for kind in _KINDS if not issubclass(kind, seen)}
        if not cls.sees_expressions and not any(cls._plan(nodes.Variable)[:2]):
            ignored |= {kind for kind in _SIMPLE if not any(cls._plan(kind)[:2])}
        return frozenset(ignored)

    @classmethod
    @cache
    def _leaves_without_hooks(cls) -> frozenset[type[Node]]:
        is_plain = cls.rewrite_expression is FunctionPass.rewrite_expression
        leaves = (nodes.Reference, nodes.Constant) if is_plain else ()
        return frozenset([kind for kind in leaves if not any(cls._plan(kind)[:2])])

    def rewrite_expression(self, node: Expression) -> Expression:
        enter, leave, fields = self._hooks.get(type(node)) or self._plan(type(node))
        if (enter is None or enter(self, node) is not SKIP) and fields:
            old, new, idle = constants.operands_of(node), [], self._idle_leaves
            for operand in old:  # a comprehension would cost a call
                new.append(operand if type(operand) in idle else self.rewrite_expression(operand))
            if new != old:
                node = self.with_operands(node, old, new)
        if leave is None:
            return node
        self.visited = node
        result = leave(self, node)
        self.visited = None
        if result is None or result is node:
            return node
        result = self.guarded(node, result)
        return node if self.analyses.hazards.misuses_storage(node, result) else result

    # The guards

    def guarded(self, old: Expression, new: Expression) -> Expression:
        """A hook's result if it can stand where `old` did, and otherwise `old`."""
        new = self._builder().converted(new, old)
        root = nodes.root_of(old)
        if root and root.access is not nodes.Access.READ:
            return nodes.with_access(new, root.access) if nodes.root_of(new) else old
        precision = self.precisions.of(new)
        is_lower = precision is not None and not at_least(precision, self.precisions.of(old))
        return old if is_lower or self._is_in_fixed_header(old) else new

    def permitted(
        self, node: Expression, old: list[Expression], new: Sequence[Expression]
    ) -> list[Expression]:
        """The new operands that lower no precision, and stay constant where they must."""
        kept = list(self.precisions.permitted(node, old, new, may_rise=True))
        for position, operand in enumerate(old):
            if _needs_constant(node, position, self.dialect.allows("100-100es")):
                kept[position] = kept[position] if constants.is_constant(new[position]) else operand
        return kept

    def with_operands(
        self, node: Expression, old: list[Expression], new: Sequence[Expression]
    ) -> Expression:
        """The node with the new operands, less any that would lose precision or fail to compile."""
        new = self.permitted(node, old, new)
        if isinstance(node, nodes.Index) and new[1] is not old[1] and is_bad_index(new[0], new[1]):
            new[1] = old[1]
        if isinstance(node, nodes.Call) and getattr(node.function, "by_reference", False):
            if root_symbol(new[0]) is not root_symbol(old[0]):
                new[0] = old[0]
        if len(new) > 1 and not nodes.short_circuits(node) and type(node) is not nodes.Comma:
            hazards = self.analyses.hazards
            if racing := hazards.racing_operands(new, self.effects):
                for position in racing - hazards.racing_operands(old, self.effects):
                    new[position] = old[position]
        if self.analyses.hazards.storage_only:
            for position, operand in enumerate(old):
                if self.analyses.hazards.misuses_storage(operand, new[position]):
                    new[position] = operand
        return node if new == old else nodes.with_operands(node, new)

    def replace_within(self, node: Expression, new: Mapping[Node, Expression]) -> Expression:
        """Swap some nodes for others, through the guards, which may refuse any of them."""
        if node in new:
            return new[node]
        old = constants.operands_of(node)
        operands = [self.replace_within(operand, new) for operand in old]
        return node if operands == old else self.with_operands(node, old, operands)

    # For passes that move code

    def declaration_of(self, symbol: Symbol, value: Expression | None = None) -> nodes.Declaration:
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
            and symbol.storage is Storage.LOCAL
            and not self.protection.covers(symbol)
            and symbol not in self.protection.in_opaque
        )

    def effects_before_store(self, node: Expression) -> Effects:
        """The effects of a statement's expression, less the store or the call that ends it."""
        if isinstance(node, (nodes.Assign, nodes.Increment)):
            parts = indices_of(node.target) + (
                [node.value] if isinstance(node, nodes.Assign) else []
            )
        elif isinstance(node, nodes.Call) and node.function:
            parts = list(node.arguments)
        else:
            parts = [node]
        return self.effects.of_all(parts)

    def can_run_first(
        self, part: Expression, before: Sequence[Expression], head: Expression
    ) -> bool:
        """Whether a part that `surely_evaluated` gave may become a statement ahead of `head`."""
        effects = self.effects.of(part)
        if any(effects.conflicts(self.effects.of(earlier)) for earlier in before):
            return False
        # One node may stand in several places, and an effect between them can change its value.
        is_steady = effects.droppable and self.effects_before_store(head).droppable
        return is_steady or sum(node is part for node in head.walk()) == 1


class Optimization(FunctionPass):
    """One of glslopt's own. It repeats, and raises no precision, since that costs time.

    It may also work on constants and loop headers, so it answers for their forms itself.
    """

    repeats = True
    rewrite_statement = Transformer.rewrite

    def is_unreachable(self, function: Function) -> bool:
        return function.symbol in self.analyses.abandoned

    def mentions(self, node: Node) -> frozenset[Symbol]:
        effects = self.effects.of(node)
        return effects.reads | effects.writes

    def with_new_body(self, node: Function, body: nodes.Block) -> Function:
        new = self.rewrite_body(body)
        return node if new is body else node.replace(body=new)

    def guarded(self, old: Expression, new: Expression) -> Expression:
        return new

    def permitted(
        self, node: Expression, old: list[Expression], new: Sequence[Expression]
    ) -> list[Expression]:
        return list(self.precisions.permitted(node, old, new))


def _needs_constant(node: Expression, position: int, has_plain_indices: bool) -> bool:
    if isinstance(node, nodes.Call) and node.function:
        return any(formal.constant for formal in node.function.formals[position : position + 1])
    if isinstance(node, nodes.Index) and position:
        return has_plain_indices or not building.can_spell(node.base.type)
    return False


_SIMPLE = (nodes.Declaration, nodes.ExpressionStatement)
_HOLD_CODE = (Statement, nodes.Variable, nodes.Arm)
_KINDS = [
    kind for kind in vars(nodes).values() if isinstance(kind, type) and issubclass(kind, Node)
]
