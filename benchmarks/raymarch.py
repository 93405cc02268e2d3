"""Times the corpus's ray marcher in the interpreter and on one llvmpipe thread.

Fails if the interpreter takes over 40 times as long, uses over 1 GB, or draws another picture.
"""

from __future__ import annotations

import argparse
import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import moderngl
import numpy as np

import glslopt
from glslopt.interpreter import render

SHADER = Path(__file__).parent.parent / "corpus" / "raymarch.frag"
TRIANGLE = "#version 330\nin vec2 corner; void main() { gl_Position = vec4(corner, 0, 1); }"
MOST_TIMES_SLOWER = 40
MOST_MEGABYTES = 1000


def fastest(draw: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """Processor time, which other work on the machine disturbs less than it does the clock."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        picture = draw()
        times.append(time.process_time() - start)
    return min(times), picture


def on_llvmpipe(source: str, size: int, uniforms: dict[str, Any]) -> Callable[[], Any]:
    os.environ.update(LIBGL_ALWAYS_SOFTWARE="1", GALLIUM_DRIVER="llvmpipe", LP_NUM_THREADS="1")
    context = moderngl.create_standalone_context(backend="egl", require=330)
    print(context.info["GL_RENDERER"])
    program = context.program(TRIANGLE, source)
    for name, value in uniforms.items():
        program[name].value = value
    corners = context.buffer(np.array([-1, -1, 3, -1, -1, 3], np.float32).tobytes())
    triangle = context.vertex_array(program, corners, "corner")
    frame = context.simple_framebuffer((size, size))
    frame.use()

    def draw() -> Any:
        triangle.render()
        return np.frombuffer(frame.read(components=4), np.uint8).reshape(size, size, 4)

    draw()  # the driver compiles on first use, which is not timed
    return draw


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    source, size = SHADER.read_text(), options.size
    uniforms = {"resolution": (size, size), "time": 1.0}

    shader = glslopt.Interpreter(glslopt.to_bytecode(glslopt.check(source, stage="frag")))
    ours, picture = fastest(
        lambda: render(shader, (size, size), uniforms, dtype=np.uint8), options.repeats
    )
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000  # before Mesa is loaded
    theirs, expected = fastest(on_llvmpipe(source, size, uniforms), options.repeats)

    same = (abs(picture.astype(int) - expected) <= 2).all(axis=-1).mean()
    print(f"interpreter {ours:.3f} s, llvmpipe {theirs:.3f} s: {ours / theirs:.1f} times as long")
    print(f"peak memory {megabytes:.0f} MB, {same:.2%} of pixels within 2/255")
    return int(ours > MOST_TIMES_SLOWER * theirs or megabytes > MOST_MEGABYTES or same < 0.99)


if __name__ == "__main__":
    sys.exit(main())
