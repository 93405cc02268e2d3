import pytest

import glslopt
from tests.checking import assert_one_error, assert_valid, errors, rows, shader
from tests.tools import glslang_complaint

PRELUDE = "uniform int n; uniform vec4 a[4]; uniform sampler2D s[2]; void set(out int x) {}\n"
NESTED = "struct A { int a; }; struct B { A a; }; struct C { B a[2]; }; struct D { C a; };"

# Appendix A of GLSL ES 1.00, which glslang can enforce too.
APPENDIX_A = """
    frag :: @ while (n > 0) {} :: no 'while' loops
    frag :: @ do {} while (n > 0); :: no 'do' loops
    frag :: @ for (;;) {} :: a loop must be like
    frag :: @ int i; for (i = 0; i < 4; i++) {} :: a loop must be like
    frag :: @ for (int i = 0, j = 0; i < 4; i++) a[i]; :: a loop must be like
    frag :: @ for (int i = 1; i < 4; i *= 2) {} :: a loop must be like
    frag :: @ for (int i = n; i < 4; i++) {} :: start must be constant, but 'n'
    frag :: @ for (int i = 0; i < n; i++) a[i]; :: bound must be constant, but 'n'
    frag :: @ for (int i = 0; i < 4; i += n) {} :: step must be constant, but 'n'
    frag :: @ for (int i = 0; i < 4; i++) i++; :: cannot change its index 'i'
    frag :: @ for (int i = 0; i < 4; i++) set(i); :: cannot change its index 'i'
    frag :: @ a[n]; :: 'n' may use only constants and loop indices
    frag :: @ for (int i = 0; i < 4; i++) a[i + n]; :: 'i + n' may use only
    vert :: @ vec4 v; v[n]; :: 'n' may use only
    vert :: @ texture2D(s[n], vec2(0)); :: 'n' may use only
"""

REFUSED = f"""
    100 frag :: {NESTED} struct E {{ D a; }}; struct F {{ E a; }}; :: 'E' nests structs 5 deep
    300es vert :: {NESTED} struct E {{ D a; }}; :: 'E' nests structs 5 deep
    100 frag :: float webgl_x; :: start with 'webgl_'
    100 frag :: struct S {{ int _webgl_x; }}; :: start with '_webgl_'
    300es frag :: void a__b() {{}} :: with '__' in them
    100 frag :: float {"x" * 257}; :: WebGL allows 256
    300es frag :: float {"x" * 1025}; :: WebGL allows 1,024
    100 frag :: @ gl_FragData[1] = a[0]; :: needs GL_EXT_draw_buffers
    300es frag :: layout(packed) uniform B {{ int b; }}; :: only std140 blocks
    300es frag :: @ n > 0 ? a : a; :: '?:' cannot take 'a', which is vec4[4]
    300es frag :: @ int x; set(x), x++, x++; :: ',' cannot take 'set(x)', which is void
    300es frag :: #extension GL_OVR_multiview : enable :: #extension must come before any code
    310es frag :: float x; :: not GLSL ES 3.10
    330 frag :: float x; :: not GLSL 3.30
"""

ALLOWED = f"""
    100 frag :: {NESTED} float {"x" * 256};
    100 frag :: const int k = 2; @ for (int i = k; i >= 0; --i) a[i + k / 2][i];
    100 frag :: @ for (float x = 0.0; x < sqrt(4.0); x += 0.5) a[int(min(x, 1.0))];
    100 frag :: @ for (int i = 0; i < 2; i++) {{ texture2D(s[i], vec2(0)); {{ int i; i++; }} }}
    100 frag EXT_draw_buffers :: @ gl_FragData[1] = a[0];
    100 vert :: @ gl_Position = a[n];
    300es frag :: float {"x" * 1024}; @ int i = n; while (i < 4) a[i++];
"""


@pytest.mark.parametrize(("stage", "code", "message"), rows(APPENDIX_A))
def test_appendix_a(stage, code, message):
    assert_valid(f"100 {stage}", PRELUDE + code)
    assert_one_error(f"100 {stage}", PRELUDE + code, message, webgl=True)


@pytest.mark.outside
@pytest.mark.parametrize("code", ["@ for (int i = 0; i < n; i++) {}", "@ a[n];", "@ a[1];"])
def test_glslang_agrees(code):
    source, stage = shader("100 frag", PRELUDE + code)
    ours = errors(source, stage=stage, webgl=True)
    assert bool(ours) == bool(glslang_complaint(source, stage, webgl=True))


@pytest.mark.parametrize(("heading", "code", "message"), rows(REFUSED), ids=lambda cell: cell[:40])
def test_refused(heading, code, message):
    assert_valid(heading, PRELUDE + code)
    assert_one_error(heading, PRELUDE + code, message, webgl=True)


@pytest.mark.parametrize(("heading", "code"), rows(ALLOWED), ids=lambda cell: cell[:40])
def test_allowed(heading, code):
    assert_valid(heading, PRELUDE + code, webgl=True)


def test_a_file_with_no_version_is_es():
    [message] = errors("void main() { float x; discard; }", webgl=True)
    assert "float has no precision" in message


def test_a_texel_offset_past_the_portable_range_is_a_warning():
    source, _ = shader("300es frag", PRELUDE + "@ textureOffset(s[0], vec2(0), ivec2(-8, 8));")
    [warning] = glslopt.check(source, stage="frag", webgl=True).diagnostics
    assert "'ivec2(-8, 8)'" in warning.message
