"""Generated vertex and fragment pairs, and what must hold when they are linked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import count
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve, frozen

from glslopt.driver.building import read_stages
from glslopt.driver.linker import link_sources
from glslopt.driver.verification import VerificationError, verify_program
from glslopt.frontend.options import ParseOptions
from glslopt.options import Goals, SourceText
from glslopt.testing.generator import Choices, SeededChoices, generate, targets
from glslopt.testing.properties import QUICK, Violation, crash
from glslopt.tree.nodes import Program
from glslopt.tree.source import GlslError
from glslopt.tree.validator import InvalidTree, validate
from glslopt.tree.visitor import Pass
from glslopt.verify import Agreement, Effort

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn, SearchStrategy

__all__ = ["Pair", "PairOutcome", "check_pair", "check_seeded_pair", "generate_pair", "pairs"]

VERSIONS = ("330", "450", "300es", "100", "120")
_FLOATS = ("float", "vec2", "vec3", "vec4")
_CONSTANTS = ("1.0", "0.0", "0.5", "-2.0")
_OPEN_MACROS = ("GL_EXT_shadow_samplers", "GL_ARB_shader_stencil_export")
# Both stages are written with the same names, but a uniform's name holds for the whole program.
_SHARED_NAMES = re.compile(r"\b(u\d+|S\d+|image|detail|cell|mode|tint)\b")
_OWN_INPUTS = re.compile(r"^(?:in|varying) ((?:\w+p )?vec\d (uv|point));$", re.M)


@frozen(repr=False)
class Pair:
    vertex: str
    fragment: str

    def __repr__(self) -> str:
        return f'Pair(vertex="""\\\n{self.vertex}""", fragment="""\\\n{self.fragment}""")'

    def __str__(self) -> str:
        return f"// vert\n{self.vertex}// frag\n{self.fragment}"


class PairOutcome(NamedTuple):
    pair: Pair
    fired: frozenset[str]  # the passes that changed a stage
    was_compared: bool
    violation: Violation | None


def pairs(*, versions: Iterable[str] = VERSIONS, size: int = 4) -> SearchStrategy[Pair]:
    """Stages that fit each other. `size` bounds the statements that surround the varyings' own."""
    from hypothesis import strategies  # an extra

    from glslopt.testing.strategies import _Drawn

    chosen, _ = targets(versions, ["vert"])

    @strategies.composite
    def pair(draw: DrawFn) -> Pair:
        return generate_pair(_Drawn(draw), chosen, size)

    return pair()


def generate_pair(choices: Choices, versions: Sequence[str] = VERSIONS, size: int = 4) -> Pair:
    return _PairWriter(choices, choices.pick(versions)).pair(size)


def check_seeded_pair(seed: int, number: int, shrinks: bool = True) -> PairOutcome:
    """The outcome depends only on the seed and the number."""
    pair = generate_pair(SeededChoices(f"pair {seed} {number}"), size=number % 3 * 3)
    effort = evolve(QUICK, seed=Random(f"inputs {seed} {number}").getrandbits(32))
    outcome = check_pair(pair, effort)
    return _shrunk(outcome, effort) if shrinks and outcome.violation else outcome


def check_pair(pair: Pair, effort: Effort = QUICK) -> PairOutcome:
    """Link it, checking the tree after each pass, and run the result against the original."""
    fired: set[str] = set()

    def observe(step: Pass, before: Program, after: Program) -> None:
        if after.statements is not before.statements and before.resolved:
            fired.add(type(step).__name__)
            validate(after)

    options = ParseOptions(webgl=pair.vertex.startswith("#version 100"))
    texts = {"vert": pair.vertex, "frag": pair.fragment}
    output, was_compared, violation = "", False, None
    try:
        sources = [SourceText(text, evolve(options, stage=stage)) for stage, text in texts.items()]
        results = link_sources([read_stages(source) for source in sources], Goals(), [observe])
        output = str(Pair(results[0].code, results[1].code))
        was_compared = isinstance(verify_program(results, options, effort), Agreement)
    except VerificationError as error:
        violation = Violation("different behaviour", str(error.difference), output)
    except GlslError as error:
        violation = Violation("input refused", str(error))
    except InvalidTree as error:
        violation = Violation("invalid tree", str(error))
    except Exception as error:
        violation = crash(error)
    return PairOutcome(pair, frozenset(fired), was_compared, violation)


def _shrunk(outcome: PairOutcome, effort: Effort) -> PairOutcome:
    """Drop one line at a time. Any cut can make a pair invalid, so a refused one stays whole."""
    assert outcome.violation is not None
    kind = outcome.violation.kind
    for stage in () if kind == "input refused" else ("fragment", "vertex") * 2:
        lines = getattr(outcome.pair, stage).splitlines(keepends=True)
        for at in reversed(range(1, len(lines))):
            if lines[at].rstrip().endswith(";"):
                fewer = lines[:at] + lines[at + 1 :]
                found = check_pair(evolve(outcome.pair, **{stage: "".join(fewer)}), effort)
                if found.violation and found.violation.kind == kind:
                    outcome, lines = found, fewer
    return outcome


