"""Types as written: names, array sizes, struct definitions, qualifiers and precision."""

from __future__ import annotations

from glslopt.analysis.constants import is_constant, is_open, value_of
from glslopt.language import keywords
from glslopt.language.builtins.variables import builtin_struct
from glslopt.language.dialect import unavailable
from glslopt.language.precision import PRECISIONS, AnyPrecision, OpenPrecision, Precision
from glslopt.language.types import (
    INT,
    UINT,
    UNKNOWN,
    VOID,
    Array,
    Field,
    Numeric,
    Opaque,
    Struct,
    Type,
    array_of,
    array_of_unknown_size,
    builtin_type,
    contains,
    innermost,
    is_unsized,
)
from glslopt.passes.resolver import cooperative, expressions, names, qualifier_rules
from glslopt.passes.resolver.context import Context, quote
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS, defined

_ARRAYS_OF_ARRAYS = "430 | 310es | GL_ARB_arrays_of_arrays"
_NO_PRECISION = ("subroutine", "scene", "query", "hit")
_NO_WORDS = frozenset[str]()


class Qualified:
    """A resolved list of qualifiers."""

    __slots__ = ("layout", "nodes", "open_layout", "precision", "words")

    def __init__(self, context: Context, written: tuple[nodes.Qualifier, ...]) -> None:
        self.layout: dict[str, int | None] = {}
        self.open_layout = False  # some value in it is only a default, or is not known
        if not written:  # most declarations
            self.words, self.nodes, self.precision = _NO_WORDS, written, None
            return
        self.words = frozenset([qualifier.word for qualifier in written])
        self.nodes = tuple(
            [self._resolve(context, q) if q.word == "layout" else q for q in written]
        )
        self.precision = next((Precision(q.word) for q in written if q.word in PRECISIONS), None)
        if "writeonly" in self.words or "readonly" in self.words:
            context.has_memory_qualifiers = True

    def _resolve(self, context: Context, qualifier: nodes.Qualifier) -> nodes.Qualifier:
        arguments = []
        for argument in qualifier.arguments:
            number = None
            if argument.value is not None:
                written = expressions.value(context, argument.value)
                what = f"the value of '{argument.name}'"
                number = integer_constant(context, written, what, any_width=True)
                self.open_layout = self.open_layout or number is None or is_open(written)
                argument = argument.replace(value=written)
            self.layout.pop(argument.name.lower(), None)  # the last one counts, so keep the order
            self.layout[argument.name.lower()] = number
            arguments.append(argument)
        return qualifier.replace(arguments=tuple(arguments))


def integer_constant(
    context: Context, node: nodes.Expression, what: str, any_width: bool = False
) -> int | None:
    """The value, or its default if it is open. None when it has none, reported if that is wrong."""
    if node.type is UNKNOWN:
        return None
    commas = context.dialect.allows("100-100es")
    is_integer = isinstance(node.type, Numeric) and node.type.is_scalar and node.type.is_integer
    if not (is_integer if any_width else node.type in (INT, UINT)) or not is_constant(node, commas):
        context.error(node, f"{what} must be a constant integer, but {quote(node)} is not")
        return None
    value = value_of(node)
    return None if value is None else int(value[0])


def type_spec(context: Context, spec: nodes.TypeSpec) -> nodes.TypeSpec:
    members, arguments = spec.members, spec.arguments
    if members:
        members, type_ = _define_struct(context, spec)
    elif spec.name in keywords.TEMPLATES and spec.name in keywords.words(context.dialect).types:
        arguments, type_ = cooperative.matrix_type(context, spec)
    else:
        type_ = _named_type(context, spec)
    dimensions = spec.dimensions
    if dimensions:
        context.require(spec, expressions.WHOLE_ARRAYS + " | 100es", "a size on an array's type")
        dimensions, type_ = with_dimensions(context, dimensions, type_)
    return spec.replace(members=members, dimensions=dimensions, type=type_, arguments=arguments)


def _named_type(context: Context, spec: nodes.TypeSpec) -> Type:
    name, dialect = spec.name, context.dialect
    if name in keywords.words(dialect).types:
        return builtin_type(name)
    meaning = context.scopes.lookup(name, context.condition) or builtin_struct(name, dialect)
    if isinstance(meaning, Type):
        return meaning
    if meaning is not None:
        context.error(spec, f"'{name}' is not a type")
    elif rule := keywords.needs(name):
        context.undeclared(spec, name, f"'{name}' {unavailable(dialect, [rule])}")
    else:
        context.undeclared(
            spec, name, f"the type '{name}' is not declared", keywords.words(dialect).types
        )
    return UNKNOWN


def with_dimensions(
    context: Context, dimensions: tuple[nodes.Dimension, ...], element: Type
) -> tuple[tuple[nodes.Dimension, ...], Type]:
    """The first dimension is the outermost."""
    if not dimensions:
        return dimensions, element
    if len(dimensions) > 1 or isinstance(element, Array):
        context.require(dimensions[-1], _ARRAYS_OF_ARRAYS, "an array of arrays")
    if element is VOID:
        context.error(dimensions[0], "there are no arrays of void")
    resolved, type_, known = [], element, element is not UNKNOWN and element is not VOID
    for dimension in reversed(dimensions):
        size, open_size = None, False
        if dimension.size is not None:
            problems = context.problems
            written = expressions.value(context, dimension.size)
            size = integer_constant(context, written, "an array's size")
            open_size = is_open(written)
            if size is not None and size < 1 and not open_size:
                context.error(written, f"an array's size must be at least 1, but this is {size}")
            known = known and problems == context.problems
            dimension = dimension.replace(size=written)
        resolved.append(dimension)
        is_unknown = dimension.size is not None and (size is None or size < 1)
        type_ = array_of_unknown_size(type_) if is_unknown else array_of(type_, size, open_size)
    return tuple(resolved[::-1]), type_ if known else UNKNOWN


