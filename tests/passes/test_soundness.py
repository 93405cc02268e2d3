"""The four causes of wrong output: an unlisted effect, a lost mark, new code that is wrong in its
place, and a form that some driver gets wrong."""

import re

import pytest

import glslopt
from glslopt import Pipeline, Transformer
from glslopt.driver.levels import checking_passes
from glslopt.language.builtins.entries import Effect
from glslopt.language.builtins.functions import builtin_functions, function_names
from glslopt.language.dialect import STAGES, Dialect
from glslopt.language.extensions import KNOWN
from glslopt.tree.validator import InvalidTree
from tests.rewriting import DESKTOP, ES, assert_unchanged, one_line, rewritten, run, source
from tests.tools import glslang_complaint

both_styles = pytest.mark.parametrize("minify", [False, True], ids=["readable", "minified"])

COMPUTE = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_vote : enable
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Out { float sums[]; };
layout(binding = 1) uniform sampler2D tex;
layout(binding = 2) uniform samplerBuffer table;
layout(binding = 3, r32f) uniform image2D picture;
uniform float a; uniform bool c, d;
"""


def optimized(text, minify=False, stage="frag", **options):
    return glslopt.optimize(text, stage=stage, minify=minify, **options).code


def compute(body, minify, before=""):
    return optimized(source(body, before, COMPUTE), minify, "comp")


def comes_before(text, first, second):
    return text.rindex(first) < text.rindex(second)


# An effect that nobody listed


def test_every_builtin_states_its_effects():
    dialects = [Dialect(460, stage=stage, extensions=KNOWN) for stage in STAGES]
    overloads = [o for d in dialects for n in function_names() for o in builtin_functions(n, d)]
    assert overloads and not {each.name for each in overloads if each.effects & Effect.UNKNOWN}


@both_styles
@pytest.mark.parametrize(
    ("read", "write", "word"),
    [
        ("textureLod(tex, vec2(a), 0.0).x", "imageStore(picture, ivec2(1), vec4(a));", "imageSt"),
        ("textureGather(tex, vec2(a)).x", "barrier();", "barrier"),
        ("texelFetch(table, 1).x", "sums[1] = 7.0;", "sums[1]"),
    ],
)
def test_a_lookup_stays_before_what_may_change_its_texture(read, write, word, minify):
    text = compute(f"float old = {read}; {write} sums[0] = old;", minify)
    assert comes_before(text, read.partition("(")[0], word)


def test_a_lookup_is_shared_only_until_an_image_is_stored():
    fetch = "texelFetch(tex, ivec2(a), 0).x"
    shared = f"float x = {fetch}, y = {fetch};"
    body = f"{shared} imageStore(picture, ivec2(0), vec4(x * y)); sums[0] = {fetch};"
    assert compute(body, False).count("texelFetch") == 2


@both_styles
@pytest.mark.parametrize(
    ("declaration", "read"),
    [
        ("layout(binding = 4) buffer B { float still; volatile float moving; };", "moving"),
        ("layout(binding = 4) buffer B { volatile float moving; } b[2];", "b[1].moving"),
        ("layout(binding = 4, r32f) volatile uniform image1D v;", "imageLoad(v, 0).x"),
    ],
)
def test_each_volatile_read_happens(declaration, read, minify):
    text = compute(f"{read}; sums[0] = min({read}, {read});", minify, declaration)
    assert len(re.findall("moving|imageLoad", text.partition("main")[2])) == 3


@both_styles
@pytest.mark.parametrize(
    "body",
    [
        "sums[0] = float(c ? subgroupAny(d) : subgroupAny(d));",
        "if (c) sums[0] = subgroupMax(a); else sums[0] = subgroupMax(a);",
        "sums[0] = f(); sums[1] = f();",
    ],
)
def test_equal_subgroup_operations_in_two_branches_stay_two(body, minify):
    f = "float f() { if (c) return subgroupMin(a); if (d) return subgroupMin(a); return 0.0; }"
    text = compute(body, minify, f if "f()" in body else "")
    assert len(re.findall(r"subgroup[A-Z]", text)) in (2, 4)
    assert "||" not in text


@both_styles
def test_an_unknown_extension_may_give_any_stage_derivatives(minify):
    header = COMPUTE.replace("KHR_shader_subgroup_vote", "KHR_compute_shader_derivatives")
    body = "float t = texture(tex, vec2(a)).x; sums[0] = float(c && t > 0.5);"
    assert comes_before(optimized(source(body, "", header), minify, "comp"), "texture(", "&&")


@both_styles
def test_an_output_is_not_read_after_the_vertex_is_emitted(minify):
    text = """#version 400
    layout(points) in; layout(points, max_vertices = 2) out; uniform vec4 p;
    void main() {
        gl_Position = p * p.x; vec4 first = gl_Position; EmitStreamVertex(0);
        gl_Position = first.wzyx; EmitStreamVertex(0);
    }"""
    assert optimized(text, minify, "geom").split("EmitStreamVertex")[1].count("gl_Position") == 1


def test_a_global_carries_its_value_into_another_global():
    before = """float last = 1.0, ratio;
    void feed(float x) { ratio = x * last; last = x; }"""
    body = "feed(a); color.x = ratio; feed(b); color.yzw = vec3(ratio);"
    assert "\nfloat last = 1.0" in rewritten(body, "GlobalLocalizer", before)


def test_a_result_that_one_copy_of_a_call_uses_stays():
    before = """int ticks = 0;
    int tick() { for (int i = 0; i < n % 4; i++) if (++ticks > 2) return i; return ticks; }
    int twice() { return tick(); }"""
    assert "void tick" not in rewritten("twice(); color = vec4(twice(), ticks, 0, 0);", 2, before)


@both_styles
def test_functions_under_optimize_off_stay_as_written(minify):
    before = """
    #pragma optimize(off)
    float slow(float x) { float spare = x * 7.0; return x + 0.0; }
    #pragma optimize(on)
    """
    text = optimized(source("color = vec4(slow(a) * 1.0 + 2.0 * 4.0);", before), minify)
    assert re.search(r"\* ?7.*\+ ?0", text, re.S)
    assert re.search(r"\) ?\+ ?8", text)


# A mark that lives on a variable


@both_styles
@pytest.mark.parametrize(
    "function",
    [
        "float depth(highp sampler2D s) { return texture(s, v.xy).x; }",
        "float depth(highp sampler2D s) { vec4 t = texture(s, v.xy); return t.x * t.y; }",
    ],
)
def test_a_sampler_parameter_keeps_its_precision(function, minify):
    text = optimized(source("color = vec4(depth(tex));", function, ES), minify)
    assert not re.search(r"texture\(tex\b", text)


def test_an_image_parameter_keeps_its_memory_qualifier():
    before = "float peek(coherent image2D i) { return imageLoad(i, ivec2(0)).x; }"
    assert "coherent" in compute("sums[0] = peek(picture);", False, before)


@both_styles
@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("nonuniformEXT int at;", "at = id + 1; color = texture(all_maps[at], uv);"),
        ("nonuniformEXT int at() { return id + 1; }", "color = texture(all_maps[at()], uv);"),
        ("", "color = texture(all_maps[nonuniformEXT(id + 1)], uv) * float(id + 1);"),
    ],
)
def test_a_nonuniform_index_stays_marked(before, body, minify):
    header = """#version 450
    #extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) uniform sampler2D all_maps[];
    layout(location = 0) flat in int id; layout(location = 1) in vec2 uv;
    layout(location = 0) out vec4 color;
    """
    text = optimized(source(body, before, header), minify, vulkan=True)
    assert "nonuniformEXT" in text.partition("color")[2]
    assert not re.search(r"all_maps\[id", text)


def test_the_count_of_a_literal_shift_keeps_its_precision():
    header = ES.replace("300", "310") + "uniform highp int bits;"
    assert_unchanged("highp int k = bitCount(bits); color.x = float(3 << k);", 2, header=header)


@pytest.mark.parametrize(
    ("value", "minify", "number"),
    [
        ("a / 0.00000762939453125", False, "131072"),
        ("a * 0.00000762939453125", True, "131072"),
        ("l * 0.125", True, "/8"),
        ("l / 0.25", False, "4.0"),
        ("float((int(a) - 700) - 700)", False, "1400"),
    ],
)
def test_a_rule_makes_no_constant_beyond_its_precision(value, minify, number):
    text = source(f"color = vec4({value});", "", ES)
    assert number not in optimized(text, minify)
    assert number in optimized(re.sub("lowp|mediump", "highp", text), minify)


@pytest.mark.parametrize("value", ["p.x * 0.25 + p.y * 0.25", "(m * m * p).x"])
@pytest.mark.parametrize(("precision", "stays"), [("lowp", True), ("mediump", False)])
def test_fast_math_regroups_nothing_in_lowp(value, precision, stays):
    declared = f"uniform {precision} vec2 p; uniform {precision} mat2 m;"
    text = source(f"color = vec4({value});", declared, "#version 300 es\nout lowp vec4 color;\n")
    fast, plain = (glslopt.optimize(text, fast_math=each).code for each in (True, False))
    assert (fast == plain) is stays


def test_a_precision_still_counts_once_its_function_has_been_inlined():
    text = """#version 450
    layout(location = 0) in vec4 v; layout(location = 0) out vec4 color;
    vec4 narrow(vec4 y) { mediump vec4 m = y + 1.0; color = m; vec4 h = m; return h * h; }
    void main() { vec4 r = narrow(v); color += r; }"""
    assert "m * m" not in optimized(text, vulkan=True)


@pytest.mark.outside
def test_a_texture_type_keeps_its_default_precision():
    text = """#version 310 es
    precision mediump float; precision mediump texture2DArray; precision mediump sampler;
    layout(binding = 0) uniform texture2DArray layers; layout(binding = 1) uniform sampler how;
    layout(location = 0) out vec4 color;
    void main() { color = texture(sampler2DArray(layers, how), gl_FragCoord.xyz); }"""
    output = optimized(text, True, vulkan=True)
    assert "mediump texture2DArray" in output
    assert glslang_complaint(output, "frag", vulkan=True) is None


# New code in its place


@both_styles
@pytest.mark.parametrize(
    ("before", "body"),
    [
        (
            "float f(vec2 p) { return length(p); } uniform float length;",
            "color.x = f(uv) * length;",
        ),
        ("uniform float length;", "color.x = distance(uv, u.xy) * length;"),
        ("float k = sqrt(a); uniform float sqrt;", "color.x = k * sqrt;"),
        ("const float k = sqrt(2.0); uniform float sqrt;", "color.x = k * sqrt;"),
        ("uniform B { float reflect; };", "color = u - 2.0 * dot(v, u) * v + reflect;"),
        (
            "struct cross { float x; }; uniform cross s;",
            "color.xyz = u.yzx*v.zxy - u.zxy*v.yzx + s.x;",
        ),
    ],
)
def test_no_call_is_made_of_a_hidden_builtin(before, body, minify):
    glslopt.check(optimized(source(body, before), minify), stage="frag")


@pytest.mark.outside
@pytest.mark.parametrize(
    "inside",
    [
        "struct S { vec4 x; }; color += float(S(u * v) != S(v)) * a;",
        "const float K = 3.0; color += (u * v) * (a * b > 0.0 ? K : -K) + float(i);",
        "const int N = 2; float pair[N] = float[](a * b, a / b); color += pair[i & 1];",
    ],
)
def test_nothing_leaves_the_scope_of_what_it_names(inside):
    body = f"color = u; for (int i = 0; i < n % 5; i++) {{ {inside} }}"
    assert glslang_complaint(rewritten(body, "InvariantHoister"), "frag") is None


@pytest.mark.parametrize("value", ["pow(gain, 2.0)", "gain * 2.0", "ldexp(1.5, 3)"])
def test_const_goes_only_on_what_every_driver_folds(value):
    text = f"""#version 450
    layout(constant_id = 3) const float gain = 2.0; layout(location = 0) out vec4 color;
    float k = {value}; void main() {{ color = vec4(k); }}"""
    output = optimized(text, vulkan=True, passes=["GlobalLocalizer"])
    assert "const float k" not in output


def test_the_validator_reads_the_text_again():
    class Rename(Transformer):
        def leave_variable(self, node):
            return node.replace(name="sin") if node.name == "b" else node

    pipeline = Pipeline([*checking_passes(), Rename()], validate=True)
    with pytest.raises(InvalidTree, match="does not compile"):
        pipeline.run(glslopt.parse(source("color.x = sin(a);"), stage="frag"))


# Forms that some driver gets wrong


@pytest.mark.parametrize("value", ["half_of() + bump()", "max(-half_of(), (total *= a))"])
def test_no_bare_read_comes_beside_a_write(value):
    before = """float total;
    float half_of() { return total * 0.5; }
    float bump() { for (int i = 0; i < 9; i++) if (++total > b) return a; return b; }"""
    text = run(source(f"total = b; color.x = c ? {value} : 0.0;", before), 2)
    assert "half_of()" in one_line(text).partition("void main")[2]


def height(node):
    return 1 + max(map(height, node.children()), default=0)


@both_styles
@pytest.mark.parametrize(
    "result", ["return {i}.5;", "return 1.0;", "{{ color.y += {i}.0; return a; }}"]
)
def test_a_flat_list_of_returns_stays_shallow(result, minify):
    tests = " ".join(f"if (n == {i * 7}) {result.format(i=i)}" for i in range(140))
    text = source("color.x = f();", f"float f() {{ {tests} return b; }}")
    assert height(glslopt.parse(optimized(text, minify))) < 130


def test_an_int_argument_fits_only_one_overload():
    text = "#version 150\n{}uniform float a; out float o; void main() {{ o = max(a, 2.0); }}"
    assert "max(a,2)" in optimized(text.format(""), True)
    for name in ("GL_ARB_gpu_shader_fp64", "GL_VENDOR_more_overloads"):
        assert "max(a,2.)" in optimized(text.format(f"#extension {name} : enable\n"), True)


def test_no_two_functions_differ_only_in_a_sampler_type():
    function = """vec4 {0}({1} s) {{ vec4 t = texture(s, u.xyz{2}); while (t.x > a) t *= t.wzyx;
        for (int i = 0; i < n; i++) t += texture(s, t.xyz{2}) * t.{3}; return t; }}"""
    before = "uniform samplerCube sky;" + function.format("f", "sampler2D", ".xy", "x")
    before += function.format("g", "samplerCube", "", "y")
    text = optimized(source("color = f(tex) * f(tex).x + g(sky) * g(sky).y;", before), True)
    first, second = re.findall(r"(\w+)\(sampler", text)
    assert first != second


def test_an_interlock_stays_out_of_a_loop_header():
    header = DESKTOP.replace("\n", "\n#extension GL_ARB_fragment_shader_interlock : require\n", 1)
    body = """color = u; beginInvocationInterlockARB();
    while (color.x < a) color += v; endInvocationInterlockARB();"""
    assert "for(begin" not in optimized(source(body, "", header), True)