class _Varying(NamedTuple):
    name: str  # as a stage's code spells it, but for the block's instance
    kind: str  # float or int
    lanes: int
    line: str  # its declaration, with {} for the storage
    form: str = ""  # array, matrix or member
    macro: str = ""  # which guards the declaration and every use

    @property
    def type(self) -> str:
        return _type(self.kind, self.lanes)


def _type(kind: str, lanes: int) -> str:
    return _FLOATS[lanes - 1] if kind == "float" else f"ivec{lanes}" if lanes > 1 else "int"


def _guarded(macro: str, lines: list[str]) -> list[str]:
    return [f"#ifdef {macro}", *lines, "#endif"] if macro and lines else lines


class _PairWriter:
    """Writes the varyings and their uses, around two shaders from the ordinary generator."""

    def __init__(self, choices: Choices, version: str) -> None:
        self.choose, self.version = choices, version
        self.is_es = version in ("100", "300es")
        self.is_modern = version not in ("100", "120")
        self.numbers = count()
        self.varyings: list[_Varying] = []
        self.whole_stores: list[tuple[_Varying, str]] = []

    def pair(self, size: int) -> Pair:
        while len(self.varyings) < 6 and (not self.varyings or self.choose.chance(75)):
            self.varyings.append(self.choose.part(self.varying))
        stores: list[str] = []
        for varying in self.varyings:
            stores += self.choose.part(partial(self.stores, varying))
        return Pair(self.vertex(stores, size), self.fragment(size))

    def varying(self) -> _Varying:
        choose, name = self.choose, f"pass{next(self.numbers)}"
        macro = choose.pick(_OPEN_MACROS) if choose.chance(15) else ""
        if self.varyings and choose.chance(35):  # a twin, which may hold the same value
            twin = self.varyings[-1]
            line = twin.line.replace(twin.name, name)
            if self.is_modern and twin.kind == "float" and choose.chance(20):
                line = (
                    line.removeprefix("flat ")
                    if "flat" in line
                    else line.replace("centroid ", "flat ")
                )
            return twin._replace(name=name, line=line, macro=macro if twin.form != "member" else "")
        has_blocks = self.is_modern and not self.is_es
        form = choose.weighted([(12, ""), (2, "array"), (1, "matrix"), (4 * has_blocks, "member")])
        kind = "int" if self.is_modern and not form and choose.chance(15) else "float"
        lanes = 2 if form == "matrix" else 4 - choose.below(4)
        ways = ["", "", "", "flat ", "centroid ", *["noperspective "] * has_blocks]
        way = "flat " if kind == "int" else choose.pick(ways) if self.is_modern else ""
        precision = choose.pick(("mediump ", "lowp ")) if self.is_es else ""
        type_ = "mat2" if form == "matrix" else _type(kind, lanes)
        line = f"{way}{{}} {precision}{type_} {name}{'[2]' * (form == 'array')};"
        return _Varying(name, kind, lanes, line, form, "" if form == "member" else macro)

    def declarations(self, storage: str, instance: str) -> list[str]:
        word = storage if self.is_modern else "varying"
        lines, members = [], []
        for each in self.varyings:
            if each.form == "member":
                members.append(each.line.format(word))
            elif not each.macro and self.choose.chance(10):  # alternatives
                line = each.line.format(word)
                lines += [
                    f"#ifdef {_OPEN_MACROS[0]}",
                    line,
                    "#else",
                    line.replace("lowp", "mediump"),
                    "#endif",
                ]
            else:
                lines += _guarded(each.macro, [each.line.format(word)])
        return lines + [f"{word} Passed {{", *members, f"}} {instance};"] * bool(members)

    def places(self, varying: _Varying, instance: str) -> list[str]:
        if varying.form in ("array", "matrix"):
            return [f"{varying.name}[0]", f"{varying.name}[1]"]
        return [f"{instance}.{varying.name}" if instance and varying.form else varying.name]

    def lanes(self, varying: _Varying, distinct: bool) -> str:
        letters = list("xyzw"[: varying.lanes])
        chosen = ""
        while letters and len(chosen) < 4 and (not chosen or self.choose.chance(45)):
            chosen += self.choose.pick(letters)
            letters = [each for each in letters if not distinct or each not in chosen]
        return chosen

    def value(self, kind: str, lanes: int) -> str:
        choose, type_ = self.choose, _type(kind, lanes)
        style = choose.weighted([(5, "data"), (2, "constant"), (3 * (lanes > 1), "mixed")])
        if style == "mixed":
            first = 1 + choose.below(lanes - 1)
            return f"{type_}({self.value(kind, first)}, {self.value(kind, lanes - first)})"
        if style == "constant":
            return f"{type_}({choose.pick(_CONSTANTS)})"
        picked = "".join([choose.pick("xyzw") for _ in range(lanes)])
        pattern = choose.pick(("source.$", "source.$ * scale", "sin(source.$ + body.x)", "body.$"))
        data = pattern.replace("$", picked)
        return data if kind == "float" else f"{type_}(clamp({data}, -4.0, 4.0) * 2.0)"

    def stores(self, varying: _Varying) -> list[str]:
        lines: list[str] = []
        for place in self.places(varying, "sent"):
            alike = [(v, text) for v, text in self.whole_stores if v.type == varying.type]
            value = self.value(varying.kind, varying.lanes)
            if alike and self.choose.chance(60):
                other, value = alike[-1]
                if not other.macro and self.choose.chance(40):
                    value = self.places(other, "sent")[0]
            lines.append(f"{place} = {value};")
            self.whole_stores.append((varying, value))
            while len(lines) < 4 and self.choose.chance(30):
                lines += self.later_store(varying, place)
        return _guarded(varying.macro, lines)

    def later_store(self, varying: _Varying, place: str) -> list[str]:
        lanes = self.lanes(varying, distinct=True)
        target = f"{place}.{lanes}" if varying.lanes > 1 else place
        value = self.value(varying.kind, len(lanes))
        store = f"{target} {self.choose.pick(('=', '=', '+=', '*='))} {value};"
        first = f"{place}.{lanes[0]}" if varying.lanes > 1 else place
        options = [
            [store],
            [f"if (source.x > 0.5) {store}"],
            _guarded(self.choose.pick(_OPEN_MACROS), [store]),
            [f"gl_Position.x += float({first});"],
            ["source = source.yzwx;"],
            ["if (source.y > 0.9) return;"],
            [f"halve({first});" if varying.kind == "float" else f"{first}++;"],
        ]
        return self.choose.pick(options)

    def read(self, varying: _Varying, instance: str) -> list[str]:
        place, lanes = self.choose.pick(self.places(varying, instance)), varying.lanes
        if lanes > 1 and self.choose.chance(75):
            picked = self.lanes(varying, distinct=False)
            place, lanes = f"{place}.{picked}", len(picked)
        weight = self.choose.pick(("0.5", "seen.w"))
        line = f"seen.{'xyzw'[:lanes]} += {_FLOATS[lanes - 1]}({place}) * {weight};"
        macro = self.choose.pick(_OPEN_MACROS) if self.choose.chance(10) else ""
        guard = self.choose.weighted([(8, ""), (1, "if (seen.x > 0.5) "), (1, "if (false) ")])
        return _guarded(varying.macro, _guarded(macro, [guard + line]))

    def body(self, stage: str, size: int) -> list[str]:
        """A stage whose `main` is named `run`."""
        if size:
            text = generate(self.choose, [self.version], [stage], size, has_resources=False).source
            return text.replace("void main()", "void run()").splitlines()
        lines = [f"#version {self.version.replace('es', ' es')}"]
        lines += ["precision mediump float;"] * self.is_es
        if stage == "vert":
            return [*lines, "void run() { gl_Position = vec4(0.25, 0.5, 0.75, 1.0); }"]
        lines += ["out vec4 color;"] * self.is_modern
        return [*lines, f"void run() {{ {self.color} = vec4(0.0); }}"]

    @property
    def color(self) -> str:
        return "color" if self.is_modern else "gl_FragColor"

    def vertex(self, stores: list[str], size: int) -> str:
        lines = [_SHARED_NAMES.sub(r"vert_\1", line) for line in self.body("vert", size)]
        lines += self.declarations("out", "sent")
        lines += [f"{'in' if self.is_modern else 'attribute'} vec4 given;", "uniform float scale;"]
        lines += ["void halve(inout float x) { x *= 0.5; }"]
        start = ["run();", "vec4 source = given, body = sin(gl_Position);"]
        return _joined(lines, [*start, *stores])

    def fragment(self, size: int) -> str:
        instance = self.choose.pick(("got", "sent", ""))
        reads = ["vec4 seen = vec4(0.25);"]
        for varying in self.varyings:
            for _ in range(self.choose.weighted([(5, 1), (2, 0), (2, 2)])):
                reads += self.read(varying, instance)
        text = "\n".join(self.body("frag", size))
        for _, name in _OWN_INPUTS.findall(text):
            reads.append(f"{name} = sin(seen{'.xy' * (name == 'uv')});")
        lines = [_OWN_INPUTS.sub(r"\1;", text), *self.declarations("in", instance)]
        return _joined(lines, [*reads, "run();", f"{self.color} += seen;"])


def _joined(lines: list[str], main: list[str]) -> str:
    indented = [line if line.startswith("#") else f"\t{line}" for line in main]
    return "\n".join([*lines, "void main() {", *indented, "}", ""])