def sized_like(declared: Type, given: Type) -> Type:
    """Fill in an array type's missing sizes from the type of its initializer."""
    if isinstance(declared, Array) and isinstance(given, Array):
        sized = given if declared.size is None else declared
        whole = array_of(sized_like(declared.element, given.element), sized.size, sized.is_open)
        return array_of_unknown_size(whole.element) if sized.is_unknown else whole
    return declared


def members_of(
    context: Context, members: tuple[nodes.Declaration, ...]
) -> tuple[tuple[nodes.Declaration, ...], tuple[Field, ...], list[Qualified]]:
    """The declarations resolved, the fields that they make, and the qualifiers of each one."""
    resolved, fields, qualifiers = [], dict[str, Field](), []
    outer = context.condition
    for member in members:
        conditional = member.condition != ALWAYS
        context.condition = outer & member.condition if conditional else outer
        qualified, spec = Qualified(context, member.qualifiers), type_spec(context, member.spec)
        if spec.members:
            context.require(spec, "110-110", "a struct defined inside another")
        precision = precision_of(context, qualified, spec)
        qualifiers.append(qualified)
        variables = []
        for variable in member.variables:
            dimensions, type_ = with_dimensions(context, variable.dimensions, spec.type)
            if variable.name in fields:
                context.error(variable, f"there is already a member '{variable.name}'")
            elif type_ is VOID:
                context.error(variable, f"'{variable.name}' cannot be void")
            field = Field(
                variable.name, type_, precision, qualified.words, qualified.layout, conditional
            )
            fields.setdefault(variable.name, field)
            variables.append(nodes.Variable(variable.name, dimensions, span=variable.span))
        resolved.append(
            nodes.Declaration(
                qualified.nodes, spec, tuple(variables), member.condition, span=member.span
            )
        )
    context.condition = outer
    return tuple(resolved), tuple(fields.values()), qualifiers


def _define_struct(
    context: Context, spec: nodes.TypeSpec
) -> tuple[tuple[nodes.Declaration, ...], Type]:
    members, fields, _ = members_of(context, spec.members)
    for declaration in members:
        if declaration.qualifiers:
            qualifier_rules.check_on(context, declaration.qualifiers, qualifier_rules.STRUCT_MEMBER)
        for variable in declaration.variables:
            names.check_name(context, variable, variable.name)
    for member in fields:
        if contains(member.type, is_unsized):
            context.error(spec, f"the member '{member.name}' needs a size")
    struct = Struct(spec.name or "struct", fields)
    return members, names.declare_type(context, spec, struct) if spec.name else struct


def precision_family(type_: Type) -> str | None:
    """The name that a default precision for this type goes by, or None if it can have none."""
    base = innermost(type_)
    if isinstance(base, Numeric):
        return {"float": "float", "int": "int", "uint": "int"}.get(base.kind)
    return base.name if isinstance(base, Opaque) and base.family not in _NO_PRECISION else None


def set_default_precisions(context: Context) -> None:
    dialect = context.dialect
    defaults = {"float": "highp", "int": "highp", "atomic_uint": "highp"}
    if dialect.es or dialect.maybe_es:
        defaults |= dict.fromkeys(("sampler2D", "samplerCube", "samplerExternalOES"), "lowp")
        if dialect.stage == "frag":
            defaults["int"] = "mediump"
            del defaults["float"]
    for family, precision in defaults.items():
        context.scopes.declare(f"precision {family}", Precision(precision), ALWAYS)


def precision_of(context: Context, qualified: Qualified, spec: nodes.TypeSpec) -> AnyPrecision:
    dialect = context.dialect
    if qualified.precision and spec.type not in (UNKNOWN, VOID) and not precision_family(spec.type):
        context.error(spec, f"{spec.type} cannot be '{qualified.precision}'; it has no precision")
    if not dialect.has_precision or (family := precision_family(spec.type)) is None:
        return None
    precision = qualified.precision or default_of(context, family)
    if precision is None and dialect.es:
        if family not in context.unsure_names:
            context.doubt(
                spec, f"{family} has no precision here; add 'precision mediump {family};'"
            )
        context.unsure_names.add(family)
    return precision


def default_of(context: Context, family: str) -> AnyPrecision:
    dialect = context.dialect
    if not dialect.has_precision:
        return None
    where = context.condition & defined("GL_ES") if dialect.maybe_es else context.condition
    entries = context.scopes.visible(f"precision {family}", where)
    options = [p for p in PRECISIONS if any(entry.meaning == p for entry in entries)]
    if not options:
        return Precision.HIGH if dialect.vulkan else None
    if len(options) == 1:
        return options[0]
    return OpenPrecision.between(options[0], options[-1], tuple(entries))
