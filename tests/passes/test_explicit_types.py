"""The 8, 16 and 64-bit types: what the checker takes, and what the passes make of them."""

import pytest

import glslopt
from glslopt.driver.levels import checking_passes, optimizing_passes
from glslopt.testing import assert_equivalent
from tests.checking import assert_one_error, errors, rows, shader
from tests.rewriting import main_of
from tests.tools import glslang_complaint

EXPLICIT = "EXT_shader_explicit_arithmetic_types"
STORAGE = "EXT_shader_16bit_storage EXT_shader_8bit_storage"
MEMORY = """layout(set = 0, binding = 0) buffer B {
    int8_t i8; uint8_t u8; int16_t i16; uint16_t u16; float16_t h; f16vec4 hv; u8vec4 bytes;
    int i; uint u; float f; vec4 v; %s
};"""
ALL_KINDS = MEMORY % "int64_t i64; uint64_t u64; double d;"
SMALL_KINDS = MEMORY % ""


def compute(extensions, code):
    return shader(f"460 comp {extensions}", code)[0]


def optimized(source):
    pipeline = glslopt.Pipeline(checking_passes() + optimizing_passes(2), validate=True)
    return glslopt.to_glsl(pipeline.run(glslopt.parse(source, name="a.vk.comp")))


def assert_outputs_compile(source):
    for output in optimized(source), glslopt.optimize(source, name="a.vk.comp", minify=True).code:
        assert glslang_complaint(output, "comp", vulkan=True) is None


FOLDED = rows("""
    u8 = uint8_t(200) + uint8_t(100); :: u8 = uint8_t(44);
    i = int8_t(200) + 0; :: i = -56;
    i16 = 32767s + 1s; :: i16 = 0x8000s;
    u16 = -1us >> 4; :: u16 = 4095us;
    i64 = 1l << 40; :: i64 = 1099511627776l;
    u64 = 0xFFFFFFFFu + 1ul; :: u64 = 4294967296ul;
    u64 = -1; :: u64 = 18446744073709551615ul;
    h = 2048.0hf + 1.0hf; :: h = 2048.0hf;
    h = float16_t(0.5) * 3.0hf; :: h = 1.5hf;
    h = 65504.0hf; :: h = 65504.0hf;
    bytes = unpack8(0x01020304u); :: bytes = u8vec4(4, 3, 2, 1);
    u64 = pack64(u16vec4(1, 0, 0, 2)); :: u64 = 562949953421313ul;
    u16 = halfBitsToUint16(1.0hf); :: u16 = 15360us;
    i64 = findMSB(1ul << 63) + bitCount(-1l); :: i64 = 127l;
    h = h * 1.0hf + 0.0hf; u64 = u64 * 2ul * 4ul; :: h = h; u64 = u64 * 8ul;
""")
LEFT_ALONE = rows("""
    i16 = 1s << 16;
    u8 = uint8_t(256.0);
    h = 60000.0hf * 2.0hf;
    f = float(0.3hf) * 3.0;
    h = 2048.0hf + 3.0hf;
    h = 0.0078125hf * 0.00390625hf;
""")


@pytest.mark.parametrize(("body", "expected"), FOLDED)
def test_constants_fold_at_their_own_width(body, expected):
    assert main_of(optimized(compute(EXPLICIT, f"{ALL_KINDS} @ {body}"))) == expected


@pytest.mark.outside
def test_what_is_folded_computes_the_same_and_compiles():
    results = "".join(
        [f"{body} v += float(u8 + i + i16 + u16 + i64 + u64); v.x += h;" for body, _ in FOLDED]
    )
    source = compute(EXPLICIT, f"{ALL_KINDS} @ {results}")
    assert_equivalent(source, optimized(source), stage="comp")
    assert_outputs_compile(source)


@pytest.mark.parametrize("body", [body for (body,) in LEFT_ALONE])
def test_what_is_undefined_or_rounded_differently_by_compilers_is_not_folded(body):
    source = compute(EXPLICIT, f"{ALL_KINDS} @ {body}")
    assert main_of(optimized(source)) == main_of(
        glslopt.optimize(source, stage="comp", level=0).code
    )


@pytest.mark.parametrize(
    ("parameters", "argument", "chosen"),
    [
        ("int16_t int", "i8", "int"),  # a promotion is better than a nearer type
        ("float double", "h", "double"),
        ("uint64_t int", "u", "uint64_t"),
        ("float16_t uint8_t", "i16", "float16_t"),
    ],
)
def test_overloads_are_ranked(parameters, argument, chosen):
    functions = [f"int pick({t} x) {{ return {int(t == chosen)}; }}" for t in parameters.split()]
    source = compute(EXPLICIT, f"{ALL_KINDS} {' '.join(functions)} @ i = pick({argument});")
    assert main_of(optimized(source)) == "i = 1;"


