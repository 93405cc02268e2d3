"""Walking and rewriting the tree.

A hook is a method named for a node class: `enter_if`, `leave_expression_statement`. A hook for a
base class (`enter_statement`, `leave_node`) serves every subclass that has none of its own.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import Enum
from functools import cache, cached_property
from types import CodeType
from typing import Any, ClassVar, Generic, TypeVar

from glslopt.tree.nodes import Block, If, Loop, Node, Program, Return, Variable
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import Diagnostic

N = TypeVar("N", bound=Node)
_Hook = Callable[[Any, Any], Any] | None
_OPTIONAL_FIELDS = {
    (If, "otherwise"),
    (Variable, "initializer"),
    (Return, "value"),
    *((Loop, part) for part in ("init", "condition", "step")),
}


class Skip(Enum):
    SKIP = "skip"


class Remove(Enum):
    REMOVE = "remove"


SKIP = Skip.SKIP
REMOVE = Remove.REMOVE


@cache
def snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def _node_kinds(base: type) -> set[str]:
    return {snake_case(base.__name__)}.union(*map(_node_kinds, base.__subclasses__()))


_OUR_KINDS = _node_kinds(Node)


class Pass:
    """One step of a Pipeline."""

    # Neighbouring passes that set this are run again and again until none changes anything.
    repeats: ClassVar[bool] = False
    # Whether the pass may be given a program in which earlier passes found errors.
    tolerates_errors: ClassVar[bool] = False
    # A source with several stages is given to such a pass whole, and to others a stage at a time.
    sees_all_sections: ClassVar[bool] = False
    # Whether `run` has a second parameter, `context`, for the scheduler's analyses.
    takes_context: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        code = getattr(cls.run, "__code__", None)
        cls.takes_context = bool(code and code.co_varnames[2 : code.co_argcount] == ("context",))

    @cached_property
    def _key(self) -> object:
        """Stands for the pass in the analyses that it holds, since a cycle would keep them all."""
        return object()

    def run(self, program: Program) -> Program:
        """The new program, or the very same object when nothing changed."""
        raise NotImplementedError


class _Walker(Pass):
    reverse: ClassVar[bool] = False  # visit children last to first
    _warnings: tuple[Diagnostic, ...] = ()
    _hooks: ClassVar[dict[type[Node], tuple[_Hook, _Hook, tuple[str, ...]]]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._hooks = {}
        _check_hooks(cls)

    def start(self, program: Program) -> None:
        """Called before the first node."""

    def warn(self, node: Node, message: str) -> None:
        """Add a warning at the node's place in the source to the program's diagnostics."""
        self._warnings = (*self._warnings, Diagnostic.at(node.span, message, "warning"))

    def _with_warnings(self, program: Program) -> Program:
        if not self._warnings:
            return program
        warnings, self._warnings = self._warnings, ()
        return program.replace(diagnostics=tuple(dict.fromkeys(program.diagnostics + warnings)))

    @classmethod
    def _plan(cls, node_class: type[Node]) -> tuple[_Hook, _Hook, tuple[str, ...]]:
        def find(prefix: str) -> _Hook:
            hooks = (
                getattr(cls, prefix + snake_case(c.__name__), None) for c in node_class.__mro__
            )
            return next(filter(None, hooks), None)

        fields = node_class.child_fields[:: -1 if cls.reverse else 1]
        cls._hooks[node_class] = find("enter_"), find("leave_"), fields
        return cls._hooks[node_class]


def _check_hooks(cls: type) -> None:
    """A method that is named like a hook must be one, unless the class calls it itself."""
    for name, method in vars(cls).items():
        prefix, _, kind = name.partition("_")
        if prefix not in ("enter", "leave") or kind in _OUR_KINDS:
            continue
        if callable(method) and kind not in _node_kinds(Node):
            if not any(name in _names_used(base) for base in cls.__mro__):
                from difflib import get_close_matches

                near = get_close_matches(snake_case(kind), _node_kinds(Node), 1, 0.5)
                hint = f"; did you mean '{prefix}_{near[0]}'?" if near else "; see glslopt.nodes"
                raise TypeError(f"{cls.__name__}.{name} names no class of node{hint}")


def _names_used(cls: type) -> set[str]:
    pending, names = [getattr(each, "__code__", None) for each in vars(cls).values()], set[str]()
    while pending:
        if isinstance(code := pending.pop(), CodeType):
            names.update(code.co_names)
            pending += code.co_consts
    return names


class Visitor(_Walker):
    """Looks at every node. An enter hook may return SKIP to pass over the node's children."""

    def finish(self, program: Program) -> None:
        """Called after the last node."""

    def run(self, program: Program) -> Program:
        with deep_recursion():
            self.start(program)
            self.visit(program)
            self.finish(program)
        return self._with_warnings(program)

    def visit(self, node: Node) -> None:
        enter, leave, fields = self._hooks.get(type(node)) or self._plan(type(node))
        if enter is None or enter(self, node) is not SKIP:
            for name in fields:
                value = getattr(node, name)
                if type(value) is tuple:
                    for item in value[::-1] if self.reverse else value:
                        self.visit(item)
                elif value is not None:
                    self.visit(value)
        if leave is not None:
            leave(self, node)


