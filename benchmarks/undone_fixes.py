"""How many past faults in the passes the fuzzer finds again, and after how many examples.

    python benchmarks/undone_fixes.py [--examples 150] [--seed 1] [NAME...]

Each fix is undone in a copy of the package. The run with nothing undone, "none", must find nothing,
or the other rows mean nothing. A row whose text is no longer in the source needs rewriting.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
EFFECTS, HAZARDS = "analysis/effects.py", "analysis/hazards.py"
INLINER, LOCALIZER = "passes/functions/inliner.py", "passes/functions/global_localizer.py"
CHOOSER = "passes/minify/precision_chooser.py"

# Each edit is a file, a text in it, and what takes its place.
UNDOINGS = {
    "none": [],
    "volatile-read": [(EFFECTS, '"volatile": READS_MEMORY | WRITES_MEMORY', '"volatile": 0')],
    "nonuniform-variable": [(EFFECTS, '"nonuniformEXT": MARKS', '"nonuniformEXT": 0')],
    "fetch-before-store": [(EFFECTS, "Effects(frozenset([TEXELS]), flags", "Effects(flags")],
    "compute-derivatives": [(EFFECTS, "= dialect.has_derivatives", "= dialect.stage == 'frag'")],
    "subgroup-in-each-arm": [(EFFECTS, " | int(Effect.COLLECTIVE)", "")],
    "copy-across-emit": [
        (EFFECTS, 'Storage.OUT and self._stage == "geom"', "None"),
        (
            "analysis/numbering.py",
            "return symbol.is_local or not self._effects.read_flags(symbol)",
            "emits = symbol.storage.name == 'OUT' and self._effects._stage == 'geom'; "
            "return symbol.is_local or not (emits or self._effects.read_flags(symbol))",
        ),
    ],
    "state-between-calls": [
        (LOCALIZER, "Liveness(self.effects, others)", "Liveness(self.effects, frozenset())")
    ],
    "const-that-is-not-folded": [
        (LOCALIZER, "and _every_driver_folds(value)", "and is_constant(value)"),
        (LOCALIZER, "Constancy(value)", "Constancy(value, None, is_open(value))"),
    ],
    "result-used-in-one-round": [
        (
            "passes/functions/signature_trimmer.py",
            "not Counter[Node](calls) - self.ignored",
            "all(call in self.ignored for call in calls)",
        )
    ],
    "sampler-parameter-precision": [
        (
            INLINER,
            "return self.precisions.of(argument) == self.precisions.of_symbol(parameter)",
            "return contains(argument.type, is_opaque) or "
            "self.precisions.of(argument) == self.precisions.of_symbol(parameter)",
        )
    ],
    "image-parameter-qualifier": [
        (INLINER, " or parameter.qualifiers - _UNMARKED - root.qualifiers", "")
    ],
    "local-struct-scope": [(EFFECTS, "type(base := innermost(node.type)) is Struct", "False")],
    "local-constant-scope": [
        (
            "passes/control/invariant_hoister.py",
            "self.varying.isdisjoint(self.effects.of(node).reads)",
            "True",
        )
    ],
    "hidden-builtin": [(HAZARDS, "set(filter(is_builtin_function, names))", "set()")],
    "argument-order": [(HAZARDS, "racing.add(position)", "pass")],
    "deep-nesting": [(HAZARDS, "_DEEPEST = ", "_DEEPEST = 1000 * ")],
    "shift-count-precision": [("analysis/precision.py", "if before is None:", "if False:")],
    "constant-beyond-range": [("passes/support/rules.py", "bounds(each)[0].holds(made)", "True")],
    "barrier-in-loop-header": [("passes/minify/loop_shortener.py", "& fx.BARRIER", "& 0")],
    "texture-type-precision": [
        (CHOOSER, 'base.family == "subroutine"', 'base.family not in ("sampler", "image")')
    ],
    "made-sampler-precision": [(CHOOSER, "and kind in made", "and False")],
    "int-fits-two-overloads": [
        ("backends/glsl/compact_expressions.py", 'if dialect.allows("400"):', "if True:")
    ],
    "unused-block-stays": [
        ("passes/interface_generator/__init__.py", "is_block and not is_packed", "False")
    ],
    "implicit-array-size": [
        ("passes/functions/static_use_keeper.py", "not use.when.implies(covered)", "0")
    ],
    "overloads-on-samplers": [
        (
            "backends/glsl/conflicts.py",
            "return type(type_)",
            "return type_ if hasattr(type_, 'family') else type(type_)",
        )
    ],
    "optimize-off": [("analysis/protection.py", 'pragma[1] == "off"', "False")],
}
FUZZ = """
import gc, sys
from glslopt.testing import fuzz
gc.set_threshold(200_000, 50, 50)
report = fuzz(examples=int(sys.argv[1]), seed=int(sys.argv[2]), shrinks=False)
problem = report.finding and report.finding.problem.splitlines()[0]
print(f"caught after {report.examples}: {problem[:90]}" if problem else "missed")
"""


def outcome(edits, examples, seed):
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "glslopt")
        shutil.copytree(ROOT / "glslopt", package)
        shutil.copytree(ROOT / "passes", package / "passes")
        for name, old, new in edits:
            text = (package / name).read_text(encoding="utf-8")
            if text.count(old) != 1:
                return f"does not apply: {name} has {old!r} {text.count(old)} times"
            (package / name).write_text(text.replace(old, new), encoding="utf-8")
        command = [sys.executable, "-c", FUZZ, str(examples), str(seed)]
        settings = {**os.environ, "PYTHONPATH": folder}
        return subprocess.check_output(command, cwd=folder, env=settings, text=True).strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(UNDOINGS))
    parser.add_argument("--examples", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - UNDOINGS.keys():
        parser.error(f"no undoing is named {min(unknown)!r}")
    results = {}
    for name in arguments.names or UNDOINGS:
        results[name] = outcome(UNDOINGS[name], arguments.examples, arguments.seed)
        print(f"{name:30}{results[name]}", flush=True)
    results.pop("none", None)
    caught = sum(result.startswith("caught") for result in results.values())
    print(f"{caught} of {len(results)} caught")


if __name__ == "__main__":
    main()