@pytest.mark.parametrize(
    ("extensions", "code", "message"),
    rows(f"""
    {EXPLICIT} :: @ h = 1.0; :: must be float16_t, but '1.0' is float
    {EXPLICIT} :: @ h = h * 2; :: '*' cannot be applied to float16_t and int
    {EXPLICIT} :: @ u16 += 1; :: gives int, which cannot be stored in uint16_t
    {EXPLICIT} :: @ f = sqrt(2); :: is ambiguous
    {EXPLICIT} :: @ u16 = 65536us; :: does not fit in 16 bits
    {EXPLICIT} :: @ mediump float16_t x; :: it has no precision
    {EXPLICIT} :: @ atomicAdd(f, 1.0); :: matches no overload
    {STORAGE} :: @ h = 1.0hf; :: needs GL_{EXPLICIT}_float16
    {STORAGE} :: @ u = uint(1ul); :: needs GL_{EXPLICIT}_int64
    {STORAGE} :: @ h = h * h; :: '*' on float16_t needs GL_{EXPLICIT}_float16
    {STORAGE} :: @ uint8_t x; :: a variable with uint8_t needs
    {STORAGE} :: void take(f16vec2 x) {{}} :: a variable with float16_t needs
    {STORAGE} :: @ v.xy = vec2(hv.xy); :: a swizzle of float16_t
    {STORAGE} :: @ f = float(i8); :: a conversion to float from int8_t
    {STORAGE} :: @ h = abs(h); :: an argument of float16_t
    {STORAGE} :: @ int64_t x; :: needs GL_{EXPLICIT}_int64
    {STORAGE} EXT_bfloat16 :: @ bfloat16_t x = bfloat16_t(f); x = x + x; :: '+' on bfloat16_t is not
    {STORAGE} :: @ int x = {{}}; :: needs GL_EXT_null_initializer
    """),
)
def test_errors(extensions, code, message):
    assert_one_error(f"460 comp {extensions}", SMALL_KINDS + code, message)


@pytest.mark.outside
def test_no_pass_computes_with_what_can_only_be_stored():
    code = """
    layout(set = 0, binding = 1) uniform U { f16vec4 tint; uint16_t level; };
    float widen(float x) { return x * x; }
    @ float zero = 0.0; h = float16_t(zero); u8 = uint8_t(3 + 4);
    v = vec4(tint) * vec4(tint).wzyx + vec4(vec4(tint).xy, 0.0, 1.0);
    vec4 whole = vec4(hv); v.xy += whole.zw; f = widen(float(tint.x)) + float(tint.x) * 2.0;
    hv.x = float16_t(v.x); hv.y = float16_t(v.y); hv.z = tint.z; hv.w = tint.w;
    hv = f16vec4(vec4(f, 1.0, 2.0, 3.0)); bytes = u8vec4(uvec4(1u));
    if (i > 0) h = tint.x; else h = tint.y;
    f += float(uint(level)); u16 = uint16_t(uint(level) + 0u);
    for (int k = 0; k < 4; k++) f += vec4(hv)[k];
    """
    source = compute(f"{STORAGE} {EXPLICIT}_int32", SMALL_KINDS + code)
    assert_outputs_compile(source)
    assert "widen" not in optimized(source)
    assert_equivalent(source, optimized(source), stage="comp")


def test_arithmetic_that_an_open_conditional_enables_is_not_counted_on():
    source = f"""#version 460
    #extension GL_EXT_shader_16bit_storage : require
    #ifdef HALF
    #extension GL_{EXPLICIT}_float16 : require
    #endif
    layout(set = 0, binding = 0) buffer B {{ float16_t h; }};
    void main() {{ h = float16_t(0.25 * 2.0); }}
    """
    assert "float16_t(0.5)" in glslopt.optimize(source, stage="comp", keep_ifdefs=True).code


def test_a_warning_for_all_extensions_takes_no_names_in_opengl():
    assert not errors("#version 450\n#extension all : warn\nfloat int8_t = sqrt(2);", stage="frag")


@pytest.mark.outside
def test_atomics_and_barriers_with_scopes_keep_their_order():
    extensions = "KHR_memory_scope_semantics EXT_shader_atomic_float EXT_shader_atomic_int64"
    code = """
    layout(set = 0, binding = 1, r32f) uniform workgroupcoherent image2D sums;
    @ const int scope = gl_ScopeDevice, where = gl_StorageSemanticsBuffer;
    int before = i; atomicLoad(u, scope, where, gl_SemanticsAcquire); i = before + 1;
    atomicAdd(f, 1.0); atomicMax(u64, 2ul); imageAtomicAdd(sums, ivec2(0), 1.0);
    controlBarrier(gl_ScopeWorkgroup, scope, where, gl_SemanticsRelease);
    """
    source = compute(f"{EXPLICIT} {extensions}", ALL_KINDS + code)
    assert "int before = i; atomicLoad(u," in main_of(optimized(source))
    assert_outputs_compile(source)


@pytest.mark.parametrize(
    ("call", "expected"),
    rows("""
    dotPacked4x8EXT(0x01FF0203, 0x0A0B0C0Du) :: 62
    dotEXT(i8vec2(-100, 100), u8vec2(200, 1)) :: -19900
    dotAccSatEXT(ivec2(1000, 1), ivec2(1000, 1), 2147483000) :: 2147483647
    dotPacked4x8AccSatEXT(0x80, 0x7F, -2147483600) :: 0x80000000
    """),
)
def test_integer_dot_products(call, expected):
    source = compute(f"{EXPLICIT} EXT_integer_dot_product", f"{ALL_KINDS} @ i = {call};")
    assert main_of(optimized(source)) == f"i = {expected};"


def test_a_minifloat_is_never_folded_and_cannot_be_run():
    source = compute(
        f"{STORAGE} EXT_bfloat16", f"{SMALL_KINDS} @ f = float(bfloat16_t(0.5 + 0.6));"
    )
    assert main_of(optimized(source)) == "f = float(bfloat16_t(1.1));"
    result = glslopt.optimize(source, stage="comp", verify=True)
    assert "cannot hold a value of type 'bfloat16_t'" in str(result.verdict)
