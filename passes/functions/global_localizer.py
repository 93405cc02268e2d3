"""GlobalLocalizer: private globals that need not be variables, or need not be global."""

from __future__ import annotations

from attrs import evolve

from glslopt.analysis.constants import is_constant, is_open
from glslopt.analysis.liveness import Liveness
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.substitution import Substituter
from glslopt.passes.support.syntax import Statements, map_flat
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Declaration, Expression, Function, Statement, Variable
from glslopt.tree.symbols import Constancy, Storage, Symbol


class GlobalLocalizer(Optimization):
    """Make a global that one function alone uses a local, and one that nothing writes a constant.

    float k = 2.0; vec3 n; void main() { n = f(k); ... }
    ->   const float k = 2.0; void main() { vec3 n; n = f(k); ... }
    """

    def rewrite_globals(self, statements: Statements) -> Statements:
        declarations = [each for each in statements if isinstance(each, Declaration)]
        candidates = [v for d in declarations for v in d.variables if self.is_private(d, v)]
        if not candidates:
            return statements
        self.users: dict[Symbol, list[Statement]] = {}
        self.written: set[Symbol] = set()
        for statement in nodes.flatten(statements):
            self.survey(statement)
        self.new: dict[Symbol, Expression] = {}
        self.moved: dict[Statement, list[Statement]] = {}
        self.replaced: dict[Variable, Symbol | None] = {}
        for variable in candidates:
            self.decide(variable)
        return map_flat(statements, self.apply) if self.new else statements

    def is_private(self, declaration: Declaration, variable: Variable) -> bool:
        symbol = variable.symbol
        assert self.program.interface is not None
        return (
            symbol is not None
            and symbol.storage is Storage.GLOBAL
            and symbol.constant is None
            and not declaration.spec.members
            and building.can_spell(symbol.type)
            and self.program.interface.may_drop(symbol)
            and not self.protection.covers(symbol)
        )

    def survey(self, statement: Statement) -> None:
        if isinstance(statement, Function):
            parts = [self.effects.globals_used_by(statement)]
        else:
            variables = statement.variables if isinstance(statement, Declaration) else ()
            parts = [self.effects.of(v.initializer) for v in variables if v.initializer]
        for effects in parts:
            self.written |= effects.writes
            for symbol in effects.reads | effects.writes:
                self.users.setdefault(symbol, []).append(statement)

    def decide(self, variable: Variable) -> None:
        symbol, value = variable.symbol, variable.initializer
        assert symbol is not None
        users = self.users.get(symbol, [])
        if any(user in self.protection.nodes for user in users):
            return
        if value and symbol not in self.written and _every_driver_folds(value):
            if not any(_indexes_with(user, symbol) for user in users):
                constant = Constancy(value)
                new = evolve(symbol, qualifiers=symbol.qualifiers | {"const"}, constant=constant)
                self.replaced[variable], self.new[symbol] = new, building.reference(new)
                return
        if (
            len(users) == 1
            and isinstance(users[0], Function)
            and self.can_move(symbol, value, users[0])
        ):
            new = evolve(symbol, storage=Storage.LOCAL)
            self.replaced[variable], self.new[symbol] = None, building.reference(new)
            start = value if users[0].name == "main" else None
            self.moved.setdefault(users[0], []).append(self.declaration_of(new, start))

    def can_move(self, symbol: Symbol, value: Expression | None, user: Function) -> bool:
        self.focus(user)
        if not self.precisions.can_declare(symbol.precision, symbol.type):
            return False
        if value is not None:
            if self.analyses.hazards.calls_hidden_builtin(user, value):
                return False
            effects = self.effects.of(value)
            mutable = (
                read.storage is Storage.GLOBAL and not read.constant for read in effects.reads
            )
            if (
                not effects.pure
                or any(mutable)
                or any(isinstance(n, nodes.InitializerList) for n in value.walk())
            ):
                return False
        if user.name == "main":
            return True
        # Elsewhere it must carry nothing from one call to the next.
        others = self.effects.of(user).writes - {symbol}
        liveness = Liveness(self.effects, others).analyse(user)
        return not liveness.live & liveness.bits(symbol)

    def apply(self, statement: Statement) -> list[Statement]:
        if isinstance(statement, Declaration) and any(
            v in self.replaced for v in statement.variables
        ):
            kept = [self.redeclared(statement, variable) for variable in statement.variables]
            return [Substituter(self.new).transform(each) for each in kept if each]
        if not any(statement in self.users.get(symbol, ()) for symbol in self.new):
            return [statement]
        if isinstance(statement, Function) and statement.body:
            body = (*self.moved.get(statement, ()), *statement.body.statements)
            statement = statement.replace(body=statement.body.replace(statements=body))
        return [Substituter(self.new).transform(statement)]

    def redeclared(self, declaration: Declaration, variable: Variable) -> Declaration | None:
        if variable not in self.replaced:
            return declaration.replace(variables=(variable,))
        symbol = self.replaced[variable]
        if symbol is None:
            return None
        qualifiers = (nodes.Qualifier("const"), *declaration.qualifiers)
        return declaration.replace(
            qualifiers=qualifiers, variables=(variable.replace(symbol=symbol),)
        )


def _every_driver_folds(value: Expression) -> bool:
    has_call = any(isinstance(node, nodes.Call) for node in value.walk())
    return is_constant(value) and not is_open(value) and not has_call


def _indexes_with(user: Statement, symbol: Symbol) -> bool:
    """As a constant, an index that is out of range where it never runs would not compile."""
    indices = (node.index for node in user.walk() if isinstance(node, nodes.Index))
    return any(
        isinstance(n, nodes.Reference) and n.symbol is symbol for i in indices for n in i.walk()
    )
