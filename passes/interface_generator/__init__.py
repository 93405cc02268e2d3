"""InterfaceGenerator: what the stage exchanges with the outside, and so what must stay."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase

from attrs import field, frozen

from glslopt.analysis.globals import calls_elsewhere, declared_by, main_of
from glslopt.analysis.static_uses import static_uses
from glslopt.language.dialect import Dialect
from glslopt.language.layout_qualifiers import PACKINGS
from glslopt.language.types import Opaque, Struct, innermost
from glslopt.tree import nodes
from glslopt.tree.interface import Declared, Interface
from glslopt.tree.nodes import Function, Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol
from glslopt.tree.visitor import Pass

_EXTERNAL = (Storage.IN, Storage.OUT, Storage.UNIFORM, Storage.BUFFER)
_MAY_BE_SEPARABLE = (
    "tesc/tese/geom | frag GL_ARB_separate_shader_objects | frag GL_EXT_separate_shader_objects"
)


@frozen
class InterfaceGenerator(Pass):
    """Work out the stage's inputs, outputs, uniforms and buffers, and which others rely on.

    In a source with several stages it first declares what passes between them:

    vertex: out float height = p.y;   fragment: color = vec4(height);
    ->   vertex: out float height; height = p.y;   fragment: in float height; color = vec4(height);

    `keep` holds globs for global names that must stay; `keep_interface` keeps every input, uniform
    and buffer.
    """

    keep: tuple[str, ...] = field(default=(), converter=tuple[str, ...])
    keep_interface: bool = False

    sees_all_sections = True

    def run(self, program: Program) -> Program:
        if program.sections:
            with deep_recursion():
                return program.with_sections([*map(self.run, _declared_between(program.sections))])
        program.require_resolved(self)
        statements = list(nodes.flatten(program.statements))
        declared = [pair for statement in statements for pair in declared_by(statement)]
        functions = [statement for statement in statements if isinstance(statement, Function)]
        is_library = main_of(program) is None
        has_partners = calls_elsewhere(program, functions)
        observable: set[Declared] = set()
        for statement in filter(nodes.is_hosted, statements):
            observable.update(item for item, _ in declared_by(statement))
        for item, node in declared:
            names = {item.name, node.name if isinstance(node, nodes.InterfaceBlock) else item.name}
            if (
                has_partners
                or (is_library and not (self.keep and isinstance(item, FunctionSymbol)))
                or not names.isdisjoint(program.reserved)
                or any(fnmatchcase(name, glob) for glob in self.keep for name in names)
                or self._is_relied_on(item, node, program.dialect)
            ):
                observable.add(item)
        symbols = dict.fromkeys(item for item, _ in declared if isinstance(item, Symbol))
        groups = [tuple(s for s in symbols if s.storage is storage) for storage in _EXTERNAL]
        interface = Interface(
            groups[0],
            groups[1],
            groups[2],
            groups[3],
            frozenset(observable),
            tuple(static_uses(program)),
            frozenset([s for s in groups[2] + groups[3] if _is_active_block(s, program.dialect)]),
        )
        return program.replace(interface=interface)

    def _is_relied_on(self, item: Declared, node: nodes.Node, dialect: Dialect) -> bool:
        if isinstance(node, Function):
            return node.name == "main" or any(q.word == "subroutine" for q in node.qualifiers)
        if not isinstance(item, Symbol):
            return False
        # A redeclared built-in changes its meaning, and a `sample` input the rate of shading.
        if item.builtin or item.pinned or item.storage is Storage.OUT or _is_per_sample(item):
            return True
        if item.storage is Storage.PAYLOAD:  # a trace chooses it by location, and never names it
            return True
        if self.keep_interface and item.storage in _EXTERNAL:
            return True
        if item.storage is Storage.IN:
            # Separable programs match inputs that have no location by their position.
            return "location" not in item.layout and dialect.allows(_MAY_BE_SEPARABLE)
        if item.storage not in (Storage.UNIFORM, Storage.BUFFER) or dialect.vulkan:
            return "constant_id" in item.layout and self.keep_interface
        base = innermost(item.type)
        # Counters and subroutine uniforms are numbered in order, and the host sets a location by
        # number, which is an error once it is gone.
        if "location" in item.layout or (
            isinstance(base, Opaque) and base.family in ("atomic", "subroutine")
        ):
            return True
        # Another stage may declare the same uniform and take its binding or value from here.
        has_value = isinstance(node, nodes.Variable) and node.initializer is not None
        return dialect.stage != "comp" and (has_value or "binding" in item.layout)


def _is_active_block(symbol: Symbol, dialect: Dialect) -> bool:
    """In OpenGL a block is active whether or not it is used, unless the driver may pack it."""
    base = innermost(symbol.type)
    is_block = symbol.block is not None or (isinstance(base, Struct) and base.is_block)
    is_packed = [name for name in symbol.layout if name in PACKINGS][-1:] == ["packed"]
    return is_block and not is_packed and not dialect.vulkan


def _is_per_sample(symbol: Symbol) -> bool:
    base = innermost(symbol.type)
    members = base.fields if isinstance(base, Struct) else ()
    return "sample" in symbol.qualifiers or any("sample" in each.qualifiers for each in members)


def _declared_between(sections: Sequence[Program]) -> Sequence[Program]:
    if not sections[0].lacks_declarations:
        return sections
    from glslopt.passes.interface_generator.between_stages import declare_varyings

    return declare_varyings([each.replace(lacks_declarations=False) for each in sections])
