"""Passes with one classic fault each. The fuzzer must catch them all."""

from itertools import pairwise

from glslopt import SKIP, Transformer, nodes
from glslopt.analysis.constants import fixed_integer
from glslopt.language.types import FLOAT, INT
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.symbols import FunctionSymbol


def store_of(statement):
    """The assignment that a statement is, or None."""
    expression = getattr(statement, "expression", None)
    return expression if isinstance(expression, nodes.Assign) else None


def symbols_in(node, access=nodes.Access.READ_WRITE):
    return {n.symbol for n in node.walk() if isinstance(n, nodes.Reference) and n.access & access}


def written_in(node):
    return symbols_in(node, nodes.Access.WRITE)


def calls_in(node):
    calls = [n for n in node.walk() if isinstance(n, nodes.Call)]
    return [call for call in calls if isinstance(call.function, FunctionSymbol)]


def is_pure(node):
    return not written_in(node) and not calls_in(node)


def shape_of(node):
    """Equal for expressions that read the same."""
    details = ("op", "name", "symbol", "value", "lanes", "type")
    return [(type(n), *[getattr(n, detail, None) for detail in details]) for n in node.walk()]


def likeness(symbol):
    return symbol.name, symbol.type, symbol.precision


def initialized(statement):
    variables = statement.variables if isinstance(statement, nodes.Declaration) else ()
    return variables[0] if len(variables) == 1 and variables[0].initializer else None


class DropsAConditionalStore(Transformer):
    def leave_if(self, node):
        kept = [s for s in node.then.statements if not (store_of(s) and store_of(s).op == "=")]
        if len(kept) == len(node.then.statements) - 1:
            return node.replace(then=node.then.replace(statements=tuple(kept)))


class SwapsOperands(Transformer):
    """Takes every product to commute, as those of matrices do not."""

    def leave_binary(self, node):
        if node.op == "*" and is_pure(node):
            return node.replace(left=node.right, right=node.left)


class SkipsCopyBack(Transformer):
    """Hands each inout parameter a copy."""

    def leave_function(self, node):
        def plain(parameter):
            kept = tuple(q for q in parameter.qualifiers if q.word != "inout")
            return parameter.replace(qualifiers=kept)

        if any(q.word == "inout" for p in node.parameters for q in p.qualifiers):
            return node.replace(parameters=tuple(map(plain, node.parameters)))


class CapturesAName(Transformer):
    """Binds a name to the outermost variable that has it and its type."""

    def start(self, program):
        self.scopes = [[]]

    def enter_block(self, node):
        self.scopes.append([])

    def leave_block(self, node):
        self.scopes.pop()

    enter_function = enter_loop = enter_block
    leave_function = leave_loop = leave_block

    def leave_variable(self, node):
        if node.symbol and node.symbol.is_local and not node.symbol.constant:
            self.scopes[-1].append(node.symbol)

    def leave_reference(self, node):
        is_read = node.symbol and node.access is nodes.Access.READ
        if is_read and node.type is not INT and not node.symbol.constant:
            for symbol in [each for scope in self.scopes for each in scope]:
                if likeness(symbol) == likeness(node.symbol):
                    return node if symbol is node.symbol else node.replace(symbol=symbol)


class RegroupsSums(Transformer):
    """Changes only the rounding."""

    def leave_binary(self, node):
        left = node.left
        if node.op == "+" == getattr(left, "op", "") and isinstance(left, nodes.Binary):
            if node.type is FLOAT and is_pure(node):
                return node.replace(left=left.left, right=node.replace(left=left.right))


class ForgetsFallthrough(Transformer):
    def leave_switch(self, node):
        statements = []
        for statement in node.body.statements:
            if statements and isinstance(statement, nodes.Case):
                if not isinstance(statements[-1], nodes.Case | nodes.Break):
                    statements.append(nodes.Break())
            statements.append(statement)
        if len(statements) > len(node.body.statements):
            return node.replace(body=node.body.replace(statements=tuple(statements)))


class SwapsAShortCircuit(Transformer):
    """`a && b` as `b && a`, whatever `b` does."""

    def leave_binary(self, node):
        if node.op in ("&&", "||") and is_pure(node.left):
            return node.replace(left=node.right, right=node.left)


