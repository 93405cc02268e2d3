"""The syntax tree. Nodes are immutable and compared by identity.

The parser leaves types UNKNOWN and symbols None, and VariableResolver fills them in. What it cannot
type (an unknown extension, an invalid arm of an open conditional) stays that way.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from enum import IntFlag
from typing import Any, ClassVar, Self

from attrs import Attribute, evolve, field, frozen

from glslopt.language.builtins.entries import Builtin
from glslopt.language.dialect import Dialect
from glslopt.language.precision import AnyPrecision
from glslopt.language.types import UNKNOWN, Pointer, Struct, Type
from glslopt.language.values import Scalar
from glslopt.tree import node_methods
from glslopt.tree.conditions import ALWAYS, Condition
from glslopt.tree.interface import Interface
from glslopt.tree.source import NO_SPAN, Diagnostic, Source, Span
from glslopt.tree.symbols import FunctionSymbol, Symbol
from glslopt.tree.text_needs import NO_NEEDS, TextNeeds

_CHILD = {"child": True}  # marks a field that holds a node, None, or a tuple of nodes


@frozen(eq=False, repr=False)
class Node:
    span: Span = field(default=NO_SPAN, kw_only=True)

    field_names: ClassVar[tuple[str, ...]] = ("span",)
    child_fields: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        attributes: tuple[Attribute[Any], ...] = cls.__attrs_attrs__
        cls.field_names = tuple(a.name for a in attributes)
        cls.child_fields = tuple(a.name for a in attributes if a.metadata)

    def __init_subclass__(cls) -> None:
        node_methods.install(cls, Node.children, node_methods.children)
        node_methods.install(cls, Node.replace, node_methods.replace)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.span.line}:{self.span.column}>"

    def children(self) -> list[Node]:
        """The nodes directly below, in source order."""
        return []

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if node.child_fields:
                pending += node.children()[::-1]

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return evolve(self, **changes)


# Expressions


class Access(IntFlag):
    READ = 1
    WRITE = 2
    READ_WRITE = 3


@frozen(eq=False, repr=False)
class Expression(Node):
    type: Type = field(default=UNKNOWN, kw_only=True)


@frozen(eq=False, repr=False)
class Constant(Expression):
    """A scalar literal. Passes may make negative ones."""

    value: Scalar
    hexadecimal: bool = False


@frozen(eq=False, repr=False)
class Reference(Expression):
    """A variable's name. `access` tells whether it is the root of an assignment's target."""

    name: str
    symbol: Symbol | None = None
    access: Access = Access.READ


@frozen(eq=False, repr=False)
class Unary(Expression):
    op: str  # + - ! ~
    operand: Expression = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class Increment(Expression):
    op: str  # ++ or --
    target: Expression = field(metadata=_CHILD)
    prefix: bool = False


@frozen(eq=False, repr=False)
class Binary(Expression):
    op: str
    left: Expression = field(metadata=_CHILD)
    right: Expression = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class Assign(Expression):
    op: str  # = += -= ...
    target: Expression = field(metadata=_CHILD)
    value: Expression = field(metadata=_CHILD)

    @property
    def self_referencing(self) -> bool:
        """Whether the stored value is computed from the variable that it is stored in."""
        stored = root_of(self.target)
        if stored is None or stored.symbol is None:
            return False
        return stored.access is Access.READ_WRITE or any(
            isinstance(node, Reference) and node.symbol is stored.symbol
            for node in self.value.walk()
        )


@frozen(eq=False, repr=False)
class Ternary(Expression):
    condition: Expression = field(metadata=_CHILD)
    then: Expression = field(metadata=_CHILD)
    otherwise: Expression = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class Comma(Expression):
    left: Expression = field(metadata=_CHILD)
    right: Expression = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class Call(Expression):
    name: str
    arguments: tuple[Expression, ...] = field(default=(), metadata=_CHILD)
    function: FunctionSymbol | Builtin | None = None


@frozen(eq=False, repr=False)
class SubroutineCall(Expression):
    """A call through a subroutine uniform. `function` is the subroutine type's signature."""

    selector: Expression = field(metadata=_CHILD)
    arguments: tuple[Expression, ...] = field(default=(), metadata=_CHILD)
    function: FunctionSymbol | None = None


@frozen(eq=False, repr=False)
class Construct(Expression):
    spec: TypeSpec = field(metadata=_CHILD)
    arguments: tuple[Expression, ...] = field(default=(), metadata=_CHILD)


