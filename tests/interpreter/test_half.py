"""mediump and lowp in 16 bits: by the specification's rules, and against llvmpipe."""

import base64

import numpy as np
import pytest
from attrs import evolve

from glslopt.backends.bytecode import BytecodeError, disassemble, dumps, loads
from glslopt.interpreter import Interpreter, Texture, render
from glslopt.language.types import builtin_type
from tests.mesa_drawing import draw
from tests.running import compiled

HEAD = """#version 310 es
precision highp float;
precision highp int;
uniform mediump float m;
uniform lowp float l;
uniform float h;
uniform mediump int i;
uniform int j;
uniform lowp sampler2D coarse;
uniform highp sampler2D fine;
struct Pair { mediump float short_; highp float long_; };
const float ONE = 1.0;
out float result;
float same(mediump float x) { return x; }
void pass(inout mediump float x) {}
mediump float cut(float x) { return x; }
"""
ODD = 2049.0  # the first whole number that 16 bits lack
TEXELS = np.full((2, 2, 4), ODD)
INPUTS = {"m": 2048, "l": 2048, "h": ODD, "i": 200, "j": 200, "coarse": TEXELS, "fine": TEXELS}


def result_of(body, precision="half"):
    module = compiled(f"{HEAD}void main() {{ {body} }}")
    return Interpreter(loads(dumps(module)), precision=precision).run(INPUTS)["result"][0]


@pytest.mark.parametrize(
    ("body", "half", "full"),
    [
        ("result = m + 1.0;", 2048, ODD),
        ("result = l + 1.0;", 2048, ODD),
        ("result = m + ONE;", ODD, ODD),
        ("result = m + h;", 4097, 4097),
        ("result = m * 32.0;", np.inf, 65536),
        ("result = length(vec2(m, 0));", np.inf, 2048),
        ("result = m < 2048.5 ? 1.0 : 0.0;", 0, 1),
        ("mediump float x = h; result = x * ONE;", 2048, ODD),
        ("mediump float x = m; x++; result = x;", 2048, ODD),
        ("mediump float x = m; x += ONE; x += ONE; result = x;", 2048, 2050),
        ("result = same(h);", 2048, ODD),
        ("result = h; pass(result);", 2048, ODD),
        ("result = cut(h);", 2048, ODD),
        ("Pair p = Pair(h, h); result = p.long_ - p.short_;", 1, 0),
        ("result = texture(coarse, vec2(0.5)).r;", 2048, ODD),
        ("result = texture(fine, vec2(m)).r;", ODD, ODD),
        ("result = float(i * 200);", 40000 - 65536, 40000),
        ("result = float(i * j);", 40000, 40000),
        ("result = float(uint(i) * 400u + uint(j));", 80200 - 65536, 80200),
        ("result = float(floatBitsToInt(m) - j);", 0x45000000 - 200, 0x45000000 - 200),
        # With no precision of their own: from the consumer, the target, the parameter, the default.
        ("result = (float(j > 0) + 2048.0) - m;", 0, 1),
        ("result = (float(j > 0) + 2048.0) - h;", 0, 0),
        ("mediump float x = (float(j > 0) + 2048.0) - 2048.0; result = x;", 0, 1),
        ("result = same((float(j > 0) + 2048.0) - 2048.0);", 0, 1),
        ("result = float(j > 0) + 2048.0 > 2048.0 ? 1.0 : 0.0;", 1, 1),
        ("result = m * (2049.0 - 2048.0);", 2048, 2048),
        ("result = float(1 << (i - 184));", 0, 65536),
    ],
)
def test_an_operation_runs_at_its_precision(body, half, full):
    assert (result_of(body), result_of(body, "full")) == (np.float32(half), np.float32(full))


def test_an_address_is_never_cut_short():
    source = """#version 310 es
        layout(local_size_x = 1) in;
        layout(std430) buffer Data { mediump vec4 items[9000]; };
        uniform mediump int at;
        void main() { items[at][at % 4] += 1.0; }"""
    items = Interpreter(compiled(source, "comp"), precision="half").run({"at": 8999})["items"]
    assert np.argwhere(items).tolist() == [[8999, 3]]


def test_desktop_glsl_ignores_the_qualifiers():
    module = compiled("uniform mediump float m; out float o; void main() { o = m + 1.0; }")
    assert Interpreter(module, precision="half").run({"m": 2048})["o"][0] == ODD


