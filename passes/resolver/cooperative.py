"""Cooperative matrices: their template arguments, constructors and functions."""

from __future__ import annotations

from attrs import evolve

from glslopt.analysis.constants import is_constant, is_open
from glslopt.backends.glsl.expressions import ExpressionPrinter
from glslopt.language.builtins.entries import Builtin
from glslopt.language.kinds import Kind
from glslopt.language.signatures import Formal
from glslopt.language.types import (
    BOOL,
    INT,
    UINT,
    UNKNOWN,
    Array,
    Cooperative,
    Numeric,
    Type,
    numeric,
)
from glslopt.passes.resolver import expressions, type_specs
from glslopt.passes.resolver.context import Context, quote
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression
from glslopt.tree.symbols import Storage

_Arguments = tuple[nodes.TypeSpec | Expression, ...]

_MEMORY = (Storage.BUFFER, Storage.SHARED)
_USES = ("gl_MatrixUseA", "gl_MatrixUseB", "gl_MatrixUseAccumulator")
_NV_KINDS = {"fcoopmatNV": "float", "icoopmatNV": "int", "ucoopmatNV": "uint"}


def matrix_type(context: Context, spec: nodes.TypeSpec) -> tuple[_Arguments, Type]:
    """`coopmat<type, scope, rows, columns, use>` or `fcoopmatNV<bits, scope, rows, columns>`."""
    problems = context.problems
    arguments = [
        type_specs.type_spec(context, each)
        if isinstance(each, nodes.TypeSpec)
        else expressions.value(context, each)
        for each in spec.arguments
    ]
    numbers = [each for each in arguments if isinstance(each, Expression)]
    is_nv = spec.name in _NV_KINDS
    if len(numbers) != 4 or numbers != arguments[not is_nv :]:
        wanted = "bits, scope, rows, columns" if is_nv else "type, scope, rows, columns, use"
        context.doubt(spec, f"this type is written '{spec.name}<{wanted}>'")
        return tuple(arguments), UNKNOWN
    what = f"an argument of '{spec.name}'"
    values = [type_specs.integer_constant(context, each, what) for each in numbers]
    element = _nv_element(spec.name, values.pop(0)) if is_nv else arguments[0].type
    use = None if is_nv else values.pop()
    if problems != context.problems:
        return tuple(arguments), UNKNOWN
    if not (isinstance(element, Numeric) and element.is_scalar and element is not BOOL):
        context.doubt(arguments[0], f"the elements of a {spec.name} must be integers or floats")
    elif use not in (None, 0, 1, 2):
        context.doubt(numbers[-1], f"a matrix's use must be one of {', '.join(_USES)}")
    else:
        shape = list(zip(numbers[is_nv:], values, strict=False))
        sizes = tuple([None if is_open(node) else value for node, value in shape])
        texts = [ExpressionPrinter().expression(n) if is_open(n) else str(v) for n, v in shape]
        texts = [element.name, *texts, *([] if use is None else [_USES[use]])]
        name = f"{spec.name}<{', '.join(texts)}>"
        parts = [part for node, _ in shape if is_open(node) for part in node.walk()]
        constants = frozenset([part.symbol for part in parts if isinstance(part, nodes.Reference)])
        return tuple(arguments), Cooperative(name, element, sizes, use, constants)
    return tuple(arguments), UNKNOWN


def _nv_element(name: str, bits: int | None) -> Type:
    stem = _NV_KINDS[name]
    spelling = "double" if (stem, bits) == ("float", 64) else f"{stem}{bits}_t"
    return next((numeric(k) for k in Kind if k == (stem if bits == 32 else spelling)), UNKNOWN)


def constructor_problem(type_: Cooperative, arguments: list[Expression]) -> str | None:
    given = arguments[0].type if len(arguments) == 1 else None
    if isinstance(given, Cooperative):
        return None if given.has_shape_of(type_) else f"cannot take a {given}"
    is_scalar = isinstance(given, Numeric) and given.is_scalar
    return None if is_scalar else "takes one scalar, or one matrix of its own shape"


def overload(
    context: Context, node: nodes.Call, generic: Builtin, arguments: list[Expression]
) -> Builtin | None:
    """The form of `coopMatLoad`, `coopMatStore` or `coopMatMulAdd` that these arguments ask for."""
    types, is_nv = [each.type for each in arguments], node.name.endswith("NV")
    if "MulAdd" in node.name:
        match types:
            case [Cooperative() as a, Cooperative() as b, Cooperative() as c, *rest] if len(
                rest
            ) <= (not is_nv):
                if not _can_multiply(a, b, c):
                    context.doubt(node, f"'{node.name}' cannot work out {a} * {b} + {c}")
                formals = (*map(Formal, types[:3]), *[Formal(INT, constant=True) for _ in rest])
                return evolve(generic, result=c, formals=formals)
        context.doubt(node, f"'{node.name}' takes three cooperative matrices")
        return None
    match types:
        case [Cooperative() as matrix, Array() as memory, _, _, _]:
            root = nodes.root_of(arguments[1])
            if not (root and root.symbol and root.symbol.storage in _MEMORY):
                context.doubt(node, f"{quote(arguments[1])} must be in a buffer or shared")
            loads = "Load" in node.name
            formals = (
                Formal(matrix, "out" if loads else "in"),
                Formal(memory, "in" if loads else "inout"),
                Formal(UINT),
                Formal(UINT),
                Formal(BOOL if is_nv else INT, constant=is_constant(arguments[4])),
            )
            return evolve(generic, formals=formals)
    context.doubt(node, f"'{node.name}' takes a matrix, an array, an offset, a stride and a layout")
    return None


def _can_multiply(a: Cooperative, b: Cooperative, c: Cooperative) -> bool:
    (_, rows, inner), (_, height, columns) = a.sizes, b.sizes
    pairs = (inner, height), (rows, c.sizes[1]), (columns, c.sizes[2])
    fits = all(x == y or None in (x, y) for x, y in pairs)
    return fits and (a.use, b.use, c.use) in ((0, 1, 2), (None, None, None))