@frozen(eq=False, repr=False)
class Convert(Expression):
    """An implicit conversion, made visible by the resolver."""

    operand: Expression = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class InitializerList(Expression):
    """`{a, b}`: one item for each element, member, column or lane of its type."""

    items: tuple[Expression, ...] = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class Member(Expression):
    base: Expression = field(metadata=_CHILD)
    name: str


@frozen(eq=False, repr=False)
class Swizzle(Expression):
    base: Expression = field(metadata=_CHILD)
    lanes: tuple[int, ...]
    alphabet: str = "xyzw"


@frozen(eq=False, repr=False)
class Index(Expression):
    base: Expression = field(metadata=_CHILD)
    index: Expression = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class Length(Expression):
    """`base.length()`"""

    base: Expression = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class Binding(Expression):
    """A loop condition that declares a variable: `while (bool more = step())`."""

    declaration: Declaration = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class Text(Expression):
    """Kept as written: a string, or a literal from an extension that we do not know."""

    text: str


Accessor = Member | Swizzle | Index


def root_of(place: Expression) -> Reference | None:
    """The variable that a chain of members, swizzles and indices starts from."""
    while isinstance(place, Accessor):
        place = place.base
    return place if isinstance(place, Reference) else None


def pointer_of(node: Expression) -> Expression | None:
    """The buffer reference `p`, if this is the block that it points to.

    `p.x` is held as `Member(Index(memory, p), "x")`. `memory` is a made-up buffer variable that
    stands for every block of that type, and has the block's qualifiers and layout.
    """
    return node.index if type(node) is Index and type(node.index.type) is Pointer else None


def short_circuits(node: Expression) -> bool:
    """Whether the operands after the first may not be evaluated."""
    return node.op in ("&&", "||") if type(node) is Binary else type(node) is Ternary


def with_operands(node: Expression, operands: Sequence[Expression]) -> Expression:
    if type(node) is Binary:
        return node.replace(left=operands[0], right=operands[1])
    if isinstance(node, (Call, Construct)):
        return node.replace(arguments=tuple(operands))
    if isinstance(node, InitializerList):
        return node.replace(items=tuple(operands))
    return node.replace(**dict(zip(node.child_fields, operands, strict=True)))


def with_access(place: Expression, access: Access) -> Expression:
    """The same place, marked as one that is read, written or both."""
    if isinstance(place, Reference):
        return place if place.access is access else place.replace(access=access)
    if isinstance(place, Accessor):
        base = with_access(place.base, access)
        return place if base is place.base else place.replace(base=base)
    return place


# Parts of declarations


@frozen(eq=False, repr=False)
class Dimension(Node):
    """`[size]` or `[]`"""

    size: Expression | None = field(default=None, metadata=_CHILD)


@frozen(eq=False, repr=False)
class QualifierArgument(Node):
    """`location = 0` or `std140` in a layout, or a type's name in `subroutine(...)`."""

    name: str
    value: Expression | None = field(default=None, metadata=_CHILD)


@frozen(eq=False, repr=False)
class Qualifier(Node):
    word: str
    arguments: tuple[QualifierArgument, ...] = field(default=(), metadata=_CHILD)


@frozen(eq=False, repr=False)
class TypeSpec(Node):
    """A type as written. With `members` it also defines a struct, whose name may be empty."""

    name: str
    members: tuple[Declaration, ...] = field(default=(), metadata=_CHILD)
    dimensions: tuple[Dimension, ...] = field(default=(), metadata=_CHILD)
    type: Type = UNKNOWN
    # Of a template, such as `coopmat<float, ...>`: types and expressions.
    arguments: tuple[TypeSpec | Expression, ...] = field(default=(), metadata=_CHILD)


@frozen(eq=False, repr=False)
class Variable(Node):
    """One declared name. Members of structs and of named blocks have no symbol."""

    name: str
    dimensions: tuple[Dimension, ...] = field(default=(), metadata=_CHILD)
    initializer: Expression | None = field(default=None, metadata=_CHILD)
    symbol: Symbol | None = None


@frozen(eq=False, repr=False)
class Parameter(Node):
    qualifiers: tuple[Qualifier, ...] = field(metadata=_CHILD)
    spec: TypeSpec = field(metadata=_CHILD)
    variable: Variable = field(metadata=_CHILD)  # its name is empty when the parameter has none


# Statements and declarations


