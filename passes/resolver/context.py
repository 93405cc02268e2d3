"""What the parts of the resolver share while they walk one shader."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import Factory, define

from glslopt.backends.glsl.expressions import ExpressionPrinter
from glslopt.language.builtins.variables import builtin_variable
from glslopt.language.dialect import Dialect, unavailable
from glslopt.language.types import INT, UNKNOWN, Type
from glslopt.passes.resolver.scopes import Scopes
from glslopt.tree.conditions import ALWAYS, Condition
from glslopt.tree.nodes import Expression, Node, Program, Reference, Statement
from glslopt.tree.report import Report
from glslopt.tree.symbols import Constancy, FunctionSymbol, Storage, Symbol

_QUOTE_WIDTH = 60


@define
class SwitchLabels:
    selector: Type
    statements: list[Statement]  # those directly in its body
    seen: list[tuple[int | None, Condition]] = Factory(list)  # None is `default`


class Context:
    def __init__(self, program: Program) -> None:
        self.dialect = program.dialect
        self.report = Report(program)
        self.scopes = Scopes()
        self.condition = ALWAYS  # of the arm being resolved
        self.problems = 0  # errors so far, excused ones too
        self.open_macros = program.open_macros
        self.unsure_names = set(program.open_macros)  # and those in statements that did not parse
        self.has_verbatim = False
        self.pinned: list[Symbol] = []  # by expressions, in order
        self.exposed: set[str] = set()  # names that text which we cannot see may use
        self.function: FunctionSymbol | None = None
        # The loops (None) and switches around the statement being resolved, the innermost last.
        self.breakables: list[SwitchLabels | None] = []
        self.functions: dict[str, list[FunctionSymbol]] = {}
        self.defined_when: dict[FunctionSymbol, Condition] = {}
        self.returning: set[FunctionSymbol | None] = set()
        self.subroutines: dict[Type, FunctionSymbol] = {}
        self.calls: dict[FunctionSymbol | None, dict[FunctionSymbol, Node]] = {}
        self.has_memory_qualifiers = False  # few shaders do; the others skip checking every read
        self.parameter_qualifiers: dict[FunctionSymbol, list[frozenset[str]]] = {}
        self.used: set[Symbol] = set()
        self.highest_index: dict[Symbol, int] = {}  # of arrays that have no size yet
        self.per_vertex: list[Symbol] = []  # arrays that a stage layout gives their size
        # By `stage_layouts.counted_by`, with whether the number is open.
        self.vertex_counts: dict[str, tuple[int | None, bool]] = {}
        self.payloads: list[tuple[Symbol, str, Condition]] = []  # each with its name
        self.nonuniform_results: set[FunctionSymbol] = set()
        self.has_group_size = False
        # What statements such as `layout(points) in;` have set, each under its condition.
        self.stage_layouts: dict[tuple[Storage, str], list[tuple[object, Condition]]] = {}
        self.blocks: dict[str, list[tuple[Storage, Condition]]] = {}  # by the block's own name
        self.pointees: dict[Type, Symbol] = {}  # the memory behind each type of buffer reference
        self.redeclared: dict[Symbol, tuple[frozenset[str], Condition]] = {}  # with their layouts
        self.splits: dict[Statement, int] = {}  # how often each has been copied into two arms
        self._builtins: dict[str, Symbol | None] = {}
        self.lenient = self.dialect.has_unknown_extension

    def error(self, node: Node, message: str) -> None:
        self.problems += 1
        self.report.error(node.span, message, self.condition)

    def doubt(self, node: Node, message: str) -> None:
        """An error, unless an extension that we do not know may be what allows it."""
        if self.lenient:
            self.problems += 1
        else:
            self.error(node, message)

    def undeclared(self, node: Node, name: str, message: str, known: Iterable[str] = ()) -> None:
        """`known` holds names that may have been meant, besides those in scope."""
        if name in self.unsure_names or self.lenient:
            self.problems += 1
            if name in self.open_macros:
                message = f"'{name}' is set at run time and has no known type; kept as written"
                self.report.warn(node.span, message)
        else:
            if message.endswith("not declared"):
                hint = "; if it is set at run time, use --keep-macro"
                message += suggestion(name, [*self.scopes.names(), *known]) or hint * (
                    name.isupper() and bool(self.open_macros)
                )
            self.error(node, message)
            if self.condition is ALWAYS:
                self.unsure_names.add(name)  # one error for a name is enough

    def require(self, node: Node, rule: str, feature: str) -> bool:
        """Report a feature that the dialect lacks."""
        if not self.dialect.allows(rule):
            self.doubt(node, f"{feature} {unavailable(self.dialect, [rule])}")
        return self.dialect.allows(rule)

    def untyped(self, node: Expression) -> Expression:
        """Give up on an expression. It stays as written, and so do the variables in it."""
        self.problems += 1
        self.pin(node)
        return node if node.type is UNKNOWN else node.replace(type=UNKNOWN)

    def pin(self, node: Node) -> None:
        pending = node.children()
        while pending:
            part = pending.pop()
            if isinstance(part, Reference) and part.symbol:
                self.pinned += [] if part.symbol.pinned else [part.symbol]
                part.symbol.pinned = True
            elif not (isinstance(part, Expression) and part.type is UNKNOWN):  # done already
                pending += part.children()

    def open_value(self, name: str) -> Symbol | None:
        """An open macro used as a value is a constant that is only known at run time."""
        type_ = (
            INT if name.startswith(("GL_", "__VERSION__")) else self.open_macros.get(name, UNKNOWN)
        )
        if type_ is UNKNOWN:
            return None
        constant, words = Constancy(is_open=True), frozenset({"const"})
        symbol = Symbol(name, type_, Storage.GLOBAL, None, words, {}, constant, builtin=True)
        return self._builtins.setdefault(name, symbol)

    def builtin(self, name: str) -> Symbol | None:
        if name not in self._builtins:
            self._builtins[name] = _builtin_symbol(name, self.dialect)
        return self._builtins[name]


def _builtin_symbol(name: str, dialect: Dialect) -> Symbol | None:
    entry = builtin_variable(name, dialect)
    if entry is None:
        return None
    precision = entry.precision if dialect.has_precision else None
    if entry.storage != "const":
        storage = Storage(entry.storage)
        return Symbol(name, entry.type, storage, precision, entry.qualifiers, builtin=True)
    constant, words = Constancy(None, entry.value, not entry.is_fixed), frozenset({"const"})
    return Symbol(name, entry.type, Storage.GLOBAL, precision, words, {}, constant, builtin=True)


def quote(node: Expression) -> str:
    text = ExpressionPrinter().expression(node)
    return f"'{text if len(text) <= _QUOTE_WIDTH else text[: _QUOTE_WIDTH - 3] + '...'}'"


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that may be misspelt."""
    from difflib import get_close_matches

    spellings = {each.lower(): each for each in known if each != name}
    near = get_close_matches(name.lower(), spellings, 1, cutoff=0.75)
    return f"; did you mean '{spellings[near[0]]}'?" if near else ""
