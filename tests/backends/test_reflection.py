import ctypes
import json
import os
import re
import shutil
import subprocess
from itertools import product
from random import Random

import pytest

import glslopt
from tests.mesa_drawing import _context, _gl
from tests.passes.test_linking import OPEN, pair
from tests.tools import require

NUMERIC = "float vec2 vec3 vec4 int uvec3 bool bvec2 mat2 mat3 mat4 mat2x3 mat4x2 mat3x4".split()
NUMERIC += ["double", "dvec2", "dvec3", "dmat2x3"]
UNIFORM, BUFFER_VARIABLE = 0x92E1, 0x92E5
OFFSET, ARRAY_STRIDE, MATRIX_STRIDE, IS_ROW_MAJOR = 0x92FC, 0x92FE, 0x92FF, 0x9300


def reflection(text, **options):
    found = glslopt.optimize(text, **options).reflection
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    return found


def generated_block(seed, storage, packing):
    random = Random(seed)
    types, lines = list(NUMERIC), []

    def member(name):
        sizes = random.choice(["", "", "", "[1]", "[3]", "[2][3]"])
        return f"{random.choice(types[-3:] if random.random() < 0.3 else types)} {name}{sizes};"

    for number in range(2):
        lines.append(
            f"struct S{number} {{ {' '.join(map(member, 'abc'[: random.randint(1, 3)]))} }};"
        )
        types.append(f"S{number}")
    layouts = ["", "", "", "layout(row_major) ", "layout(column_major) ", "layout(align = 64) "]
    members = [random.choice(layouts) + member(f"m{number}") for number in range(6)]
    members.insert(5, "layout(offset = 32768) vec2 placed;" if seed % 2 else "")
    lines.append(random.choice(["", f"layout(row_major) {storage};"]))
    order = random.choice(["", "", ", row_major", ", column_major"])
    lines.append(
        f"layout({packing}{order}, binding = 0) {storage} B {{ float first; {' '.join(members)} }};"
    )
    return "\n".join([*lines, "layout(location = 0) out vec4 c; void main() { c = vec4(first); }"])


def leaves(members, prefix="", shift=0):
    """As OpenGL lists them: every element, but for the last dimension of a plain array."""
    for member in members:
        sizes, strides = member.get("array", []), member.get("array_strides", [])
        outer = len(sizes) if "members" in member else max(len(sizes) - 1, 0)
        for index in product(*map(range, sizes[:outer])):
            name = prefix + member["name"] + "".join([f"[{each}]" for each in index])
            moved = shift + sum([each * step for each, step in zip(index, strides, strict=False)])
            if "members" in member:
                yield from leaves(member["members"], f"{name}.", moved)
            else:
                matrix = member.get("matrix_stride", 0), int(member.get("row_major", False))
                yield (
                    name + "[0]" * bool(sizes),
                    (member["offset"] + moved, [0, *strides][-1], *matrix),
                )


def mesa_layout(text, interface):
    context = _context()
    require(context, "Mesa's OpenGL 4.5 through moderngl and EGL")
    with context:
        program = context.program("#version 450\nvoid main() { gl_Position = vec4(0); }", text)
        count, found = ctypes.c_int(), {}
        _gl("glGetProgramInterfaceiv", program.glo, interface, 0x92F5, ctypes.byref(count))
        for index in range(count.value):
            name, values = ctypes.create_string_buffer(64), (ctypes.c_int * 4)()
            wanted = (ctypes.c_int * 4)(OFFSET, ARRAY_STRIDE, MATRIX_STRIDE, IS_ROW_MAJOR)
            _gl("glGetProgramResourceName", program.glo, interface, index, 64, None, name)
            _gl("glGetProgramResourceiv", program.glo, interface, index, 4, wanted, 4, None, values)
            found[name.value.decode()] = tuple(values)
    return found


@pytest.mark.outside
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("storage", "packing"), [("uniform", "std140"), ("buffer", "std140"), ("buffer", "std430")]
)
def test_offsets_and_strides_equal_mesas(storage, packing, seed):
    text = "#version 450\n" + generated_block(seed, storage, packing)
    [block] = reflection(text, stage="frag", level=0)["blocks"]
    ours = dict(leaves(block["members"]))
    theirs = mesa_layout(text, UNIFORM if storage == "uniform" else BUFFER_VARIABLE)
    assert len(theirs) >= 7 and theirs == {name: ours.get(name) for name in theirs}


