"""Statements on what has no name: memory behind buffer references, and the state of ray queries."""

from __future__ import annotations

from collections.abc import Callable

from glslopt.language.types import FLOAT
from glslopt.testing.generator.explicit import ExplicitWriter
from glslopt.testing.generator.model import Value
from glslopt.testing.generator.statements import Lines, braced

REFERENCES = ("GL_EXT_buffer_reference", "GL_EXT_buffer_reference2")
QUERIES = ("GL_EXT_ray_query",)
CELL = """
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Cell { vec2 a; float b[2]; };
layout(push_constant) uniform Heap { Cell heap; };
float bumped(Cell cell, float by) { cell.b[0] += by; return cell.a.x; }
""".strip().splitlines()
# `p` and `q` may be one cell, `t` is the sum so far, and `x` is a float.
_ON_CELLS = """
    {p}.a.x = {x};  | {q}.a = vec2({x}, 0.5);  | {p}.b[0] += {x};  | {q}.b[1] = {p}.b[0];
    | {t} += {p}.a.x * 0.5;  | {t} -= {q}.b[0] + {q}.a.x;  | {t} += bumped({q}, {x});
    | {{ float old = {p}.a.x; {q}.a.x = {x}; {t} += old - 0.5 * {p}.a.x; }}
    | {{ Cell first = {p}; {p} = {q}; {t} += first.b[0]; }}
    | {p}.b[0] = 0.25; {t} += {q}.b[0]; {p}.b[0] = {x};
"""
# `r` is a query.
_START = "rayQueryInitializeEXT({r}, scene, 0u, 255u, vec3({x}), 0.0, vec3(0.0, 0.0, 1.0), 9.0);"
_ON_QUERIES = f"""
    {_START}  | if (rayQueryProceedEXT({{r}})) {{t}} += 0.25;  | rayQueryProceedEXT({{r}});
    | {{t}} += sin(rayQueryGetIntersectionTEXT({{r}}, true));
    | {{{{ float old = rayQueryGetIntersectionTEXT({{r}}, true); rayQueryProceedEXT({{r}});
    {{t}} += sin(old) - 0.5 * sin(rayQueryGetIntersectionTEXT({{r}}, true)); }}}}
"""


class IndirectWriter(ExplicitWriter):
    indirect_extensions: tuple[str, ...] = ()

    def effectful_statements(self, may_declare: bool) -> list[tuple[int, Callable[[], Lines]]]:
        # Their effects are not in the model, so they stay out of functions, whose calls may meet.
        extensions = () if self.function_name else self.indirect_extensions
        return [
            *super().effectful_statements(may_declare),
            (45 * (extensions == REFERENCES), self._through_references),
            (35 * (extensions == QUERIES), self._ray_query),
        ]

    def _through_references(self) -> Lines:
        """Each invocation has two cells of its own."""
        names = {letter: f"{letter}{next(self.numbers)}" for letter in "pqt"}
        p, q, chosen = names["p"], names["q"], self.choose.pick(("0", "1", "(me & 1)"))
        return self._steps([f"Cell {p} = heap + 2 * me, {q} = {p} + {chosen};"], _ON_CELLS, names)

    def _ray_query(self) -> Lines:
        names = {letter: f"{letter}{next(self.numbers)}" for letter in "rt"}
        start = [f"rayQueryEXT {names['r']};", _START.format(x=self._operand_text(), **names)]
        return self._steps(start, _ON_QUERIES, names)

    def _steps(self, start: Lines, patterns: str, names: dict[str, str]) -> Lines:
        lines = [f"float {names['t']} = 0.0;", *start]
        for _ in range(2 + self.choose.below(4)):
            pattern = " ".join(self.choose.pick(patterns.split("|")).split())
            step = [pattern.format(x=self._operand_text(), **names)]
            count = f"e{next(self.numbers)}"
            loop = f"for (int {count} = 0; {count} < 2; {count}++)"
            header = self.choose.weighted([(6, ""), (1, loop), (1, f"if ({names['t']} < 0.5)")])
            lines += braced(header, step) if header else step
        return braced("", lines + self.added(Value(f"sin({names['t']})", FLOAT, degree=1)))

    def _operand_text(self) -> str:
        return f"sin({self.read(FLOAT, -1).text})"
