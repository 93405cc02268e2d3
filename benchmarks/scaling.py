"""How time and memory grow with size and with open switches, and the time from a standing start."""

from __future__ import annotations

import gc
import re
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from resource import RUSAGE_SELF, getrusage

import glslopt

CORPUS = Path(__file__).parent.parent / "corpus"
HEADER = "#version 330\nuniform float u; uniform vec4 w; out float o;\n"
SMALL = f"{HEADER}float twice(float x) {{ return x * 2.0; }} void main() {{ o = twice(u); }}"


def statements(count: int) -> list[str]:
    steps = [f"t = t * u + {i}.5; if (t > w.x) t -= w.y;" for i in range(count // 2)]
    return [f"{HEADER}void main() {{ float t = u; {' '.join(steps)} o = t; }}"]


def chained(definition: str, count: int) -> list[str]:
    definitions = "\n".join(definition.format(i) for i in range(count))
    uses = " ".join(f"t = f{i}(t);" for i in range(count))
    return [f"{HEADER}{definitions}\nvoid main() {{ float t = u; {uses} o = t; }}"]


def files(count: int) -> list[str]:
    return [SMALL.replace("2.0", f"{number}.5") for number in range(count)]


def best_time(action: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def report(name: str, first: Callable[[], object], second: Callable[[], object], runs: int) -> None:
    before, after = best_time(first, runs), best_time(second, runs)
    print(f"| {name} | {before:.2f} s | {after:.2f} s | {after / before:.1f} | |", flush=True)


def cost_of(make: Callable[[int], list[str]], count: int) -> tuple[float, int]:
    """Seconds, and the kilobytes that this process grew by."""
    texts = make(count)
    start, held = time.perf_counter(), getrusage(RUSAGE_SELF).ru_maxrss
    assert not any(each.error for each in glslopt.optimize_many(texts, stage="frag"))
    return time.perf_counter() - start, getrusage(RUSAGE_SELF).ru_maxrss - held


def report_growth(kind: str, make: Callable[[int], list[str]]) -> None:
    costs = []
    for count in (1_000, 10_000):
        with ProcessPoolExecutor(1, get_context("fork")) as fresh:
            costs.append(fresh.submit(cost_of, make, count).result())
    (short, small), (long, large) = costs
    times = f"{short:.2f} s | {long:.2f} s | {long / short:.1f}"
    print(
        f"| 1,000; 10,000 {kind} | {times} | {large // 1024} MB, {large / small:.1f} |", flush=True
    )


def optimizing(text: str, **options: object) -> Callable[[], object]:
    return lambda: glslopt.optimize(text, stage="frag", **options).code


def python(*words: str) -> Callable[[], object]:
    command = [sys.executable, *words]
    return partial(subprocess.run, command, input=SMALL, text=True, capture_output=True, check=True)


def main() -> None:
    gc.set_threshold(500_000, 50, 50)  # as the command line does
    glslopt.optimize_many([SMALL])  # imports are not part of the growth
    start = python("-c", "import pyparsing, attrs"), python("-m", "glslopt", "-")
    report("importing pyparsing and attrs; one small shader", *start, runs=9)
    uber = (CORPUS / "uber.frag").read_text(encoding="utf-8")
    all_on = optimizing(uber, defines=dict.fromkeys(re.findall(r"#ifdef (\w+)", uber), 1))
    report("`uber.frag`: 40 switches on; open", all_on, optimizing(uber, keep_ifdefs=True), runs=5)
    kinds = {
        "statements": statements,
        "functions": partial(chained, "float f{0}(float x) {{ x *= u; return sin(x + {0}.5); }}"),
        "macros": partial(chained, "#define f{0}(x) (x * u + {0}.5)"),
        "files": files,
    }
    for kind, make in kinds.items():
        report_growth(kind, make)


if __name__ == "__main__":
    main()
