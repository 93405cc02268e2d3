"""How time and memory grow with size and with open switches, and the time from a standing start.

With a word as its argument, it measures only the shapes whose names hold that word.
"""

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
SMALL = f"{HEADER}float f(float x) {{ return x * 2.0 + sqrt(3.0); }} void main() {{ o = f(u); }}"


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


def any_of_pairs(count: int) -> list[str]:
    pairs = [f"#if defined(A{i}) && defined(B{i})\n#define ANY\n#endif\n" for i in range(count)]
    uses = [f"#ifdef ANY\nt = t * u + {i}.5;\n#endif\n" for i in range(5)]
    return [f"{HEADER}{''.join(pairs)}void main() {{ float t = u;\n{''.join(uses)}o = t; }}"]


def elif_arms(count: int) -> list[str]:
    arms = [f"#{'el' * bool(i)}if MODE == {i}\nt = t * u + {i}.5;\n" for i in range(count)]
    return [f"{HEADER}void main() {{ float t = u;\n{''.join(arms)}#endif\no = t; }}"]


def nested_ifdefs(count: int) -> list[str]:
    opening = "".join(f"#ifdef A{i}\nt = t * u + {i}.5;\n" for i in range(count))
    return [f"{HEADER}void main() {{ float t = u;\n{opening}" + "#endif\n" * count + "o = t; }"]


def varyings(count: int) -> list[str]:
    stores = " ".join(f"out float v{i} = p.x * {i}.5;" for i in range(count))
    sums = " ".join(f"o += v{i};" for i in range(count))
    return [
        f"#version 330\n#pragma shader_stage(vertex)\nin vec4 p;\n"
        f"void main() {{ {stores} gl_Position = p; }}\n"
        f"#pragma shader_stage(fragment)\nout float o; void main() {{ o = 0.0; {sums} }}"
    ]


def live_names(count: int) -> list[str]:
    values = " ".join(f"float v{i} = sin(u * {i}.5);" for i in range(count))
    sums = " ".join(f"o = o * v{i} + v{i};" for i in range(count))
    return [f"{HEADER}void main() {{ {values} o = u; {sums} }}"]


FUNCTION = "float f{0}(float x) {{ x *= u; return sin(x + {0}.5); }}"
# What to make, the larger of its two sizes, and the options.
SHAPES: dict[str, tuple[Callable[[int], list[str]], int, dict[str, bool]]] = {
    "statements": (statements, 10_000, {}),
    "functions": (partial(chained, FUNCTION), 10_000, {}),
    "macros": (partial(chained, "#define f{0}(x) (x * u + {0}.5)"), 10_000, {}),
    "files": (files, 10_000, {}),
    "conditional definitions of one macro": (any_of_pairs, 40, {"keep_ifdefs": True}),
    "`#elif` arms": (elif_arms, 200, {"keep_ifdefs": True}),
    "nested `#ifdef`": (nested_ifdefs, 500, {"keep_ifdefs": True}),
    "linked varyings": (varyings, 300, {}),
    "live names, minified": (live_names, 2_000, {"minify": True}),
}


def cost_of(kind: str, count: int) -> tuple[float, int]:
    """Seconds of processor time, and the kilobytes that this process grew by."""
    make, _, options = SHAPES[kind]
    assert not any(each.error for each in glslopt.optimize_many(make(2), **options))  # imports
    texts = make(count)
    start, held = time.process_time(), getrusage(RUSAGE_SELF).ru_maxrss
    assert not any(each.error for each in glslopt.optimize_many(texts, **options))
    return time.process_time() - start, getrusage(RUSAGE_SELF).ru_maxrss - held


def report_growth(kind: str) -> None:
    costs, most = [], SHAPES[kind][1]
    for count in (most // 10, most):
        with ProcessPoolExecutor(1, get_context("fork")) as fresh:
            costs.append(fresh.submit(cost_of, kind, count).result())
    (short, small), (long, large) = costs
    times = f"{short:.2f} s | {long:.2f} s | {long / short:.1f}"
    memory = f"{large / 1024:.0f} MB" + (f", {large / small:.1f}" if small >= 512 else "")
    print(f"| {most // 10:,}; {most:,} {kind} | {times} | {memory} |", flush=True)


def optimizing(text: str, **options: object) -> Callable[[], object]:
    return lambda: glslopt.optimize(text, stage="frag", **options).code


def python(*words: str) -> Callable[[], object]:
    command = [sys.executable, *words]
    return partial(subprocess.run, command, input=SMALL, text=True, capture_output=True, check=True)


def main() -> None:
    gc.set_threshold(500_000, 50, 50)  # as the command line does
    if sys.argv[1:]:
        return report_shapes(sys.argv[1])
    start = python("-c", "import pyparsing, attrs"), python("-m", "glslopt", "-")
    report("importing pyparsing and attrs; one small shader", *start, runs=9)
    uber = (CORPUS / "uber.frag").read_text(encoding="utf-8")
    all_on = optimizing(uber, defines=dict.fromkeys(re.findall(r"#ifdef (\w+)", uber), 1))
    report("`uber.frag`: 40 switches on; open", all_on, optimizing(uber, keep_ifdefs=True), runs=5)
    report_shapes("")


def report_shapes(word: str) -> None:
    for kind in SHAPES:
        if word in kind:
            report_growth(kind)


if __name__ == "__main__":
    main()
