"""What `--lower-precision` gains and risks, and how long `glslopt precision` takes.

    python benchmarks/precision.py lowering FOLDER... [--every N] [--minify]
    python benchmarks/precision.py time FILE

`lowering` raises each ES fragment shader to highp, lowers it, and draws both on llvmpipe.
`time` compares the processor time of `glslopt precision` with that of `--verify`.
"""

import argparse
import re
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np

import glslopt
from glslopt.options import DEFAULT_TOLERANCE
from glslopt.precision.experiment import Bench, Experiment
from glslopt.precision.lowering import operations_in_half

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.mesa_precision import pixel_errors, raised

DRAWS = 8


def lowering(arguments):
    paths = [path for folder in arguments.folders for path in sorted(folder.glob("*.frag"))]
    texts = {path: path.read_text(encoding="utf-8") for path in paths}
    paths = [path for path in paths if re.search(r"#version (100|3\d0 es)", texts[path])]
    counts, kept = [], []
    for path in paths[:: arguments.every]:
        source = raised(texts[path])
        options = {"stage": "frag", "lower_precision": True}
        result = glslopt.optimize(source, minify=arguments.minify, **options)
        try:
            program = glslopt.check(result.code, stage="frag")
            half, total = operations_in_half(Experiment(Bench(program, {}, 1), 0), {})
        except (glslopt.GlslError, ValueError) as error:
            print(f"{path.name:52} does not run: {str(error).splitlines()[0]}")
            continue
        counts.append((half, total))
        try:
            readable = glslopt.optimize(result.code, stage="frag", level=0).code
            errors = pixel_errors(source, readable, DRAWS)
            kept.append(np.mean(errors <= 2 * DEFAULT_TOLERANCE))
            drawn = f"{kept[-1]:.2%} of pixels within twice the tolerance"
        except Exception as error:  # moderngl raises nothing more specific
            drawn = f"not drawn: {' '.join(str(error).split())[:120]}"
        print(f"{path.name:52} {half:5} of {total:5} operations lowered; {drawn}", flush=True)
    half, total = np.array([pair for pair in counts if pair[1]]).T
    print(
        f"{len(counts)} shaders: {half.sum() / total.sum():.1%} of all arithmetic lowered, and "
        f"{np.mean(half / total):.1%} in the mean shader that has any\n"
        f"{len(kept)} drawn: {np.mean(kept):.2%} of pixels within twice the tolerance, and "
        f"{min(kept):.2%} in the worst shader"
    )


def seconds(*words):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "glslopt", *words], capture_output=True, check=False)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def time(arguments):
    lines = len(arguments.file.read_text(encoding="utf-8").splitlines())
    verify, analyse = seconds(arguments.file, "--verify"), seconds("precision", arguments.file)
    ratio = analyse / verify
    print(f"{lines} lines: --verify {verify:.1f} s, precision {analyse:.1f} s: {ratio:.1f} times")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("lowering")
    command.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    command.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth shader")
    command.add_argument("--minify", action="store_true")
    command.set_defaults(run=lowering)
    command = commands.add_parser("time")
    command.add_argument("file", type=Path)
    command.set_defaults(run=time)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