@frozen(eq=False, repr=False)
class Statement(Node):
    # A function or a simple statement that could not be typed, as in an invalid arm, but that
    # reaches only what it names. It stays whole, and the code around it is optimized.
    is_opaque: bool = field(default=False, kw_only=True)


@frozen(eq=False, repr=False)
class Block(Statement):
    """Braces. The body of every branch and loop is one, with or without braces in the source."""

    statements: tuple[Statement, ...] = field(default=(), metadata=_CHILD)


@frozen(eq=False, repr=False)
class ExpressionStatement(Statement):
    expression: Expression = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class If(Statement):
    condition: Expression = field(metadata=_CHILD)
    then: Block = field(metadata=_CHILD)
    otherwise: Block | None = field(default=None, metadata=_CHILD)
    attributes: str = ""  # such as [[flatten]]


@frozen(eq=False, repr=False)
class Loop(Statement):
    """`form` is for, while or do. Only a for loop has `init` and `step`, or lacks a condition."""

    form: str
    init: Statement | None = field(metadata=_CHILD)
    condition: Expression | None = field(metadata=_CHILD)
    step: Expression | None = field(metadata=_CHILD)
    body: Block = field(metadata=_CHILD)
    attributes: str = ""  # such as [[unroll]]


@frozen(eq=False, repr=False)
class Switch(Statement):
    """The labels are Case statements among the others in `body`."""

    selector: Expression = field(metadata=_CHILD)
    body: Block = field(metadata=_CHILD)
    attributes: str = ""


@frozen(eq=False, repr=False)
class Case(Statement):
    value: Expression | None = field(default=None, metadata=_CHILD)  # None for `default`


@frozen(eq=False, repr=False)
class Break(Statement):
    pass


@frozen(eq=False, repr=False)
class Continue(Statement):
    pass


@frozen(eq=False, repr=False)
class Discard(Statement):
    keyword: str = "discard"  # or demote, terminateInvocation, or one that ends an any-hit shader


@frozen(eq=False, repr=False)
class Return(Statement):
    value: Expression | None = field(default=None, metadata=_CHILD)


@frozen(eq=False, repr=False)
class Declaration(Statement):
    """Variables, members, or a struct on its own."""

    qualifiers: tuple[Qualifier, ...] = field(metadata=_CHILD)
    spec: TypeSpec = field(metadata=_CHILD)
    variables: tuple[Variable, ...] = field(default=(), metadata=_CHILD)
    condition: Condition = ALWAYS  # when a member exists; other declarations go in a Variant


@frozen(eq=False, repr=False)
class Function(Statement):
    """A definition, or a prototype when it has no body."""

    qualifiers: tuple[Qualifier, ...] = field(metadata=_CHILD)
    result: TypeSpec = field(metadata=_CHILD)
    name: str
    parameters: tuple[Parameter, ...] = field(default=(), metadata=_CHILD)
    body: Block | None = field(default=None, metadata=_CHILD)
    symbol: FunctionSymbol | None = None
    fully_typed: bool = True  # False when more than opaque statements could not be typed
    default_precisions: tuple[AnyPrecision, AnyPrecision] = (None, None)  # of float and int, in it
    attributes: str = ""  # such as [[maximally_reconverges]]


@frozen(eq=False, repr=False)
class InterfaceBlock(Statement):
    qualifiers: tuple[Qualifier, ...] = field(metadata=_CHILD)
    name: str
    members: tuple[Declaration, ...] = field(metadata=_CHILD)
    instance: Variable | None = field(default=None, metadata=_CHILD)
    type: Struct | None = None
    pointee: Symbol | None = None  # with `buffer_reference`: the memory that `pointer_of` tells of

    @property
    def symbols(self) -> list[Symbol]:
        """The instance, or the members of a block that has none."""
        members = [variable for member in self.members for variable in member.variables]
        return [
            each.symbol for each in ([self.instance] if self.instance else members) if each.symbol
        ]


@frozen(eq=False, repr=False)
class QualifierStatement(Statement):
    """`invariant gl_Position;`, or defaults for the stage such as `layout(points) in;`."""

    qualifiers: tuple[Qualifier, ...] = field(metadata=_CHILD)
    targets: tuple[Reference, ...] = field(default=(), metadata=_CHILD)


@frozen(eq=False, repr=False)
class DefaultPrecision(Statement):
    precision: str
    spec: TypeSpec = field(metadata=_CHILD)


