"""Which GLSL a shader is written in, and what that GLSL allows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import evolve, field, frozen

from glslopt.language.extensions import KNOWN
from glslopt.language.stages import STAGES as STAGES
from glslopt.language.stages import Stage

DESKTOP_VERSIONS = (110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460)
ES_VERSIONS = (100, 300, 310, 320)
DERIVATIVES = (
    "frag | comp/task/mesh GL_KHR_compute_shader_derivatives"
    " | comp/task/mesh GL_NV_compute_shader_derivatives"
)
NEVER = "vert frag"  # an availability rule that cannot hold


def _stage(name: str) -> Stage:
    return Stage(name)


@frozen(cache_hash=True)
class Dialect:
    """A version, a stage and the extensions in force.

    A file with no version is GLSL 1.10 on the desktop and GLSL ES 1.00 elsewhere. Its dialect is
    1.10 with `maybe_es` set, and allows what either of the two does.
    """

    version: int = 110
    es: bool = False
    stage: Stage = field(default=Stage.FRAGMENT, converter=_stage)
    profile: str = ""  # core, compatibility, or empty when the source names none
    extensions: frozenset[str] = frozenset()
    vulkan: bool = False
    webgl: bool = False
    maybe_es: bool = False
    stage_is_guess: bool = False
    conditional_extensions: frozenset[str] = frozenset()  # enabled only in an open conditional
    _answers: dict[str, bool] = field(factory=dict, init=False, eq=False, repr=False)

    def __str__(self) -> str:
        return f"GLSL {'ES ' * self.es}{self.version // 100}.{self.version % 100:02}"

    @property
    def has_precision(self) -> bool:
        """Whether precision qualifiers can change a result."""
        return self.es or self.maybe_es or self.vulkan

    @property
    def has_unknown_extension(self) -> bool:
        """If so, even the words that we know may mean more than our tables say."""
        return not self.extensions <= KNOWN

    @property
    def has_derivatives(self) -> bool:
        """Whether invocations may run in quads, so that a lookup depends on its neighbours."""
        return self.allows(DERIVATIVES) or self.has_unknown_extension

    @property
    def shares_outputs(self) -> bool:
        return self.stage.shares_outputs or self.has_unknown_extension

    def allows(self, rule: str) -> bool:
        """Whether an availability rule holds, such as `130 | 300es | frag GL_EXT_gpu_shader4`.

        A bar separates alternatives, and all the terms of one alternative must hold:

            130, 300es          this desktop or ES version, or a later one
            110-120, 100-300es  a range of versions
            GL_NAME             the extension is enabled
            vert, vert/frag     one of these stages
            compat              desktop up to 1.40, or the compatibility profile
            vulkan              Vulkan GLSL
            !term               the term does not hold
        """
        answer = self._answers.get(rule)
        if answer is None:
            alternatives = rule.split("|")
            answer = any(all(map(self._holds, terms.split())) for terms in alternatives)
            self._answers[rule] = answer
        return answer

    def _holds(self, term: str) -> bool:
        if term[0] == "!":
            return not self._holds(term[1:])
        if term[0].isdigit():
            es = term.endswith("es")
            first, _, last = term.removesuffix("es").partition("-")
            version = 100 if es and self.maybe_es else self.version if es == self.es else 0
            return int(first) <= version <= int(last or 999)
        if term.startswith("GL_"):
            return term in self.extensions
        if term == "compat":
            old = self.version <= 140 or self.profile == "compatibility"
            return old and not self.es and not self.vulkan
        if term == "vulkan":
            return self.vulkan
        stages = term.split("/")
        if not set(stages) <= set(STAGES):
            raise ValueError(f"unknown term in an availability rule: {term!r}")
        return self.stage in stages


def unavailable(dialect: Dialect, rules: Sequence[str]) -> str:
    """The rest of a message about something that these availability rules do not allow."""

    def allowed(**changes: Any) -> bool:
        other = evolve(dialect, **changes)
        return any(map(other.allows, rules))

    later = [v for v in (ES_VERSIONS if dialect.es else DESKTOP_VERSIONS) if v > dialect.version]
    remedies = [str(evolve(dialect, version=v)) for v in later if allowed(version=v)][:1]
    named = dict.fromkeys(term for rule in rules for term in rule.split() if term.startswith("GL_"))
    remedies += [name for name in named if allowed(extensions=dialect.extensions | {name})][:2]
    if remedies:
        return f"needs {' or '.join(remedies)}"
    if any(allowed(stage=stage) for stage in Stage):
        return f"is not available in a {dialect.stage.long_name} shader"
    return f"is not available in {dialect}"


def parse_version(text: str) -> tuple[int, bool]:
    """Read `330`, `100` or `300es` as a number and whether it is ES."""
    digits = text.strip().removesuffix("es").strip()
    number = int(digits) if digits.isdecimal() and len(digits) == 3 else 0
    es = number in ES_VERSIONS
    if not es and (number not in DESKTOP_VERSIONS or digits != text.strip()):
        choices = [*map(str, DESKTOP_VERSIONS), "100", *(f"{v}es" for v in ES_VERSIONS[1:])]
        raise ValueError(f"unknown GLSL version {text!r}; choose from {', '.join(choices)}")
    return number, es
