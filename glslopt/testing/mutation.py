"""Changed copies of a shader that are still valid, with what a careless pass gets wrong.

Only floats and conditions change, so that indices stay in range and invocations do not race.
"""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from attrs import evolve

from glslopt.analysis.constants import is_constant
from glslopt.api import check
from glslopt.backends.glsl.readable import to_glsl
from glslopt.language.types import FLOAT, Numeric
from glslopt.testing.generator import Shader
from glslopt.testing.shrinking import Edit, edited
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Function, Node
from glslopt.tree.source import GlslError
from glslopt.tree.visitor import REMOVE

_CONSTANTS = (0.0, 0.5, 1.0, 2.0, 3.0, 4.0, -1.0)
_OPERATORS = (("+", "-", "*", "/"), ("<", "<=", ">", ">=", "==", "!="), ("&&", "||"))


def mutated(shader: Shader, random: Random) -> Shader:
    """After a few edits. One that makes the shader invalid is dropped."""
    program = check(shader.source, stage=shader.stage)
    kinds = [_small_edit] * random.choice((1, 1, 2, 4, 8))
    if random.random() < 0.4:
        kinds[-1] = _with_side_effects
    for make in kinds:
        bodies = [f.body for f in program.statements if isinstance(f, Function) and f.body]
        source = to_glsl(edited(program, make(random.choice(bodies), random) if bodies else {}))
        try:
            program = check(source, stage=shader.stage)
        except GlslError:
            continue
        shader = evolve(shader, source=source)
    return shader


def _small_edit(body: nodes.Block, random: Random) -> Edit:
    parts = list(_outside_indices(body))
    edits = [edit for node in parts for edit in _local_edits(node, random)]
    values = [node for node in parts if isinstance(node, Expression) and _is_float_value(node)]
    for value in values:
        if (other := random.choice(values)).type is value.type:
            edits.append({value: other})
    return random.choice(edits) if edits else {}


def _outside_indices(node: Node) -> Iterator[Node]:
    yield node
    for child in [node.base] if isinstance(node, nodes.Index) else node.children():
        yield from _outside_indices(child)


def _is_float(node: Node) -> bool:
    type_ = node.type if isinstance(node, Expression) else None
    return isinstance(type_, Numeric) and type_.kind == "float"


def _is_float_value(node: Node) -> bool:
    """One that is only read, and stores to nothing."""
    names = [part for part in node.walk() if isinstance(part, nodes.Reference)]
    return _is_float(node) and all(name.access is nodes.Access.READ for name in names)


def _local_edits(node: Node, random: Random) -> Iterator[Edit]:
    if isinstance(node, nodes.Constant) and node.type is FLOAT:
        yield {node: nodes.Constant(random.choice(_CONSTANTS), type=FLOAT)}
    elif isinstance(node, nodes.Binary) and (_is_float(node.left) or node.op in ("&&", "||")):
        yield {node: node.replace(left=node.right, right=node.left)}
        for kind in [each for each in _OPERATORS if node.op in each]:
            yield {node: node.replace(op=random.choice(kind))}
    elif isinstance(node, nodes.ExpressionStatement):
        if isinstance(store := node.expression, nodes.Assign) and _is_float(store):
            yield {node: REMOVE}
            yield {node: (node, node.replace())}
            yield {store: store.replace(op=random.choice(("=", "+=", "*=")))}


def _with_side_effects(body: nodes.Block, random: Random) -> Edit:
    """Many an `x` becomes `x + float(runs++)`, which is still `x` until it is evaluated again."""
    counters: list[nodes.Statement] = []
    reads: Edit = {}
    for node in _outside_indices(body):
        if isinstance(node, nodes.Reference) and _is_float_value(node) and not is_constant(node):
            if random.random() < 0.5:
                name = f"runs{random.getrandbits(20)}"
                counters.append(nodes.ExpressionStatement(nodes.Text(f"int {name} = 0")))
                reads[node] = nodes.Binary("+", node, nodes.Text(f"float({name}++)"))
    return {body: body.replace(statements=(*counters, *edited(body, reads).statements))}
