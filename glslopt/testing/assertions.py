"""Assertions for tests of passes."""

from __future__ import annotations

from collections.abc import Iterable

from glslopt.api import check
from glslopt.backends.glsl.readable import to_glsl
from glslopt.testing.generator import Shader
from glslopt.testing.properties import Subject
from glslopt.tree.nodes import Program
from glslopt.tree.source import GlslError
from glslopt.tree.visitor import Pass
from glslopt.verify import Agreement, Effort, compare

_EFFORT = Effort(rows=512, least_rounds=2, most_rounds=4)


def assert_equivalent(
    before: str | Shader | Program,
    after: str | Shader | Program,
    *,
    stage: str | None = None,
    exact: bool = True,
) -> Agreement:
    """Fail unless both shaders could be run and gave the same results.

    `after` is printed and read back if it is a Program. Without `exact`, rounding may differ.
    """
    __tracebackhide__ = True
    original = _typed(before, stage)
    text = _text(after)
    try:
        changed = check(text, stage=original.dialect.stage, vulkan=original.dialect.vulkan)
    except GlslError as error:
        raise AssertionError(f"the second shader is not valid:\n{error}") from None
    verdict = compare(original, changed, exact=exact, effort=_EFFORT)
    if not isinstance(verdict, Agreement):
        raise AssertionError(f"{verdict}\n\n// before\n{_text(before)}\n// after\n{text}")
    return verdict


def assert_sound(shader: str | Shader, passes: Iterable[Pass], *, stage: str | None = None) -> None:
    """Run passes on a shader, and fail unless all that `glslopt fuzz` asks of them holds."""
    __tracebackhide__ = True
    if isinstance(shader, str):
        shader = Shader(shader, check(shader, stage=stage).dialect.stage)
    subject = Subject(shader, _EFFORT)
    if violation := subject.violation(list(passes)):
        after = f"\n// after\n{violation.output}" if violation.output else ""
        raise AssertionError(f"{violation}\n\n// before\n{shader.source}{after}")
    if subject.fired and not subject.was_compared:
        if not isinstance(own := subject.baseline.compare(subject.program), Agreement):
            raise AssertionError(str(own))


def _text(shader: str | Shader | Program) -> str:
    if isinstance(shader, Program):
        return to_glsl(shader)
    return shader if isinstance(shader, str) else shader.source


def _typed(shader: str | Shader | Program, stage: str | None) -> Program:
    if isinstance(shader, Program):
        if shader.resolved:
            return shader
        stage = shader.dialect.stage
    return check(_text(shader), stage=shader.stage if isinstance(shader, Shader) else stage)