class Transformer(_Walker):
    """Rebuilds the tree from the leaves up, sharing every part that did not change.

    An enter hook may return SKIP to leave the node's children as they are. A leave hook gets the
    node with its new children, and returns a node to stand in its place, REMOVE, or a list of nodes
    to splice in. Returning None keeps the node.
    """

    def finish(self, program: Program) -> Program | None:
        """Called with the new program, which it may replace."""
        return program

    def run(self, program: Program) -> Program:
        with deep_recursion():
            self.start(program)
            result = self.transform(program)
            if result is not program and result.unused:
                result = result.replace(unused=frozenset())  # the marks were for the old tree
            return self._with_warnings(self.finish(result) or result)

    def transform(self, node: N) -> N:
        """Rewrite a node that must stay one node."""
        result = self.rewrite(node)
        if not isinstance(result, Node):
            raise TypeError(f"{type(self).__name__} cannot remove or splice {node!r} here")
        return result  # type: ignore[return-value]

    def rewrite(self, node: Node) -> Node | Remove | Sequence[Node]:
        enter, leave, fields = self._hooks.get(type(node)) or self._plan(type(node))
        if enter is None or enter(self, node) is not SKIP:
            changes = None
            for name in fields:
                old = getattr(node, name)
                if type(old) is tuple:
                    new: Any = old and self.rewrite_all(old)
                elif old is None:
                    continue
                else:
                    new = self.rewrite(old)
                    if type(new) is not type(old):
                        new = self._fit(node, name, old, new)
                if new is not old:
                    changes = changes or {}
                    changes[name] = new
            if changes:
                node = node.replace(**changes)
        if leave is None:
            return node
        result = leave(self, node)
        return node if result is None else result

    def rewrite_all(self, nodes: tuple[N, ...]) -> tuple[N, ...]:
        results: list[Any] = []
        changed = False
        for node in nodes[::-1] if self.reverse else nodes:
            result = self.rewrite(node)
            if result is node:
                results.append(node)
                continue
            changed = True
            if isinstance(result, Node):
                results.append(result)
            elif result is not REMOVE:
                results += result[::-1] if self.reverse else result
        if not changed:
            return nodes
        rewritten = tuple(results[::-1] if self.reverse else results)
        return nodes if rewritten == nodes else rewritten

    def _fit(self, parent: Node, name: str, old: Node, new: Any) -> Node | None:
        """Make a hook's result fit a field that holds one node."""
        items: tuple[Any, ...] = (
            () if new is REMOVE else (new,) if isinstance(new, Node) else tuple(new)
        )
        if not items and (type(parent), name) in _OPTIONAL_FIELDS:
            return None
        if isinstance(old, Block) and not (len(items) == 1 and isinstance(items[0], Block)):
            return Block(items, span=old.span)
        if len(items) != 1:
            raise TypeError(
                f"{type(self).__name__} cannot remove or splice the {name} of {parent!r}"
            )
        only: Node = items[0]
        return only


class NodeGatherer(Visitor, Generic[N]):
    """Collects every node of a class, parents first: `NodeGatherer(Call).gather(program)`."""

    def __init__(self, node_class: type[N]) -> None:
        self.node_class = node_class
        self.nodes: list[N] = []

    def start(self, program: Program) -> None:
        self.nodes = []

    def enter_node(self, node: Node) -> None:
        if isinstance(node, self.node_class):
            self.nodes.append(node)

    def gather(self, root: Node) -> list[N]:
        self.nodes = [node for node in root.walk() if isinstance(node, self.node_class)]
        return self.nodes
