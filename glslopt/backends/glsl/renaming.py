"""Choosing short names: as few characters as possible, and then those that compress best."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from glslopt.backends.glsl.compact import CompactPrinter
from glslopt.backends.glsl.conflicts import Coloring, Conflicts
from glslopt.backends.glsl.letters import LETTERS, short_names
from glslopt.backends.glsl.naming import resolve_clashes
from glslopt.backends.glsl.statements import own_statements
from glslopt.backends.glsl.visibility import Visibility, is_external
from glslopt.language.types import Struct
from glslopt.tree import nodes
from glslopt.tree.symbols import Storage, Symbol

Names = dict[Any, str]  # for symbols, structs, and fields as (struct, name)

# In a draft, each name that is still to be chosen is one character from this one up.
_FIRST_BLANK = 0x10000
_LANES = "\ue000\ue001\ue002\ue003"
# How many characters before and after a name make up each of the contexts that it is judged in.
_CONTEXTS = ((1, 0), (0, 1), (1, 1), (3, 0), (0, 3), (5, 1))
_RESOURCES = (Storage.UNIFORM, Storage.BUFFER)
_CHOICES = 24
_REUSED = 100  # names; past these, a new one is as short and far quicker to find
_POLISH = 1_000_000  # characters that may be compressed in the search for better names


class NamedPrinter(CompactPrinter):
    def __init__(self, renamer: Renamer, names: Names, alphabet: str | None) -> None:
        program, overloaded = renamer.program, frozenset(renamer.visibility.overloaded)
        trusts_types = renamer.visibility.not_ours.isdisjoint(program.open_macros)
        super().__init__(program.dialect, overloaded, trusts_types)
        self.renamer, self.chosen, self.alphabet = renamer, names, alphabet

    def name(self, declared: Any, written: str) -> str:
        return self.chosen.get(declared, written) if written else ""

    def field(self, struct: Struct, name: str) -> str:
        if struct in self.renamer.visibility.public_structs:
            return self.renamer.host_name(name)
        return self.chosen.get((struct, name), name)

    def block_name(self, node: nodes.InterfaceBlock) -> str:
        return self.renamer.host_name(node.name)

    def letters(self, node: nodes.Swizzle) -> str:
        return self.alphabet or node.alphabet


class _Pool:
    """The names to try, shortest first."""

    def __init__(self, names: list[str]) -> None:
        self.names, self.taken = names, set[str]()
        self.unused_from = _REUSED

    def __iter__(self) -> Iterator[str]:
        rest = map(self.names.__getitem__, range(self.unused_from, len(self.names)))
        return chain(self.names[:_REUSED], rest)

    def take(self, name: str) -> str:
        self.taken.add(name)
        while self.unused_from < len(self.names) and self.names[self.unused_from] in self.taken:
            self.unused_from += 1
        return name


class Renamer:
    def __init__(
        self, program: nodes.Program, visibility: Visibility, host_names: Mapping[str, str]
    ) -> None:
        self.program, self.visibility, self._host_names = program, visibility, host_names
        conflicts = Conflicts()
        conflicts.run(program)
        self.graph = conflicts.graph
        self.given: Names = {}
        self.taken = set(visibility.fixed)
        self.free: list[Any] = []
        for item in self.graph.bits:
            self._classify(item)
        self.taken.update(
            self.host_name(node.name)
            for node in nodes.flatten(program.statements)
            if isinstance(node, nodes.InterfaceBlock)
        )
        self.taken.update(self.host_name(struct.name) for struct in visibility.public_structs)
        for struct in dict.fromkeys(conflicts.structs):
            self._add_struct(struct)
        self._separate_types(conflicts.structs)
        blanks = {item: chr(_FIRST_BLANK + i) for i, item in enumerate(self.free)}
        self._items = {blank: item for item, blank in blanks.items()}
        printer = NamedPrinter(self, self.given | blanks, _LANES)
        self.draft = printer.text_of(own_statements(program))
        counts = Counter(self.draft)
        self.uses = {item: counts[blank] for item, blank in blanks.items()}

    def host_name(self, name: str) -> str:
        return name if name in self.visibility.fixed else self._host_names.get(name, name)

    def _classify(self, item: Any) -> None:
        visibility = self.visibility
        if isinstance(item, Symbol) and item.generated and item.is_local and not item.pinned:
            self.free.append(item)
        elif item.name in visibility.fixed:
            if isinstance(item, Symbol) and item.is_local:
                self._keep_local(item)
        elif isinstance(item, Symbol) and is_external(item) and item not in visibility.instances:
            self.given[item] = self.host_name(item.name)
        elif item in visibility.observable and not (self._host_names or self._is_unseen(item)):
            self.given[item] = item.name
        else:
            self.free.append(item)

    def _is_unseen(self, item: Any) -> bool:
        """OpenGL knows a block of uniforms or a buffer by the block's name, not the instance's."""
        is_resource = item in self.visibility.instances and item.storage in _RESOURCES
        return is_resource and not self.program.dialect.vulkan

    def _keep_local(self, symbol: Symbol) -> None:
        """Inlining may have brought it beside another of its name, and then one gives way."""
        if not hasattr(self, "_unclashed"):
            self._unclashed = resolve_clashes(self.program)
            self.taken.update(self._unclashed.values())
        self.given[symbol] = self._unclashed.get(symbol, symbol.name)

    def _add_struct(self, struct: Struct) -> None:
        fixed = self.visibility.fixed
        if struct in self.visibility.public_structs:
            self.given[struct] = self.host_name(struct.name)
            return
        fields = [(struct, each.name) for each in struct.fields if each.name not in fixed]
        earlier = 0
        for each in fields:
            earlier |= self.graph.add(each, earlier)
        self.free += fields
        if struct.name not in fixed:
            self.free.append(struct)

    def _separate_types(self, structs: list[Struct]) -> None:
        """Parsers treat a type's name as a keyword, so nothing else gets one."""
        self.taken.update(self.host_name(name) for name in self.visibility.host_names if structs)
        for struct in {*self.free, *self.given}.intersection(structs):
            self.graph.add(struct, ~0)

    def alphabets(self) -> list[str | None]:
        """A fixed name may be a macro, so no swizzle may come to be spelled like one."""
        short = [name for name in self.visibility.fixed if 0 < len(name) <= 4]
        usable = [a for a in ("xyzw", "rgba", "stpq") if all(name.strip(a) for name in short)]
        return [*usable] or [None]

    def filled(self, names: Names, alphabet: str | None) -> str:
        """The draft with these names: the output, but for its header."""
        return self.draft.translate(self._table(names, alphabet))

    def _table(self, names: Names, alphabet: str | None) -> dict[int, str]:
        table = {code: chr(code) for code in range(128)}  # a miss is what makes `translate` slow
        table.update({ord(blank): names.get(item, blank) for blank, item in self._items.items()})
        table.update(zip(map(ord, _LANES), alphabet or "xyzw", strict=True))
        return table

    def _pool(self, letters: str) -> _Pool:
        count = len(self.free) + len(self.given) + _CHOICES
        return _Pool(list(islice(short_names(self.taken, letters), count)))

    def _by_frequency(self) -> list[Any]:
        return sorted(self.free, key=lambda item: -self.uses[item])

    def by_frequency(self, letters: str = LETTERS) -> Names:
        """The first name that is free goes to whatever is mentioned most."""
        coloring, pool = Coloring(self.graph, self.given), self._pool(letters)
        for item in self._by_frequency():
            coloring.give(item, pool.take(next(coloring.allowed(item, pool))))
        return coloring.names

    def by_context(self, alphabet: str | None) -> Names:
        """Each gets the name that has most often stood between the same characters."""
        text = list(self.filled({}, alphabet))
        places: dict[Any, list[int]] = {item: [] for item in self.free}
        for position, character in enumerate(text):
            if character in self._items:
                places[self._items[character]].append(position)
        coloring, pool = Coloring(self.graph, self.given), self._pool(LETTERS)
        seen: dict[tuple[str, str], set[str]] = {}
        for item in self._by_frequency():
            contexts = dict.fromkeys(
                ("".join(text[max(at - before, 0) : at]), "".join(text[at + 1 : at + 1 + after]))
                for at in places[item]
                for before, after in _CONTEXTS
            )
            votes = Counter([name for context in contexts for name in seen.get(context, ())])
            choices = islice(coloring.allowed(item, pool), _CHOICES)
            name = pool.take(min(choices, key=lambda name: (len(name), -votes[name])))
            coloring.give(item, name)
            for context in contexts:
                seen.setdefault(context, set()).add(name)
            for at in places[item]:
                text[at] = name
        return coloring.names

    def polished(self, names: Names, alphabet: str | None, cost: Callable[[str], int]) -> Names:
        """Try other names one at a time, against the compressor, for a fixed amount of work."""
        coloring, text = Coloring(self.graph, names), self.filled(names, alphabet)
        names = coloring.names
        best, tries = cost(text), min(_POLISH // (len(text) + 1), 12 * len(self.free))
        popular = [
            name for name, _ in Counter([names[item] for item in self.free]).most_common(_REUSED)
        ]
        table = self._table(names, alphabet)
        blanks = {item: ord(blank) for blank, item in self._items.items()}
        order = [item for item in self._by_frequency() if self.uses[item]]
        for rank in range(len(popular)):
            order, left = [], order
            for item in left:
                name = next(islice(coloring.allowed(item, popular), rank, None), None)
                order += [item] if name else []
                if name is None or name == names[item] or len(name) > len(names[item]):
                    continue
                if (tries := tries - 1) < 0:
                    return names
                table[blanks[item]] = name
                if (now := cost(self.draft.translate(table))) < best:
                    best = now
                    coloring.give(item, name)
                table[blanks[item]] = names[item]
        return names
