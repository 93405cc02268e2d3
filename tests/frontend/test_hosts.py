"""Shaders that a host completes: Shadertoy, three.js and any other prelude."""

import pytest
from PIL import Image

import glslopt
from glslopt.cli.main import main
from glslopt.verify import Agreement

TOY = """float unused() { return 1.0; }
void mainImage(out vec4 color, in vec2 pixel) {
color = vec4(pixel / iResolution.xy, 1.0 * iTime, 1); }
"""


def flat(text, **options):
    return " ".join(glslopt.optimize(text, **options).code.split())


def test_shadertoy_is_detected_and_nothing_of_the_host_is_printed():
    assert flat(TOY) == (
        "void mainImage(out vec4 color, in vec2 pixel) "
        "{ color = vec4(pixel / iResolution.xy, iTime, 1); }"
    )


@pytest.mark.parametrize("minify", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        TOY,
        f"#version 100\nprecision mediump float;\nuniform float iTime;\n{TOY}",
        "vec2 mainSound(int n, float t) { return vec2(sin(t * 440.0), n & 3); }",
        "vec2 mainSound(float t) { return vec2(sin(t * 440.0)); }",
        "void mainCubemap(out vec4 c, vec2 p, vec3 from, vec3 to) { c = to.xyzz * 1.0; }",
    ],
)
def test_each_entry_point_can_be_verified(text, minify):
    result = glslopt.optimize(text, host="shadertoy", minify=minify, verify=True)
    assert isinstance(result.verdict, Agreement) and "main(" not in result.code


def test_a_shadertoy_shader_renders(tmp_path):
    (tmp_path / "toy.glsl").write_text(TOY)
    words = ["render", str(tmp_path / "toy.glsl"), "-o", str(tmp_path / "toy.png"), "--size", "4x4"]
    assert main([*words, "--set", "iTime=1"]) == 0
    assert Image.open(tmp_path / "toy.png").getpixel((3, 0))[:3] == (223, 223, 255)


def test_the_kind_of_each_channel_is_told_by_its_use():
    body = "c = texture(iChannel0, p) + texture(iChannel2, p.xyy) + texture(iChannel3, p.xxy);"
    assert body in flat(f"void mainImage(out vec4 c, vec2 p) {{ {body} }}")


def test_an_entry_point_that_is_a_macro_is_refused():
    with pytest.raises(glslopt.GlslError, match="must be a function and not a macro"):
        glslopt.optimize("#define mainImage(O, u) O = u.xyxy", host="shadertoy")


def test_a_tab_with_no_entry_point_is_a_library():
    text = "float a() { return iTime; } float b() { return 2.0; }"
    assert "b()" in flat(text, host="shadertoy")
    assert flat(text, host="shadertoy", keep=["a"]) == "float a() { return iTime; }"


PRELUDE = """#version 330
#define GAIN 2.0
uniform float level; out vec4 result;
float shared_value; vec4 shade(float x);
void main() { result = shade(level); result.x += shared_value; }
"""


@pytest.mark.parametrize("minify", [False, True])
def test_a_prelude_keeps_what_it_uses(minify):
    text = "vec4 shade(float x) { shared_value = x * GAIN; return vec4(x); } void idle() {}"
    result = glslopt.optimize(text, stage="frag", prelude=PRELUDE, minify=minify, verify=True)
    assert isinstance(result.verdict, Agreement)
    assert "shade(" in result.code and "shared_value" in result.code
    assert not any(word in result.code for word in ("#version", "main", "idle", "uniform"))


def test_a_qualifier_is_not_merged_into_the_prelude():
    text = "invariant place; void main() { place = 1.0; }"
    assert "invariant place;" in flat(text, stage="vert", prelude="#version 330\nout float place;")


def test_an_error_in_a_prelude_points_into_it(tmp_path, capsys):
    (tmp_path / "host.glsl").write_text("#version 330\nuniform flaot x;\n")
    (tmp_path / "a.frag").write_text("void main() {}")
    assert main([str(tmp_path / "a.frag"), "--host", str(tmp_path / "host.glsl")]) == 1
    assert "host.glsl:2:9: error" in capsys.readouterr().err


def three(text, **options):
    return glslopt.optimize(text, host="threejs", **options).code


def test_threejs_without_chunks_is_optimized_and_verified():
    text = """varying vec2 at; uniform float idle;
        void main() { at = uv * 1.0; gl_Position = projectionMatrix * vec4(position, 1.0); }"""
    result = glslopt.optimize(text, host="threejs", verify=True)
    assert isinstance(result.verdict, Agreement)
    assert "at = uv;" in result.code and "idle" not in result.code


