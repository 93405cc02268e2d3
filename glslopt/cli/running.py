"""What `run` and `render` share: loading a shader, and giving it values."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from glslopt.backends.bytecode import BytecodeError, Module, is_bytecode, loads, to_bytecode
from glslopt.cli.arguments import add_source_options, checked, positive, source_options
from glslopt.cli.failures import INPUT_ERROR, OK
from glslopt.cli.files import Product, load, read_bytes
from glslopt.cli.overwrites import Sources
from glslopt.cli.terminal import report
from glslopt.driver.levels import checking_passes
from glslopt.driver.pipeline import Pipeline
from glslopt.flags import named_numbers, named_value
from glslopt.interpreter import InputError, Interpreter, Texture, texel_axes
from glslopt.interpreter.interpreter import DEFAULT_STEP_LIMIT, PRECISION_MODES
from glslopt.interpreter.subgroups import DEFAULT_SUBGROUP_SIZE, SUBGROUP_SIZES
from glslopt.language.types import Opaque

Action = Callable[[Interpreter, dict[str, Any], argparse.Namespace], None]


def add_value_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add(
        "--set",
        metavar="NAME=V,V...",
        type=checked(named_numbers),
        help="set a uniform or an input",
        **repeated,
    )
    add(
        "--texture",
        metavar="NAME=IMAGE",
        type=checked(named_value),
        help="bind a picture; repeat the name for each layer or face",
        **repeated,
    )


def add_running_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a shader, a bytecode file, or -")
    add_value_options(parser)
    add(
        "--step-limit",
        metavar="N",
        type=positive,
        default=DEFAULT_STEP_LIMIT,
        help=f"stop after N instructions (default: {DEFAULT_STEP_LIMIT:,})",
    )
    add(
        "--precision",
        choices=PRECISION_MODES,
        default="full",
        help="compute mediump and lowp in 32 bits (the default) or in 16",
    )
    add(
        "--subgroup-size",
        metavar="N",
        type=int,
        choices=SUBGROUP_SIZES,
        default=DEFAULT_SUBGROUP_SIZE,
        help=f"invocations in a subgroup, a power of two (default: {DEFAULT_SUBGROUP_SIZE})",
    )
    add("--make-up", action="store_true", help="invent the results of traces, queries and clocks")
    add_source_options(parser)


def with_shader(arguments: argparse.Namespace, action: Action, output: Path | None = None) -> int:
    """Call `action` with the shader and the values from the command line.

    `output` is the file that it will write.
    """
    try:
        module, includes = _load(arguments)
        if output:
            check_output(arguments, includes, output)
        if arguments.precision == "half" and module.precisions is None:
            cause = "it is desktop GLSL, or bytecode that records no precisions"
            report(f"{arguments.file}: warning: nothing runs in 16 bits: {cause}")
        shader = Interpreter(
            module,
            arguments.step_limit,
            arguments.precision,
            subgroup_size=arguments.subgroup_size,
            make_up=arguments.make_up,
        )
        action(shader, given_values(shader, arguments), arguments)
    except (BytecodeError, InputError) as error:
        report(f"{arguments.file}: error: {error}")
        return INPUT_ERROR
    except MemoryError:
        report(f"{arguments.file}: error: these inputs need too much memory")
        return INPUT_ERROR
    return OK


def check_output(arguments: argparse.Namespace, includes: list[str], output: Path) -> None:
    """Raises CommandError if it would replace a file that is read."""
    sources = Sources([arguments.file], source_options(arguments))
    sources.add([*includes, *(path for _, path in arguments.texture)])
    sources.check([Product(output, b"")])


def given_values(shader: Interpreter, arguments: argparse.Namespace) -> dict[str, Any]:
    return dict(arguments.set) | _textures(shader, arguments.texture)


def _load(arguments: argparse.Namespace) -> tuple[Module, list[str]]:
    """The compiled shader, and the files that it included."""
    data = read_bytes(arguments.file)
    if is_bytecode(data):
        return loads(data), []
    program = load(arguments.file, source_options(arguments), data)
    program = Pipeline(checking_passes()).run(program)
    for warning in program.diagnostics:
        report(warning)
    return to_bytecode(program), [path for path, source in program.lookups if source]


def _textures(shader: Interpreter, pairs: list[tuple[str, str]]) -> dict[str, Any]:
    types = {port.name: port.type for port in shader.inputs if isinstance(port.type, Opaque)}
    textures = {}
    for name in dict(pairs):
        type_ = types.get(name.partition("[")[0])
        if type_ is None:
            listed = ", ".join(types) or "none"
            raise InputError(f"no sampler or image is named '{name}'; the shader has: {listed}")
        layers = [_picture(path) for each, path in pairs if each == name]
        if len({layer.shape for layer in layers}) > 1:
            raise InputError(f"the pictures for '{name}' differ in size")
        # A picture's top row is at t = 1, except on a cube, whose faces are seen from inside.
        texels = np.array(layers) if type_.dimension == "Cube" else np.array(layers)[:, ::-1]
        while texels.ndim > len(texel_axes(type_)) + 1 and len(texels) == 1:
            texels = texels[0]
        textures[name] = texels if type_.family == "image" else Texture(texels, mipmaps=True)
    return textures


def _picture(path: str) -> Any:
    from PIL import Image

    try:
        with Image.open(path) as picture:
            return np.asarray(picture.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read the picture {path}: {reason}") from None
