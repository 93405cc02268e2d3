"""Files that hold several stages under `#if defined(VERTEX)` or after `#pragma stage vertex`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from glslopt.driver.builds import Result
from glslopt.frontend import slang
from glslopt.frontend.options import ParseOptions
from glslopt.tree import nodes
from glslopt.tree.conditions import defined
from glslopt.tree.nodes import Directive
from glslopt.tree.source import Span

if TYPE_CHECKING:
    from glslopt.backends.name_map import InterfaceNames
    from glslopt.driver.stats import Stats

# Any other pragma is for the engine, which finds it by scanning the text, and wants it once.
_DRIVERS_PRAGMA = re.compile(r"#pragma (STDGL|optimize|debug)\b")


def for_each_stage(options: ParseOptions) -> dict[str, ParseOptions]:
    """How to read the file as each of its stages, by the macro or the name that chooses it."""
    if not options.stage_macros:
        return {stage.long_name: evolve(options, stage=stage) for stage in slang.SECTIONS}
    undefined = dict.fromkeys(options.stage_macros)
    return {
        macro: evolve(
            options,
            stage=stage,
            stage_macros={},
            defines={**options.defines, **undefined, macro: "1"},
        )
        for macro, stage in options.stage_macros.items()
    }


@frozen(eq=False, kw_only=True)
class JoinedResult(Result):
    """The stages of one file, as one file again."""

    stages: Mapping[str, Result]  # by the macro that chooses each

    @classmethod
    def of(cls, stages: Mapping[str, Result]) -> JoinedResult:
        results = list(stages.values())
        arms = [
            nodes.Arm(defined(macro), each.program.statements) for macro, each in stages.items()
        ]
        program = results[0].program.replace(
            statements=(nodes.Variant(tuple(arms)),),
            external_licences=tuple(
                dict.fromkeys(t for each in results for t in each.program.external_licences)
            ),
            diagnostics=tuple(dict.fromkeys(d for each in results for d in each.diagnostics)),
            lookups=tuple(dict.fromkeys(pair for each in results for pair in each.program.lookups)),
        )
        verdicts = [each.verdict for each in results if each.verdict]
        # The least reassuring one speaks for the file.
        verdict = min(verdicts, key=lambda each: getattr(each, "cases", 0), default=None)
        return cls(program, results[0].history, results[0].goals, verdict, stages=stages)

    @cached_property
    def _pieces(self) -> list[tuple[str, Result]]:
        """What all stages share, and then each stage after its line."""
        first, *others = [_engine_pragmas(each) for each in self.stages.values()]
        shared = [each for text, each in first.items() if all(text in other for other in others)]
        texts = {pragma.text for pragma in shared}
        names = frozenset(re.findall(r"\w+", " ".join(texts)))
        pieces = [
            (
                "",
                evolve(
                    self.parts[0],
                    respaced=None,
                    program=self.program.replace(statements=tuple(shared)),
                ),
            )
        ]
        for macro, result in self.stages.items():
            program = result.program
            own = [
                s for s in program.statements if not (isinstance(s, Directive) and s.text in texts)
            ]
            program = program.replace(
                statements=tuple(own),
                version_line="",
                licences=(),
                reserved=program.reserved | names,
            )
            line = self._opening(macro, len(pieces) == 1)
            pieces.append((line, evolve(result, program=program, respaced=None)))
        return pieces

    def _opening(self, name: str, is_first: bool) -> str:
        return f"#{'if' if is_first else 'elif'} defined({name})\n"

    def _closing(self) -> str:
        return "#endif\n"

    @property
    def parts(self) -> list[Result]:
        return list(self.stages.values())

    @cached_property
    def code(self) -> str:
        return "".join([line + _lines(part) for line, part in self._pieces]) + self._closing()

    @property
    def marks(self) -> Sequence[tuple[int, Span]]:
        marks, start = [], 0
        for line, part in self._pieces:
            marks += [(start + len(line) + offset, span) for offset, span in part.marks]
            start += len(line + _lines(part))
        return marks

    @property
    def interface_names(self) -> InterfaceNames:
        from glslopt.backends.name_map import InterfaceNames

        uses, fixed = Counter[str](), frozenset[str]()
        for names in [part.interface_names for part in self.parts]:
            uses.update(names.uses)
            fixed |= names.fixed
        return InterfaceNames(dict(uses), fixed)

    @property
    def names(self) -> dict[str, str]:
        return dict(sorted(pair for part in self.parts for pair in part.names.items()))

    @property
    def reflection(self) -> dict[str, Any]:
        """That of each stage, by the stage's name."""
        return {part.stage: part.reflection for part in self.parts}

    @property
    def stats(self) -> Stats:
        from glslopt.driver.stats import total

        return total([part.stats for part in self.parts], self.code)


@frozen(eq=False, kw_only=True)
class SlangResult(JoinedResult):
    def _opening(self, name: str, is_first: bool) -> str:
        return f"#pragma stage {name}\n"

    def _closing(self) -> str:
        return ""


def _engine_pragmas(result: Result) -> dict[str, Directive]:
    return {
        each.text: each
        for each in result.program.statements
        if isinstance(each, Directive) and each.text.startswith("#pragma")
        if not _DRIVERS_PRAGMA.match(each.text)
    }


def _lines(part: Result) -> str:
    return part.code.rstrip("\n") + "\n" if part.code.strip() else ""
