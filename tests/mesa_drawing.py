"""Draws a fragment shader on Mesa with the inputs that the interpreter takes."""

import ctypes
import re
from functools import cache

import numpy as np

from glslopt.interpreter import Texture
from tests.tools import require

_TARGETS = {
    "1D": 0x0DE0, "2D": 0x0DE1, "3D": 0x806F, "Cube": 0x8513, "2DRect": 0x84F5,
    "1DArray": 0x8C18, "2DArray": 0x8C1A, "CubeArray": 0x9009,
}  # fmt: skip
# The internal format, the format and the type.
_FORMATS = {
    "float": (0x8814, 0x1908, 0x1406),
    "int": (0x8D82, 0x8D99, 0x1404),
    "depth": (0x8CAC, 0x1902, 0x1406),
}
_WRAPS = {"repeat": 0x2901, "mirror": 0x8370, "clamp": 0x812F, "border": 0x812D}
_FIRST_FACE, _SEAMLESS, _TEXTURE0 = 0x8515, 0x884F, 0x84C0
_NEAREST, _NEAREST_MIPMAP_NEAREST, _MAG_FILTER, _MIN_FILTER = 0x2600, 0x2700, 0x2800, 0x2801
_MAX_LEVEL, _COMPARE_MODE, _COMPARE_REF = 0x813D, 0x884C, 0x884E
_WRAP_AXES = (0x2802, 0x2803, 0x8072)
_INPUT = re.compile(
    r"^((?:layout\(.*?\) |flat |noperspective )*)(in|varying) ((?:[^;{]|{[^}]*})*;)", re.M
)


@cache
def _context():
    try:
        import moderngl

        return moderngl.create_standalone_context(backend="egl", require=450)
    except Exception:  # glcontext raises nothing more specific
        return None


def _gl(name, *arguments):
    """moderngl has no mirrored wrap, cube arrays or shadow arrays, so we make the textures."""
    find = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    find.restype = ctypes.c_void_p
    types = [ctypes.c_int if isinstance(a, int) else ctypes.c_void_p for a in arguments]
    ctypes.CFUNCTYPE(None, *types)(find(name.encode()))(*arguments)


def _upload(unit, type_, texture):
    target = _TARGETS[type_.dimension + "Array" * type_.arrayed]
    name = ctypes.c_uint()
    _gl("glGenTextures", 1, ctypes.byref(name))
    _gl("glActiveTexture", _TEXTURE0 + unit)
    _gl("glBindTexture", target, name.value)
    _gl("glEnable", _SEAMLESS)
    internal, *transfer = _FORMATS["depth" if type_.shadow else type_.kind]
    levels = [texture.texels, *(texture.mipmaps or ())]
    for number, level in enumerate(levels):
        texels = np.asarray(level, np.float32 if type_.kind == "float" else np.int32)
        is_cube = target == _TARGETS["Cube"]
        for face, image in enumerate(texels if is_cube else [texels]):
            sizes = image.shape[-2::-1]
            where = _FIRST_FACE + face if is_cube else target
            data = (image[..., 0] if type_.shadow else image).tobytes()
            _gl(f"glTexImage{len(sizes)}D", where, number, internal, *sizes, 0, *transfer, data)
    sampler = texture.sampler
    linear, between = sampler.filter == "linear", sampler.mip_filter == "linear"
    minify = _NEAREST_MIPMAP_NEAREST + 2 * between if texture.mipmaps else _NEAREST
    settings = {_MAG_FILTER: _NEAREST + linear, _MIN_FILTER: minify + linear}
    settings[_COMPARE_MODE] = _COMPARE_REF * type_.shadow
    settings[_MAX_LEVEL] = len(levels) - 1
    for axis, mode in zip(_WRAP_AXES, sampler.wraps, strict=True):
        if type_.dimension != "2DRect" or mode == "border":
            settings[axis] = _WRAPS[mode]
    for setting in settings.items():
        _gl("glTexParameteri", target, *setting)


def _vertex_shader(source, planes):
    version = re.search(r"#version.*", source)[0]
    is_old = int(version.split()[1]) < 130
    declarations = [
        f"{qualifiers}{'varying' if is_old else 'out'} {rest}"
        for qualifiers, _, rest in _INPUT.findall(source)
    ]
    macros = re.findall(r"^#define (\w+) (\d+)$", source, re.M)
    defines = [f"#define {name} {n}" for name, n in macros if name in "".join(declarations)]
    assignments = []
    for name, (type_, plane) in planes.items():
        lanes = [f"{a:.9f} + {b:.9f} * corner.x + {c:.9f} * corner.y" for a, b, c in plane]
        assignments.append(f"{name} = {type_}({', '.join(lanes)});")
    return "\n".join(
        [
            *(version, *defines, *declarations, f"{'attribute' if is_old else 'in'} vec2 corner;"),
            *("void main() { gl_Position = vec4(corner * 2.0 - 1.0, 0, 1);", *assignments, "}"),
        ]
    )


def draw(source, size, uniforms, planes=None, outputs=1):
    """An array of (height, width, 4) for each colour output.

    `uniforms` maps each name to an array, or to a sampler's type and its Texture. `planes` maps
    each input to its type and, for each component, the (a, b, c) of a + b * u + c * v.
    """
    context = _context()
    require(context, "Mesa's OpenGL 4.5 through moderngl and EGL")
    with context:
        program = context.program(_vertex_shader(source, planes or {}), source)
        targets = [context.renderbuffer(size, 4, dtype="f4") for _ in range(outputs)]
        frame = context.framebuffer(targets)
        frame.use()
        frame.clear()
        units = iter(range(16))
        for name in [name for name in uniforms if program.get(name, None) is not None]:
            if isinstance(uniforms[name], tuple) and isinstance(uniforms[name][1], Texture):
                unit = next(units)
                _gl("glProgramUniform1i", program.glo, program[name].location, unit)
                _upload(unit, *uniforms[name])
            else:
                value = uniforms[name]
                data = value.astype(np.int32) if value.dtype == bool else value
                uniform = program[name]  # an array is cut after its last used element
                uniform.write(data.tobytes()[: uniform.array_length * uniform.element_size])
        corners = context.buffer(np.float32([0, 0, 2, 0, 0, 2]).tobytes())
        context.vertex_array(program, corners, "corner").render()
        error = context.error
        assert error == "GL_NO_ERROR", error
        pictures = [frame.read(components=4, attachment=i, dtype="f4") for i in range(outputs)]
    return [np.frombuffer(p, np.float32).reshape(size[1], size[0], 4) for p in pictures]