@frozen(eq=False, repr=False)
class Directive(Statement):
    """A line that the driver or the host must see: #extension, #pragma, a comment that stays...

    One that starts with a space goes at the end of the line before it.
    """

    text: str


@frozen(eq=False, repr=False)
class Arm(Node):
    """Taken when `condition` holds and no earlier arm was taken. `#else` is ALWAYS."""

    condition: Condition = ALWAYS
    statements: tuple[Statement, ...] = field(default=(), metadata=_CHILD)


@frozen(eq=False, repr=False)
class Variant(Statement):
    """A preprocessor conditional that stays open. It makes no scope, and may take no arm."""

    arms: tuple[Arm, ...] = field(metadata=_CHILD)

    @property
    def is_exhaustive(self) -> bool:
        return bool(self.arms) and self.arms[-1].condition == ALWAYS


@frozen(eq=False, repr=False)
class Verbatim(Statement):
    """A statement that we cannot parse, kept as text. It may do anything to what it names."""

    text: str
    names: frozenset[str] = frozenset()
    is_rewritten: bool = False  # the host puts other text in its place, which may name anything


@frozen(eq=False, repr=False)
class Program(Node):
    """One shader, with what the passes have found out about it so far."""

    statements: tuple[Statement, ...] = field(metadata=_CHILD)
    dialect: Dialect
    source: Source
    version_line: str = ""  # empty when the source has none
    licences: tuple[str, ...] = ()  # and the other comments that stand at the top
    diagnostics: tuple[Diagnostic, ...] = ()
    # The settings of open macros under which the shader is known to be invalid.
    invalid_when: Condition = ~ALWAYS
    # Names that text out of our sight may use or define, so that none is renamed or taken.
    reserved: frozenset[str] = frozenset()
    # Macros that are set at run time, each with its type as a value, if that can be told.
    open_macros: Mapping[str, Type] = field(factory=dict)
    conditionals: tuple[Span, ...] = ()  # the open ones, each from its #if to its #endif
    lookups: tuple[tuple[str, Source | None], ...] = ()  # each path that an #include tried
    resolved: bool = False  # set by VariableResolver
    interface: Interface | None = None  # set by InterfaceGenerator
    unused: frozenset[Node] = frozenset()  # set by UnusedVariableLocator, for NodeRemover
    # A source with several stages has no statements of its own, but a Program for each stage.
    sections: tuple[Program, ...] = field(default=(), metadata=_CHILD)
    # Such a stage cannot be resolved until InterfaceGenerator has declared what it inherits.
    lacks_declarations: bool = False
    needs: TextNeeds = NO_NEEDS
    external_licences: tuple[str, ...] = ()  # those that go to a file of their own

    def with_sections(self, sections: Sequence[Program]) -> Program:
        return self.replace(
            statements=(),
            sections=tuple(sections),
            diagnostics=tuple(dict.fromkeys(d for each in sections for d in each.diagnostics)),
        )

    def require_resolved(self, user: object) -> None:
        if self.sections or self.lacks_declarations:
            raise ValueError(
                f"this source has several stages, so {type(user).__name__} needs a Pipeline "
                "in which InterfaceGenerator runs before it"
            )
        if not self.resolved:
            raise ValueError(f"{type(user).__name__} needs VariableResolver to run before it")

    def require_interface(self, user: object) -> Interface:
        self.require_resolved(user)
        if self.interface is None:
            raise ValueError(f"{type(user).__name__} needs InterfaceGenerator to run before it")
        return self.interface


def is_hosted(statement: Statement) -> bool:
    """Whether the host supplies this global statement. Passes see it, and printers leave it out."""
    return statement.span.source.hosted


def declares_interface(statement: Statement) -> bool:
    """Whether a global statement declares inputs, outputs, uniforms or buffers."""
    words = ("uniform", "buffer", "attribute", "varying", "in", "out")
    return isinstance(statement, (Declaration, InterfaceBlock)) and any(
        qualifier.word in words for qualifier in statement.qualifiers
    )


def flatten(statements: tuple[Statement, ...]) -> Iterator[Statement]:
    """The statements of one scope, with those of every arm in place of each Variant."""
    return _with_arms(statements) if Variant in map(type, statements) else iter(statements)


def _with_arms(statements: tuple[Statement, ...]) -> Iterator[Statement]:
    pending = list(statements[::-1])
    while pending:
        statement = pending.pop()
        if isinstance(statement, Variant):
            pending += [each for arm in statement.arms for each in arm.statements][::-1]
        else:
            yield statement
