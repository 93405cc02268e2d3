"""glslopt beside its peers on the corpus: size, arithmetic and time.

It installs the npm peers into benchmarks/peers. The SPIR-V route needs glslangValidator, spirv-opt
and spirv-cross (Debian: glslang-tools spirv-tools spirv-cross), and is left out without them.
"""

from __future__ import annotations

import gzip
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import glslopt
from glslopt.language.dialect import STAGES
from glslopt.tree.nodes import Loop

PEERS = Path(__file__).parent / "peers"
CORPUS = Path(__file__).parent.parent / "corpus"
SPIRV_TOOLS = ("glslangValidator", "spirv-opt", "spirv-cross")

Tool = Callable[[list[Path], Path], object]


def call(*words: object) -> bool:
    return subprocess.run(list(map(str, words)), capture_output=True).returncode == 0


def ours(*flags: str) -> Tool:
    return lambda files, out: call(sys.executable, "-m", "glslopt", *files, "-o", out, *flags)


def from_npm(name: str, files: list[Path], out: Path) -> None:
    call("node", PEERS / "run.mjs", name, out, *files)


def through_spirv(files: list[Path], out: Path) -> None:
    binary = out / "module.spv"
    for file in files:
        dialect = glslopt.parse(file.read_text(encoding="utf-8"), name=file.name).dialect
        target = ["--version", dialect.version, "--es" if dialect.es else "--no-es"]
        api = ["-V"] if dialect.vulkan else ["-G", "--auto-map-locations"]
        # Made-up bindings land on plain uniforms too, which is invalid, so they are a last resort.
        compiling = partial(call, "glslangValidator", *api, file, "-o", binary)
        if compiling() or compiling("--auto-map-bindings"):
            call("spirv-opt", "-O", binary, "-o", binary)
            call(
                "spirv-cross", binary, *target, *api[: dialect.vulkan], "--output", out / file.name
            )


def figures_of(file: Path) -> tuple[int, int, int] | None:
    """Bytes, gzipped bytes and work, which is 0 with a loop. None unless it is there and valid."""
    try:
        data = file.read_bytes()
        result = glslopt.optimize(data.decode(), name=file.name, level=0)
    except (OSError, glslopt.GlslError):
        return None
    cost, loops = result.stats.after, glslopt.NodeGatherer(Loop).gather(result.program)
    work = 0 if loops else cost.operations + 16 * cost.texture_reads + 1
    return len(data), len(gzip.compress(data)), work


def mean_ratio(new: Sequence[int], old: Sequence[int]) -> str:
    ratios = [a / b for a, b in zip(new, old, strict=True) if a and b]
    return f"{geometric_mean(ratios):.2f}" if ratios else "-"


def report(name: str, tool: Tool, files: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        tool(files, Path(folder))
        seconds = time.perf_counter() - start
        pairs = [(figures_of(Path(folder, file.name)), figures_of(file)) for file in files]
    valid = [(new, old) for new, old in pairs if new and old]
    means = [mean_ratio([n[at] for n, _ in valid], [o[at] for _, o in valid]) for at in range(3)]
    print("|", " | ".join([name, str(len(valid)), *means, f"{seconds:.1f}"]), "|", flush=True)


def main() -> None:
    subprocess.run(["npm", "install", "--silent", "--no-package-lock"], cwd=PEERS, check=True)
    every = [file for file in sorted(CORPUS.iterdir()) if file.suffix[1:] in STAGES]
    webgl = [
        file for file in every if file.read_text().startswith(("#version 100", "#version 300"))
    ]
    tools: dict[str, Tool] = {"glslopt": ours(), "glslopt --minify": ours("--minify")}
    if all(map(shutil.which, SPIRV_TOOLS)):
        tools["glslang, spirv-opt -O, SPIRV-Cross"] = through_spirv
    tools["webpack-glsl-minify"] = partial(from_npm, "webpack")
    for files, more in ((every, {}), (webgl, {"spglsl": partial(from_npm, "spglsl")})):
        title = f"{len(files)} {'WebGL ' * bool(more)}shaders"
        print(f"\n| {title} | valid | bytes | gzip | work | seconds |")
        print("| --- " * 6 + "|")
        for name, tool in (tools | more).items():
            report(name, tool, files)


if __name__ == "__main__":
    main()