@pytest.mark.parametrize("minify", [False, True])
def test_a_chunk_stays_and_so_does_all_that_it_could_name(minify):
    text = """#define STANDARD\nuniform float opacity; float helper(float spare) { return 1.0; }
        #include <common>\nvoid main() { vec4 diffuseColor = vec4(PI);
        #include <opaque_fragment>\n}\nfloat later() { return 2.0; }"""
    code = three(text, stage="frag", minify=minify)
    lines = code.splitlines()
    assert {"#define STANDARD", "#include <common>", "#include <opaque_fragment>"} <= set(lines)
    assert all(name in code for name in ("opacity", "helper(float ", "diffuseColor"))
    assert "later" not in code


@pytest.mark.parametrize("minify", [False, True])
def test_a_loop_that_threejs_unrolls_keeps_its_text(minify):
    loop = "for ( int i = 0; i < NUM_DIR_LIGHTS; i ++ ) { total += float(UNROLLED_LOOP_INDEX); }"
    text = f"""void main() {{ float total = 0.0;
        #pragma unroll_loop_start\n{loop}\n#pragma unroll_loop_end
        gl_FragColor = vec4(total); }}"""
    assert loop in three(text, minify=minify) and "float total" in three(text, minify=minify)


def test_a_material_can_still_set_a_default_and_any_switch():
    text = """#ifndef STEPS\n#define STEPS 8\n#endif\nvoid main() { gl_FragColor = vec4(STEPS);
        #ifdef USE_FOG\ngl_FragColor.x = saturate(cameraPosition.x);\n#endif\n}"""
    assert all(part in three(text) for part in ("#ifndef STEPS", "(STEPS)", "#ifdef USE_FOG"))
    assert "STEPS" not in three(text, defines={"STEPS": 4})


def test_a_shader_may_use_or_declare_an_optional_name():
    assert "color" in three("attribute vec2 color; void main() { gl_Position = color.xyxy; }")
    assert "pc_fragColor" in three("void main() { pc_fragColor = vec4(1.0); }")


def test_a_chunk_as_the_body_of_a_branch_is_refused():
    with pytest.raises(glslopt.GlslError, match="needs braces"):
        three("void main() { if (isOrthographic)\n#include <fog_fragment>\n}")


@pytest.mark.parametrize(
    "own",
    [
        "varying float color; float f() { color = 1.0; return color; }",
        "const float uv2 = 2.0, tangent = 1.0; float f() { return uv2 + tangent; }",
        "float tangent(float x) { return tan(x); } float f() { return tangent(uv.x); }",
        "struct skinIndex { float x; }; float f() { return skinIndex(1.0).x; }",
    ],
)
def test_an_optional_name_may_be_anything_of_the_shaders(own):
    text = own + "void main() { gl_Position = vec4(f(), instanceColor); }"
    assert isinstance(glslopt.optimize(text, host="threejs", verify=True).verdict, Agreement)


def toy(body, before=""):
    return f"{before}\nvoid mainImage(out vec4 c, vec2 p) {{ {body} }}"


@pytest.mark.parametrize("minify", [False, True])
@pytest.mark.parametrize(
    ("other", "call"),
    [
        ("vec4 pick(samplerCube a, int b)", "pick(iChannel1, 1)"),
        ("vec4 pick(sampler3D a, int b)", "pick(iCh2.sampler, 1)"),
    ],
)
def test_each_overload_that_a_channel_may_select_stays(other, call, minify):
    overloads = f"vec4 pick(sampler2D a, int b) {{ return vec4(7); }} {other} {{ return vec4(9); }}"
    result = glslopt.optimize(toy(f"c = {call};", overloads), minify=minify, verify=True)
    assert result.code.count("pick(") == 3 and isinstance(result.verdict, Agreement)


def test_a_channel_may_be_a_volume_until_a_use_says_otherwise():
    size = "c = vec4(textureSize(iChannel0, 0).xy, p);"
    assert "0).xy" in flat(toy(size))
    assert "0).xy" not in flat(toy(size + "c += texture(iChannel0, p);"))


def test_one_call_may_tell_the_kinds_of_two_channels():
    both = "vec4 f(samplerCube a, sampler3D b) { return texture(a, iMouse.xyz); }"
    assert "texture(" in flat(toy("c = f(iChannel0, iChannel1);", both))


@pytest.mark.parametrize("minify", [False, True])
def test_a_shadertoy_assertion_stays(minify):
    text = toy("check(p.x); st_assert(p.y > 2.0, 1); c = iMouse;", CHECK)
    result = glslopt.optimize(text, minify=minify, verify=True)
    assert result.code.count("st_assert(") == 2 and isinstance(result.verdict, Agreement)


CHECK = "void check(float x) { st_assert(x > 1.0); }"


def test_a_failed_assertion_paints_its_pixel(tmp_path):
    (tmp_path / "toy.glsl").write_text(toy("st_assert(p.x > 1.0, 2); c = vec4(1);"))
    words = ["render", str(tmp_path / "toy.glsl"), "-o", str(tmp_path / "toy.png"), "--size", "2x1"]
    assert main(words) == 0
    image = Image.open(tmp_path / "toy.png")
    assert [image.getpixel((x, 0))[:3] for x in (0, 1)] == [(0, 0, 255), (255, 255, 255)]