def test_the_listing_shows_precisions_and_the_loader_checks_them():
    module = compiled(f"{HEAD}void main() {{ result = m + 1.0; }}")
    assert "add        @mediump" in disassemble(module)
    for letters in ("m" * len(module.code), "h", 7):
        with pytest.raises(BytecodeError, match="bad precisions"):
            loads(dumps(evolve(module, precisions=letters)))
    with pytest.raises(ValueError, match="'full' or 'half'"):
        Interpreter(module, precision="mediump")


# Written by the first release, from an ES shader with `o = m + 1.0` at mediump.
RELEASED = """
iUdMU0xCQwoBAAAAyQEAAECa7dxAvYuuHsnZP6sezs2ze23zgFj6E+89kesSSK0aeJytU9lu2zAQ/BWBfUlRIpCaplXsJj+i
CgIjrlQiPFQeRhzD/95dinLb5KUoChv2HtyZ0ax4YiGKGdiOTV7MjLPRScy6jj06eWS8q/ltz2v+ueXtXc87pp2QWGazdo9C
04Ge+u1H3t5Qf3Q2RDow4U9zXbqfePuFukLS8DaQSyE6D38gNusMfluMmHcpKgsBVZ2YFYbEfl0PhwdUHNRsRUz+TT0KH9mu
5gyszP/4iAaGoF4gp1E8ZVTkmNVhCz0glsVkQhw48wunEcq+ojs4JSuqX71/S3j7b4RYyUy7hhdLhidlZaAVoafMgHFebcOL
83F1ZhHxO6lk5JgmdcmqyXkqxOOSV4zLw90wqQzYoJwtIG6aAqzKQ/RKZvCmL1xHtrNJaxyDSSQdt1RoJUgVAhINIuf4R8LG
pMATyEUDgqUA6Er0KZta5LpfcnHNS4p/r7b5/2pRwiulxJd1DSNovTHN+E4uZa9dw/GTt/Y8HMBHNZIi9DItC/hBwxTLbjlT
NsKMxREw8OFSDy75PIYXT1yXq/gO0ei5q5u6riB8s4uHUeWKAamSWars0b6YvGaV2aPiErv9b6/oyd2bD3gl92fW9+efRx9K
Og==
"""


@pytest.mark.parametrize("precision", ["full", "half"])
def test_a_file_without_precisions_gives_what_it_always_gave(precision):
    module = loads(base64.b64decode(RELEASED))
    assert Interpreter(module, precision=precision).run({"m": 2048})["o"][0] == ODD


SIZE = 32
# Each is far from its 32-bit value, and may be this far from llvmpipe's 16-bit one.
ON_LLVMPIPE = [
    ("fract(p.x * 0.3 + big)", 0),
    ("(p.x + big) - big", 0),
    ("min(dot(p * 16.0, p * 16.0) / big, 100.0)", 0.07),
    ("min(length(p * 16.0), 1000.0)", 0.3),
    ("sin(p.x * 0.7 + big)", 0.002),
    ("mod(p.y * 40.0 + big, 3.0)", 0),
    ("float((int(p.x) * 2000 + count) / 1000)", 0),
    ("float((uint(p.y) * 4000u) >> 8)", 0),
    ("fract(texture(image, p / 32.0).r * big)", 0),
    ("float(p.x * 0.01 + big > big)", 0),
    ("(float(p.x > 9.0) * 0.3 + big) - big", 0),
]


@pytest.mark.outside
@pytest.mark.parametrize(("expression", "margin"), ON_LLVMPIPE)
def test_llvmpipe_agrees(expression, margin):
    source = f"""#version 300 es
        precision mediump float;
        uniform float big, other;
        uniform int count;
        uniform sampler2D image;
        out highp vec4 color;
        void main() {{
            vec2 p = gl_FragCoord.xy;
            color = vec4({expression.replace("- big", "- other")});
        }}"""
    # llvmpipe converts to 16 bits by truncating, so every input here is exact in 16 bits.
    texture = Texture(np.random.default_rng(0).integers(0, 256, (SIZE, SIZE, 4)) / 256)
    numbers = {"big": np.float32(1500), "other": np.float32(1500), "count": np.int32(7)}
    [drawn] = draw(source, (SIZE, SIZE), numbers | {"image": (builtin_type("sampler2D"), texture)})
    full, half = [
        render(
            Interpreter(compiled(source), precision=mode), (SIZE,) * 2, numbers | {"image": texture}
        )
        for mode in ("full", "half")
    ]
    assert abs(half - drawn).max() <= margin < abs(full - drawn).max() / 10