@pytest.mark.outside
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("packing", ["std140", "std430", "scalar"])
def test_vulkan_offsets_equal_glslangs(packing, seed):
    require(shutil.which("glslangValidator"), "glslangValidator")
    text = "#version 450\n#extension GL_EXT_scalar_block_layout : enable\n"
    text += generated_block(seed, "buffer", packing)
    command = ["glslangValidator", "-V", "-H", "--stdin", "-S", "frag", "-o", os.devnull]
    listing = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    [block] = reflection(text, stage="frag", vulkan=True, level=0)["blocks"]
    theirs = re.findall(r"MemberDecorate \d+\(B\) \d+ Offset (\d+)", listing)
    assert [member["offset"] for member in block["members"]] == list(map(int, theirs))


def test_everything_that_the_host_binds_is_listed():
    found = reflection(
        """#version 450
        layout(location = 1) flat in ivec2 cell; in float idle;
        layout(location = 0, index = 1) out vec4 color;
        layout(location = 3) uniform vec2 scale = vec2(1, 2); uniform float unused[2];
        layout(binding = 2) uniform sampler2D maps[2]; uniform samplerCube sky;
        layout(binding = 1, r32f) readonly uniform image2D heights;
        layout(binding = 0, offset = 8) uniform atomic_uint hits, misses;
        uniform Loose { float k; } loose; layout(packed) uniform Gone { float g; };
        layout(std430, binding = 4) buffer Data { float head; vec3 rest[]; };
        void main() {
            color = texture(maps[1], scale) + imageLoad(heights, cell) * loose.k + head; }""",
        stage="frag",
    )
    assert (found["version"], found["stage"], found["workgroup_size"]) == (1, "frag", None)
    assert found["inputs"] == [
        {"name": "cell", "type": "ivec2", "location": 1, "qualifiers": ["flat"]}
    ]
    assert found["outputs"] == [{"name": "color", "type": "vec4", "location": 0, "index": 1}]
    assert found["uniforms"][0] == {
        "name": "scale",
        "type": "vec2",
        "location": 3,
        "default": [1, 2],
    }
    assert [each["offset"] for each in found["uniforms"][1:]] == [8, 12]
    assert found["samplers"] == [{"name": "maps", "type": "sampler2D", "array": [2], "binding": 2}]
    assert found["images"][0]["format"] == "r32f"
    loose, data = found["blocks"]
    assert (loose["packing"], loose["instance"], loose["members"]) == (
        "shared",
        "loose",
        [{"name": "k", "type": "float"}],
    )
    assert (data["storage"], data["binding"], data["size"]) == ("buffer", 4, 16)
    assert data["members"][1]["array"] == [None] and data["members"][1]["array_strides"] == [16]
    gone = {group: names for group, names in found["removed"].items() if names}
    assert gone == {
        "inputs": ["idle"],
        "uniforms": ["unused"],
        "samplers": ["sky"],
        "blocks": ["Gone"],
    }


def test_vulkan_defaults_sets_and_constants():
    found = reflection(
        """#version 450
        layout(local_size_x = 8, local_size_y_id = 3) in;
        layout(constant_id = 5) const bool fast = true;
        layout(push_constant) uniform P { float p[2]; };
        layout(set = 2, binding = 1) uniform U { float u[2]; };
        layout(binding = 0) buffer B { float b[2]; };
        void main() { b[0] = fast ? p[1] : u[1]; }"""
    )
    blocks = [(b["storage"], b["packing"], b.get("set"), b["size"]) for b in found["blocks"]]
    assert blocks == [
        ("push_constant", "std430", None, 8),
        ("uniform", "std140", 2, 32),
        ("buffer", "std430", 0, 8),
    ]
    assert (found["workgroup_size"], found["workgroup_size_ids"]) == ([8, 1, 1], [None, 3, None])
    assert found["constants"] == [
        {"name": "fast", "type": "bool", "constant_id": 5, "default": True}
    ]


def test_each_arm_of_an_open_conditional_is_listed_with_its_condition():
    text = f"""#version 430\n#ifdef {OPEN}\nlayout(location = 1) uniform float a;\n#else
        layout(location = 2) uniform float a;\n#endif\nvoid main() {{ gl_Position = vec4(a); }}"""
    found = [(each["location"], each["when"]) for each in reflection(text)["uniforms"]]
    assert found == [(1, f"defined({OPEN})"), (2, f"!defined({OPEN})")]


def test_what_linking_and_specializing_removed_is_listed():
    stages = pair("out float a; out B { float b, c; };", "a = c = k; b = p.x * k;", None, "b")
    removed = glslopt.link(stages, uniforms={"k": 2})["vert"].reflection["removed"]
    assert (removed["outputs"], removed["uniforms"]) == (["a", "B.c"], ["k"])


def test_a_renamed_name_comes_with_its_source_name():
    result = glslopt.optimize(
        "uniform vec4 offset; void main() { gl_Position = offset; }", rename_interface=True
    )
    [entry] = result.reflection["uniforms"]
    assert entry == {"name": result.names["offset"], "source_name": "offset", "type": "vec4"}
    assert result.reflection["removed"]["uniforms"] == []
