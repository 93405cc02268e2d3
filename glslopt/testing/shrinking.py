"""Cuts a failing shader down, keeping each cut after which it still fails in the same way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from attrs import evolve

from glslopt.api import check
from glslopt.backends.glsl.readable import to_glsl
from glslopt.language.types import Numeric
from glslopt.testing.damage import TOKEN
from glslopt.testing.generator import Shader
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node, Program
from glslopt.tree.symbols import FunctionSymbol
from glslopt.tree.visitor import REMOVE, N, Remove, Transformer

_MOST_ATTEMPTS = 2500
_Replacement = Node | Remove | tuple[Node, ...]
Edit = dict[Node, _Replacement]


def shrink(shader: Shader, fails: Callable[[Shader], bool]) -> Shader:
    return _Shrinker(shader, fails).run()


class _Shrinker:
    def __init__(self, shader: Shader, fails: Callable[[Shader], bool]) -> None:
        self.best, self.fails = shader, fails
        self.tried = {shader.source}

    def run(self) -> Shader:
        """The tree serves unless the text has errors, or the fault is in reading or printing."""
        program = self._tree()
        if program and (to_glsl(program) == self.best.source or self._accepts(to_glsl(program))):
            while self._cut_tree(_statement_cuts) | self._cut_tree(_expression_cuts):
                pass
        else:
            self._cut_text(lambda text: text.splitlines(keepends=True))
            self._cut_text(TOKEN.findall)
        return self.best

    def _tree(self) -> Program | None:
        try:
            return check(self.best.source, stage=self.best.stage, keep_ifdefs=True)
        except Exception:  # the failure being shrunk may be just this
            return None

    def _accepts(self, source: str) -> bool:
        if source in self.tried or len(self.tried) > _MOST_ATTEMPTS:
            return False
        self.tried.add(source)
        candidate = evolve(self.best, source=source)
        if self.fails(candidate):
            self.best = candidate
        return self.best is candidate

    def _cut_text(self, split: Callable[[str], list[str]]) -> None:
        pieces = split(self.best.source)
        for length in (64, 16, 4, 2, 1, 1):
            for start in reversed(range(0, len(pieces), length)):
                rest = pieces[:start] + pieces[start + length :]
                if self._accepts("".join(rest)):
                    pieces = rest

    def _cut_tree(self, find: Callable[[Program], Iterator[Edit]]) -> bool:
        """Goes through the cuts once. Those after a good one are found anew, from its place on."""
        start, first = 0, self.best
        while program := self._tree():
            for number, cut in enumerate(list(find(program))[start:], start):
                source = to_glsl(edited(program, cut))
                if len(source) < len(self.best.source) and self._accepts(source):
                    start = number
                    break
            else:
                break
        return self.best is not first


def edited(root: N, edit: Edit) -> N:
    return _Swap(edit).transform(root)


class _Swap(Transformer):
    def __init__(self, cut: Edit) -> None:
        self.changes = cut

    def rewrite(self, node: Node) -> _Replacement:
        change = self.changes.get(node)
        return super().rewrite(node) if change is None else change  # type: ignore[return-value]


def _statement_cuts(program: Program) -> Iterator[Edit]:
    """Outer statements before inner ones, and last to first, so that users go before the used."""
    pending: list[Node] = [program]
    while pending:
        node = pending.pop()
        if isinstance(node, (Program, nodes.Block, nodes.Arm)):
            for statement in reversed(node.statements):
                yield {statement: REMOVE}
                for inner in _bodies(statement):
                    yield {statement: inner}
        elif isinstance(node, nodes.If) and node.otherwise:
            yield {node.otherwise: REMOVE}
        elif isinstance(node, nodes.Declaration) and len(node.variables) > 1:
            yield from _removals(node.variables)
        elif isinstance(node, nodes.TypeSpec) and len(node.members) > 1:
            yield from _removals(node.members)
        elif isinstance(node, nodes.Function):
            yield from _parameter_cuts(program, node)
        if isinstance(node, (nodes.Declaration, nodes.Parameter)):
            yield from _removals([q for q in node.qualifiers if q.word.endswith("p")])
        pending += [child for child in node.children() if not isinstance(child, Expression)]


def _removals(parts: Iterable[Node]) -> Iterator[Edit]:
    for part in parts:
        yield {part: REMOVE}


def _bodies(statement: Node) -> Iterator[tuple[Node, ...]]:
    """What could stand in the place of a compound statement."""
    if isinstance(statement, nodes.Block):
        yield statement.statements
    elif isinstance(statement, (nodes.If, nodes.Loop, nodes.Switch, nodes.Variant)):
        start = (statement.init,) if isinstance(statement, nodes.Loop) and statement.init else ()
        for child in statement.children():
            if isinstance(child, (nodes.Block, nodes.Arm)):
                kept = [s for s in child.statements if not isinstance(s, (nodes.Case, nodes.Break))]
                yield (*start, *kept)
    if isinstance(statement, (nodes.If, nodes.ExpressionStatement, nodes.Declaration)):
        for node in statement.walk():
            if isinstance(node, (nodes.Assign, nodes.Call, nodes.Increment)):
                if not isinstance(node, nodes.Call) or isinstance(node.function, FunctionSymbol):
                    yield (nodes.ExpressionStatement(node),)


def _parameter_cuts(program: Program, function: nodes.Function) -> Iterator[Edit]:
    calls = [
        n for n in program.walk() if isinstance(n, nodes.Call) and n.function is function.symbol
    ]
    for number, parameter in enumerate(function.parameters):
        yield dict.fromkeys([parameter, *[call.arguments[number] for call in calls]], REMOVE)


def _expression_cuts(program: Program) -> Iterator[Edit]:
    inputs = program.interface.inputs if program.interface else ()
    for function in reversed(program.statements):
        for node in function.walk():
            if not isinstance(node, Expression) or isinstance(node, nodes.Constant):
                continue
            root = nodes.root_of(node)
            if root and root.access is not nodes.Access.READ:
                continue
            if isinstance(node, nodes.Assign) and node.op != "=":
                yield {node: node.replace(op="=")}
            for text in _stand_ins(node, inputs[-1].name if inputs else None):
                yield {node: nodes.Text(text, type=node.type)}
            inner = [n for n in node.walk() if isinstance(n, Expression) and n.type == node.type]
            for part in inner[1:5]:
                yield {node: part}


def _stand_ins(node: Expression, varying: str | None) -> Iterator[str]:
    type_ = node.type
    if not isinstance(type_, Numeric) or isinstance(node, nodes.Assign):
        return
    one = {"float": "1.0", "int": "1", "uint": "1u", "bool": "true"}.get(type_.kind, "1")
    yield one if type_.is_scalar else f"{type_}({one})"
    if type_.kind == "bool" and type_.is_scalar:
        yield "false"
    if varying and type_.kind == "float" and not type_.is_matrix:
        yield varying if type_.rows == 4 else f"{varying}.{'xyz'[: type_.rows]}"
