"""PrecisionChooser: the default precisions that leave the fewest qualifiers to write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from glslopt.analysis.constants import is_constant, operands_of
from glslopt.analysis.precision import has_precision
from glslopt.analysis.protection import outside_expressions
from glslopt.language.builtins.entries import Builtin
from glslopt.language.precision import PRECISIONS, AnyPrecision, Precision, at_least
from glslopt.language.types import FLOAT, INT, Numeric, Opaque, Type, innermost
from glslopt.passes.minify.base import ShorteningPass
from glslopt.passes.support.syntax import Statements
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Declaration, DefaultPrecision, Function, Node, Statement
from glslopt.tree.visitor import SKIP, Skip, Transformer

_Site = Declaration | nodes.Parameter | Function
_Defaults = dict[Type, AnyPrecision]


class PrecisionChooser(ShorteningPass):
    """Make the commonest precision the default. Every variable keeps the precision that it had.

    precision mediump float; in highp vec2 a; in highp vec3 b; out highp vec4 c;
    ->   precision highp float; in vec2 a; in vec3 b; out vec4 c;

    With `keeps_defaults`, it only drops the qualifiers that repeat a default.
    """

    def __init__(self, keeps_defaults: bool = False) -> None:
        self.keeps_defaults = keeps_defaults

    def rewrite_globals(self, statements: Statements) -> Statements:
        if not self.dialect.es or not self.is_plain(statements):
            return statements
        self.actual: dict[Node, AnyPrecision] = {}
        counts: dict[Type, Counter[AnyPrecision]] = {}
        defaults: _Defaults = {}
        for statement in statements:
            if isinstance(statement, DefaultPrecision):
                defaults[statement.spec.type] = Precision(statement.precision)
            for site, kind in _sites(statement):
                written = [
                    Precision(each.word) for each in site.qualifiers if each.word in PRECISIONS
                ]
                precision = written[0] if written else defaults.get(kind, self.predeclared(kind))
                self.actual[site] = precision
                counts.setdefault(kind, Counter())[precision] += 1
        stated = [each for each in statements if isinstance(each, DefaultPrecision)]
        if self.keeps_defaults or any(None in each for each in counts.values()):
            return self.respelled(statements, {})
        chosen: _Defaults = {}
        made = [n.type for n in self.program.walk() if isinstance(n, nodes.Construct)]
        for kind in dict.fromkeys([*counts, *defaults]):
            if isinstance(kind, Opaque) and kind in made:
                continue  # a sampler made on the spot has only the default to go by
            old = [Precision(each.precision) for each in stated if each.spec.type is kind]
            if len(set(old)) < 2 or not self.leans_on_default(kind):
                chosen[kind] = self.best(kind, counts.get(kind, Counter()), old)
        return self.respelled(statements, chosen)

    def is_plain(self, statements: Statements) -> bool:
        """Whether we can see every declaration, and the default in force at each."""
        for statement in statements:
            for node in outside_expressions(statement):
                if isinstance(node, DefaultPrecision) and node is not statement:
                    return False
                if isinstance(node, nodes.Verbatim) or not getattr(node, "fully_typed", True):
                    return False
                if isinstance(node, nodes.Loop) and isinstance(node.condition, nodes.Binding):
                    return False
                if isinstance(node, nodes.Directive) and node is not statement:
                    return False
                if isinstance(node, nodes.Directive) and "include" in node.text:
                    return False
        return not any(map(nodes.is_hosted, nodes.flatten(statements)))

    def predeclared(self, kind: Type) -> AnyPrecision:
        is_fragment = self.dialect.stage == "frag"
        if isinstance(kind, Opaque):
            return Precision.LOW if kind.name in ("sampler2D", "samplerCube") else None
        return Precision.HIGH if not is_fragment else Precision.MEDIUM if kind is INT else None

    def best(self, kind: Type, counts: Counter[AnyPrecision], old: list[Precision]) -> AnyPrecision:
        free = self.predeclared(kind)
        current = old[-1] if old else free

        def cost(default: AnyPrecision) -> int:
            stating = 0 if default == free else len(f"precision {default} {kind.name};")
            return stating + sum(n * len(f"{p} ") for p, n in counts.items() if p != default)

        choices = [current, free, *counts]
        if self.has_plain_loops and any(isinstance(n, nodes.Variant) for n in self.program.walk()):
            choices = [current]  # highp may be written only where the driver is known to have it
        for choice in sorted(choices, key=cost):
            if at_least(choice, current) or not self.leans_on_default(kind):
                return choice
        return current

    def leans_on_default(self, kind: Type) -> bool:
        """Whether some operation, such as `float(c) * 0.3 < 0.2`, has only the default to go by."""
        self.focus(Function((), building.type_spec(kind), ""))
        for node in self.program.walk():
            is_builtin = isinstance(node, nodes.Call) and isinstance(node.function, Builtin)
            if not (is_builtin or isinstance(node, (nodes.Binary, nodes.Construct))):
                continue
            assert isinstance(node, nodes.Expression)
            operands = operands_of(node)
            loose = [o for o in operands if _class_of(o.type) is kind and not self.precisions.of(o)]
            if self.precisions.evaluated_at(node) or all(map(_is_exact, loose)):
                continue
            takes_handle = not isinstance(operands[0].type, Numeric)
            if takes_handle or not has_precision(node.type) or _class_of(node.type) is not kind:
                if not is_constant(node):
                    return True
        return False

    def respelled(self, statements: Statements, chosen: _Defaults) -> Statements:
        respeller = _Respeller(self, chosen)
        unstated = {kind: word for kind, word in chosen.items() if word != self.predeclared(kind)}
        result: list[Statement] = []
        for statement in statements:
            if isinstance(statement, DefaultPrecision):
                kind = statement.spec.type
                if kind not in chosen:
                    respeller.defaults[kind] = Precision(statement.precision)
                elif unstated.get(kind) == statement.precision:
                    del unstated[kind]
                else:
                    continue
            elif not isinstance(statement, nodes.Directive):
                for kind, word in unstated.items():
                    result.append(DefaultPrecision(str(word), building.type_spec(kind)))
                unstated = {}
            result.append(respeller.transform(statement))
        return statements if tuple(result) == statements else tuple(result)


class _Respeller(Transformer):
    def __init__(self, owner: PrecisionChooser, defaults: _Defaults) -> None:
        self.owner, self.defaults = owner, dict(defaults)
        self.actual: list[AnyPrecision] = []

    def default(self, kind: Type) -> AnyPrecision:
        return self.defaults.get(kind, self.owner.predeclared(kind))

    def enter_expression(self, node: Node) -> Skip:
        return SKIP

    def enter_declaration(self, node: _Site) -> None:
        self.actual.append(self.owner.actual.get(node))

    def leave_declaration(self, node: _Site) -> _Site:
        actual, kind = self.actual.pop(), _kind_at(node)
        defaults = self.default(FLOAT), self.default(INT)
        if isinstance(node, Function) and node.default_precisions != defaults:
            node = node.replace(default_precisions=defaults)
        if actual is None or kind is None:
            return node
        is_written = any(each.word in PRECISIONS for each in node.qualifiers)
        if is_written == (actual != self.default(kind)):
            return node
        kept = tuple([each for each in node.qualifiers if each.word not in PRECISIONS])
        return node.replace(
            qualifiers=kept if is_written else (*kept, nodes.Qualifier(str(actual)))
        )

    enter_parameter = enter_function = enter_declaration
    leave_parameter = leave_function = leave_declaration


def _class_of(type_: Type) -> Type | None:
    """The type that a precision statement names to cover this one."""
    base = innermost(type_)
    if isinstance(base, Opaque):
        return None if base.family == "subroutine" else base
    if isinstance(base, Numeric) and has_precision(base):
        return INT if base.is_integer else FLOAT
    return None


def _kind_at(site: _Site) -> Type | None:
    return _class_of(site.result.type if isinstance(site, Function) else site.spec.type)


def _sites(statement: Statement) -> Iterator[tuple[_Site, Type]]:
    for node in outside_expressions(statement):
        if isinstance(node, _Site) and (kind := _kind_at(node)):
            yield node, kind


def _is_exact(node: nodes.Expression) -> bool:
    """Whether it is a number that every precision holds."""
    parts = node.arguments if isinstance(node, nodes.Construct) else (node,)
    return all(type(part) is nodes.Constant and part.value in (0, 1, 0.5) for part in parts)
