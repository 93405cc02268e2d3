"""How time grows with the size of a shader, with its open switches, and from a standing start."""

from __future__ import annotations

import gc
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import glslopt

CORPUS = Path(__file__).parent.parent / "corpus"
HEADER = "#version 330\nuniform float u; uniform vec4 w; out float o;\n"
SMALL = f"{HEADER}float twice(float x) {{ return x * 2.0; }} void main() {{ o = twice(u); }}"


def statements(count: int) -> str:
    steps = [f"t = t * u + {i}.5; if (t > w.x) t -= w.y;" for i in range(count // 2)]
    return f"{HEADER}void main() {{ float t = u; {' '.join(steps)} o = t; }}"


def chained(definition: str, count: int) -> str:
    definitions = "\n".join(definition.format(i) for i in range(count))
    uses = " ".join(f"t = f{i}(t);" for i in range(count))
    return f"{HEADER}{definitions}\nvoid main() {{ float t = u; {uses} o = t; }}"


def best_time(action: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def report(name: str, first: Callable[[], object], second: Callable[[], object], runs: int) -> None:
    before, after = best_time(first, runs), best_time(second, runs)
    print(f"| {name} | {before:.2f} s | {after:.2f} s | {after / before:.1f} |", flush=True)


def optimizing(text: str, **options: object) -> Callable[[], object]:
    return lambda: glslopt.optimize(text, stage="frag", **options).code


def python(*words: str) -> Callable[[], object]:
    command = [sys.executable, *words]
    return partial(subprocess.run, command, input=SMALL, text=True, capture_output=True, check=True)


def main() -> None:
    gc.set_threshold(500_000, 50, 50)  # as the command line does
    optimizing(SMALL)()
    start = python("-c", "import pyparsing, attrs"), python("-m", "glslopt", "-")
    report("importing pyparsing and attrs; one small shader", *start, runs=9)
    uber = (CORPUS / "uber.frag").read_text(encoding="utf-8")
    all_on = optimizing(uber, defines=dict.fromkeys(re.findall(r"#ifdef (\w+)", uber), 1))
    report("`uber.frag`: 40 switches on; open", all_on, optimizing(uber, keep_ifdefs=True), runs=5)
    kinds = {
        "statements": statements,
        "functions": partial(chained, "float f{0}(float x) {{ x *= u; return sin(x + {0}.5); }}"),
        "macros": partial(chained, "#define f{0}(x) (x * u + {0}.5)"),
    }
    for kind, make in kinds.items():
        report(f"1,000; 10,000 {kind}", optimizing(make(1_000)), optimizing(make(10_000)), runs=1)


if __name__ == "__main__":
    main()
