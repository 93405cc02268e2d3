"""A damaged bytecode file with a right checksum is refused, or else runs with no fault of ours."""

import hashlib
import json
import random
import struct
import zlib
from contextlib import suppress

import pytest

from glslopt.backends.bytecode import BytecodeError, disassemble, dumps, loads
from glslopt.backends.bytecode.instructions import FORMS
from glslopt.interpreter import InputError, Interpreter
from glslopt.interpreter.plain import plain_result
from glslopt.tree.source import GlslError
from tests.running import compiled

SOURCES = {
    "frag": """
        struct Layer { sampler2D map; float weight; };
        uniform Layer layers[2]; uniform samplerCubeArrayShadow shade; uniform isampler2DMS counts;
        uniform mat3x2 warp = mat3x2(2); flat in int n; in vec2 uv; out vec4 color;
        vec4 look(Layer layer, inout vec2 at, out bool lit) {
            at = warp * vec3(at, 1); lit = at.x > 0. && n != 2;
            if (lit) return textureGather(layer.map, at, 1);
            return textureOffset(layer.map, at, ivec2(1)) * layer.weight;
        }
        void main() {
            vec2 at = uv + gl_FragCoord.xy; bool lit; float table[3] = float[](1., 2., 3.);
            color = look(layers[n], at, lit) + texelFetch(counts, ivec2(at), n);
            for (int i = 0; bool more = i < 3; i += int(more)) {
                if (table[i] < at.x) continue;
                table[i] += color.zyx[i] / fwidth(at.y);
            }
            switch (n) { case 0: color.x = modf(table[n], color.y); default: color.z++; }
            color.w = lit ? transpose(warp)[1].x : texture(shade, color, .5);
        }""",
    "comp": """
        layout(local_size_x = 4) in;
        layout(binding = 0) uniform atomic_uint counters[2];
        layout(rgba8) uniform image2DArray picture; layout(r32ui) uniform uimage2D sums;
        buffer Data { uvec2 head; vec2 tail[]; }; shared int seen[4];
        uint next(atomic_uint counter) { return atomicCounterIncrement(counter); }
        void main() {
            uint id = gl_LocalInvocationIndex;
            seen[id] = int(id << 2) % 3; barrier();
            tail[id].y = atomicCompSwap(seen[1], 1, tail.length()) + next(counters[id & 1u]);
            imageStore(picture, imageSize(picture) - 1, imageLoad(picture, ivec3(id)));
            head[id & 1u] = imageAtomicOr(sums, ivec2(0), ~id);
        }""",
    "geom": """
        layout(lines, invocations = 2) in; layout(points, max_vertices = 2) out;
        in vec2 uv[]; out dvec2 wide; int count = 0;
        void main() {
            do {
                gl_Position = gl_in[gl_InvocationID].gl_Position;
                wide = -uv[count]; EmitVertex();
            } while (++count < 2);
            EndPrimitive();
        }""",
    "tesc": """
        layout(vertices = 2) out;
        in vec2 uv[]; out vec2 copy[];
        void main() {
            copy[gl_InvocationID] = uv[gl_InvocationID] * gl_PatchVerticesIn;
            gl_TessLevelInner[0] = length(copy[0]);
        }""",
    "vert": """
        layout(binding = 0) uniform texture2D map; layout(binding = 1) uniform sampler state;
        layout(constant_id = 0) const int level = 1;
        vec4 look(sampler2D both) { return textureLod(both, vec2(gl_VertexIndex), level); }
        void main() { gl_Position = look(sampler2D(map, state)); }""",
}


def document_of(data):
    return json.loads(zlib.decompress(data[48:]))


def file_of(document):
    body = zlib.compress(json.dumps(document).encode())
    return b"\x89GLSLBC\n" + struct.pack("<II", 1, len(body)) + hashlib.sha256(body).digest() + body


def places_in(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], list | dict):
            yield from places_in(holder[key])


def damage(document, chance):
    """One change that is near enough to the truth to pass the simplest checks."""
    code = document["code"]
    one, other = chance.choice(code), chance.choice(code)
    way = chance.randrange(6)
    if way == 0:
        one[0] = chance.choice([op for op in FORMS if FORMS[op] == FORMS[one[0]]])
    elif way == 1:
        one[:2] = chance.choice([i for i in code if FORMS[i[0]][1:] == FORMS[one[0]][1:]])[:2]
    elif way == 2:
        one[:2], other[:2] = other[:2], one[:2]
    else:
        tables = {key: document[key] for key in document if key not in ("code", "sources")}
        places = list(places_in([[i[1] for i in code], tables, document][way - 3]))
        holder, key = chance.choice(places)
        old = holder[key]
        alike = [h[k] for h, k in places if type(h[k]) is type(old)]
        near = [None, *chance.choices(alike, k=3), chance.choice([h[k] for h, k in places])]
        if isinstance(old, int):
            near += [old - 1, old + 1, old * 2, 0]
        elif isinstance(old, str | list):
            near += [old[1:], old[:-1], old * 2, old[::-1]]
        holder[key] = json.loads(json.dumps(chance.choice(near)))
        document |= tables if way == 4 else {}


def use(module):
    disassemble(module)
    shader = Interpreter(module, step_limit=2000)
    with suppress(GlslError, InputError):
        plain_result(module, shader.run(rows=4, track=True))


@pytest.mark.parametrize("stage", SOURCES)
def test_damage_never_crashes_the_machine(stage):
    data, refused = dumps(compiled(SOURCES[stage], stage)), 0
    assert Interpreter(loads(data)).run()
    for seed in range(200):
        document = document_of(data)
        damage(document, random.Random(seed))
        try:
            module = loads(file_of(document))
        except BytecodeError:
            refused += 1
        else:
            use(module)
    assert 50 < refused < 190


def test_a_global_that_starts_at_zero_is_not_taken_for_a_counter():
    source = "layout(local_size_x = 1) in; buffer B { int b; }; int n = 0; void main() { b = ++n; }"
    assert Interpreter(loads(dumps(compiled(source, "comp")))).run()["b"] == 1


@pytest.mark.parametrize(
    ("stage", "old", "new", "complaint"),
    [
        ("frag", "gt", ["add", []], "wrong types for 'if'"),
        ("frag", "div", ["rem", []], "wrong types for 'rem'"),
        ("frag", "product", ["product", [4]], "wrong types for 'product'"),
        ("frag", "index", ["index", [2, 200]], "offset out of range"),
        ("frag", "index", ["neg", []], "offset that was not checked"),
        ("frag", "unset", ["unset", ["ff"]], "wrong size"),
        ("comp", "barrier", ["refuse", [1]], "bad operands"),
        ("comp", "index_tail", ["index", [2, 9]], "offset out of range"),
        ("vert", "or", ["add", []], "wrong types for 'add'"),
    ],
)
def test_the_fault_is_named(stage, old, new, complaint):
    document = document_of(dumps(compiled(SOURCES[stage], stage)))
    next(each for each in document["code"] if each[0] == old)[:2] = new
    with pytest.raises(BytecodeError, match=complaint):
        loads(file_of(document))
