"""Reading and writing the declarations of varyings before names are bound."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from glslopt.language.dialect import Dialect
from glslopt.language.types import INT, Numeric, builtin_type
from glslopt.tree import nodes
from glslopt.tree.nodes import Declaration, InterfaceBlock, Program, Qualifier, Statement
from glslopt.tree.visitor import Visitor

Interfacing = Declaration | InterfaceBlock
ARRAYED_INPUTS = ("tesc", "tese", "geom")
INTERPOLATION = frozenset({"flat", "smooth", "noperspective"})
PREFIXES = {"vert": "v", "tesc": "tc", "tese": "te", "geom": "g", "frag": "f", "comp": "c"}
IN_AND_OUT = "130 | 300es"
# Before 4.20 qualifiers must come in this order.
_ORDER = (
    "precise invariant flat smooth noperspective layout centroid sample patch "
    "in out attribute varying lowp mediump highp"
).split()


def words_of(node: Interfacing) -> set[str]:
    return {qualifier.word for qualifier in node.qualifiers}


def direction_of(node: Statement, stage: str) -> str | None:
    """`in` or `out`, for a declaration of the shader's own inputs or outputs."""
    if not isinstance(node, Interfacing) or any(n.startswith("gl_") for n in names_of(node)):
        return None
    words = words_of(node)
    if words & {"in", "out"}:
        return "in" if "in" in words else "out"
    if words & {"attribute", "varying"}:
        return "in" if "attribute" in words or stage == "frag" else "out"
    return None


def names_of(node: Statement) -> list[str]:
    """The variables and functions that a global statement brings into scope."""
    if isinstance(node, InterfaceBlock):
        members = [name for member in node.members for name in names_of(member)]
        return [node.instance.name] if node.instance else members
    if isinstance(node, Declaration):
        return [variable.name for variable in node.variables]
    return [node.name] if isinstance(node, nodes.Function) else []


def global_names(program: Program, direction: str | None = None) -> set[str]:
    return {
        name
        for statement in nodes.flatten(program.statements)
        if direction in (None, direction_of(statement, program.dialect.stage))
        for name in names_of(statement)
    }


def block_names(program: Program, direction: str) -> set[str]:
    blocks = (
        each for each in nodes.flatten(program.statements) if isinstance(each, InterfaceBlock)
    )
    return {block.name for block in blocks if direction in words_of(block)}


def mentions(node: nodes.Node) -> set[str]:
    found: set[str] = set()
    for part in node.walk():
        if isinstance(part, (nodes.Reference, nodes.Verbatim)):
            found |= part.names if isinstance(part, nodes.Verbatim) else {part.name}
    return found


def free_names(program: Program) -> set[str]:
    """The names that are used somewhere with no local of that name surely in scope."""
    finder = _FreeNames()
    finder.run(program)
    return finder.free


class _FreeNames(Visitor):
    def start(self, program: Program) -> None:
        self.free: set[str] = set()
        self.scopes: list[set[str]] = []

    def enter_block(self, node: nodes.Node) -> None:
        self.scopes.append(set())

    def leave_block(self, node: nodes.Node) -> None:
        self.scopes.pop()

    enter_function = enter_loop = enter_arm = enter_type_spec = enter_block
    leave_function = leave_loop = leave_arm = leave_type_spec = leave_block

    def leave_variable(self, node: nodes.Variable) -> None:
        for scope in self.scopes[-1:]:
            scope.add(node.name)

    def enter_reference(self, node: nodes.Reference | nodes.Verbatim) -> None:
        self.free |= mentions(node).difference(*self.scopes)

    enter_verbatim = enter_reference


def ordered(qualifiers: Iterable[Qualifier]) -> tuple[Qualifier, ...]:
    return tuple(sorted(qualifiers, key=lambda q: _ORDER.index(q.word) if q.word in _ORDER else -1))


def storage_word(direction: str, dialect: Dialect) -> str:
    if dialect.allows(IN_AND_OUT) or dialect.stage not in ("vert", "frag"):
        return direction
    if dialect.stage == "vert":
        return "attribute" if direction == "in" else "varying"
    return "varying" if direction == "in" else direction


def placed(layout: Mapping[str, int | None]) -> list[Qualifier]:
    """The part of a layout that both sides of a link must share."""
    arguments = [
        nodes.QualifierArgument(name, nodes.Constant(value, type=INT))
        for name in ("location", "component")
        if (value := layout.get(name)) is not None
    ]
    return [Qualifier("layout", tuple(arguments))] if arguments else []


def has_location(node: Interfacing) -> bool:
    return any(
        isinstance(part, nodes.QualifierArgument) and part.name.lower() == "location"
        for part in node.walk()
    )


def struct_definitions(program: Program) -> dict[str, nodes.TypeSpec]:
    declarations = [s for s in nodes.flatten(program.statements) if isinstance(s, Declaration)]
    return {each.spec.name: each.spec for each in declarations if each.spec.members}


def holds_integers(spec: nodes.TypeSpec, structs: Mapping[str, nodes.TypeSpec]) -> bool:
    """Or doubles, which cannot be interpolated either."""
    pending, seen = [spec], set()
    while pending:
        part = pending.pop()
        type_ = builtin_type(part.name)
        if isinstance(type_, Numeric) and type_.kind not in ("float", "float16_t"):
            return True
        if part.name not in seen:
            seen.add(part.name)
            pending += [member.spec for member in structs.get(part.name, part).members]
    return False
