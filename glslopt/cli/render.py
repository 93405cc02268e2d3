"""`glslopt render`"""

from __future__ import annotations

import argparse
import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tqdm import tqdm

from glslopt.cli.arguments import new_parser
from glslopt.cli.files import STANDARD_STREAM, write_whole
from glslopt.cli.running import add_running_options, with_shader
from glslopt.interpreter import Interpreter, render

_LONGEST_SIDE = 16384
_SECONDS_WITHOUT_A_BAR = 1


def main(words: list[str]) -> int:
    parser = new_parser("render", "Draw a fragment shader in the interpreter, as a PNG.")
    add_running_options(parser)
    add = parser.add_argument
    add("-o", dest="output", metavar="OUT.png", type=_output, required=True, help="a file, or -")
    add("--size", metavar="WxH", type=_size, default=(512, 512), help="default: 512x512")
    add("--show", metavar="NAME", help="the output to draw (default: the first)")
    arguments = parser.parse_intermixed_args(words)
    return with_shader(arguments, _render, arguments.output)


def _render(shader: Interpreter, inputs: dict[str, Any], arguments: argparse.Namespace) -> None:
    width, height = arguments.size
    with tqdm(
        total=width * height,
        unit="pixel",
        unit_scale=True,
        delay=_SECONDS_WITHOUT_A_BAR,
        leave=False,
        disable=None,  # unless on a terminal
    ) as bar:
        pixels = render(
            shader,
            (width, height),
            inputs,
            output=arguments.show,
            dtype=np.uint8,
            progress=bar.update,
        )
    png = io.BytesIO()
    Image.fromarray(pixels[::-1]).save(png, "PNG")
    write_whole(arguments.output, png.getvalue())


def _output(text: str) -> Path | None:
    return None if text == STANDARD_STREAM else Path(text)


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,5})x([0-9]{1,5})", text)
    if not match or not all(0 < int(side) <= _LONGEST_SIDE for side in match.groups()):
        raise argparse.ArgumentTypeError(
            f"expected a size such as 640x480, with sides up to {_LONGEST_SIDE}, not {text!r}"
        )
    return int(match[1]), int(match[2])