class MovesTheStepIntoTheBody(Transformer):
    """Forgets that `continue` runs the step."""

    def leave_loop(self, node):
        step = node.step
        if isinstance(step, nodes.Comma) and not symbols_in(step) & self.declared_in(node.body):
            statements = (*node.body.statements, nodes.ExpressionStatement(step.left))
            return node.replace(step=step.right, body=node.body.replace(statements=statements))

    def declared_in(self, body):
        return {n.symbol for n in body.walk() if isinstance(n, nodes.Variable)}


class SharesAcrossACall(Transformer):
    """Reuses an initializer's value, and sees stores but not what a callee writes."""

    def leave_block(self, node):
        known, statements = [], []
        for statement in node.statements:
            variable = initialized(statement)
            if variable and is_pure(variable.initializer) and not variable.symbol.constant:
                shape = shape_of(variable.initializer)
                twin = next((v for v in known if shape_of(v.initializer) == shape), None)
                known.append(variable)
                if twin:
                    copy = nodes.Reference(twin.name, twin.symbol, type=twin.symbol.type)
                    statement = statement.replace(variables=(variable.replace(initializer=copy),))
            written = written_in(statement)
            known = [v for v in known if not written & {v.symbol, *symbols_in(v.initializer)}]
            if isinstance(statement, nodes.Case):
                known = []
            statements.append(statement)
        if tuple(statements) != node.statements:
            return node.replace(statements=tuple(statements))


class TakesAPartialStoreForWhole(Transformer):
    """Drops `v = a;` before `v.x = b;`."""

    def leave_block(self, node):
        dead = [
            first
            for first, second in pairwise(node.statements)
            if (root := self.overwritten(first)) and root is self.overwritten(second)
        ]
        if dead:
            return node.replace(statements=tuple(s for s in node.statements if s not in dead))

    def overwritten(self, statement):
        store = store_of(statement)
        if store and store.op == "=" and not store.self_referencing and is_pure(store.value):
            return nodes.root_of(store.target).symbol


class EvaluatesATargetTwice(Transformer):
    """`a[i++] += x` as `a[i++] = a[i++] + x`."""

    def leave_assign(self, node):
        if node.op in ("+=", "-=") and isinstance(node.target, nodes.Index | nodes.Swizzle):
            old = nodes.with_access(node.target, nodes.Access.READ)
            total = nodes.Binary(node.op[0], old, node.value, type=node.type)
            target = nodes.with_access(node.target, nodes.Access.WRITE)
            return node.replace(op="=", target=target, value=total)


class DropsDiscardInCallees(Transformer):
    def enter_function(self, node):
        return SKIP if node.name == "main" else None

    def leave_discard(self, node):
        return nodes.Block()


class ShiftsToDivide(Transformer):
    """`n / 2` as `n >> 1`, which rounds a negative number the other way."""

    def start(self, program):
        self.has_shifts = program.dialect.allows("130 | 300es")

    def leave_binary(self, node):
        if self.has_shifts and node.op == "/" and node.type is INT:
            if (divisor := fixed_integer(node.right)) in (2, 4):
                return node.replace(op=">>", right=nodes.Constant(divisor // 2, type=INT))


class SinksADerivative(Transformer):
    """Moves a declaration into the branch that uses it, where only part of a quad may be."""

    def leave_block(self, node):
        for at, (first, second) in enumerate(pairwise(node.statements)):
            variable, rest = initialized(first), node.statements[at + 2 :]
            if variable and isinstance(second, nodes.If) and not second.otherwise:
                elsewhere = symbols_in(nodes.Block(rest)) | symbols_in(second.condition)
                if (
                    is_pure(first)
                    and is_pure(second.condition)
                    and variable.symbol not in elsewhere
                ):
                    moved = second.replace(then=nodes.Block((first, second.then)))
                    return node.replace(statements=(*node.statements[:at], moved, *rest))


class IgnoresOpenConditionals(Transformer):
    """Keeps the arm that is taken when no macro is defined."""

    def leave_variant(self, node):
        taken = [arm for arm in node.arms if arm.condition.op == "!" or arm.condition == ALWAYS]
        return list(taken[0].statements) if taken else []


BROKEN = [
    DropsAConditionalStore,
    SwapsOperands,
    SkipsCopyBack,
    CapturesAName,
    RegroupsSums,
    ForgetsFallthrough,
    SwapsAShortCircuit,
    MovesTheStepIntoTheBody,
    SharesAcrossACall,
    TakesAPartialStoreForWhole,
    EvaluatesATargetTwice,
    DropsDiscardInCallees,
    ShiftsToDivide,
    SinksADerivative,
    IgnoresOpenConditionals,
]
