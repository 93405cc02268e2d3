import pytest

import glslopt
from glslopt.driver.levels import checking_passes, optimizing_passes
from glslopt.language.dialect import STAGES
from tests.tools import CORPUS, glslang_complaint

SHADERS = sorted(path for path in CORPUS.iterdir() if path.suffix[1:] in STAGES)


def optimized(text, name, level, fast_math=False):
    steps = checking_passes() + optimizing_passes(level, fast_math)
    program = glslopt.Pipeline(steps, validate=True).run(glslopt.parse(text, name=name))
    assert not program.diagnostics
    return glslopt.to_glsl(program)


@pytest.mark.outside
@pytest.mark.parametrize(("level", "fast_math"), [(0, False), (1, False), (2, False), (2, True)])
@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.name)
def test_the_output_is_valid_and_prints_as_itself(path, level, fast_math):
    text = path.read_text(encoding="utf-8")
    output = optimized(text, path.name, level, fast_math)
    dialect = {"vulkan": ".vk." in path.name, "webgl": "#version 100" in text}
    assert glslang_complaint(output, path.suffix[1:], **dialect) is None
    assert optimized(output, path.name, min(level, 1)) == output


@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.name)
def test_the_stage_need_not_be_given(path):
    text = path.read_text(encoding="utf-8")
    assert (
        glslopt.optimize(text, level=1).code == glslopt.optimize(text, name=path.name, level=1).code
    )
