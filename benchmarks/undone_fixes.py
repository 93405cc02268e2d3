"""How many past faults in the passes the fuzzer finds again, and after how many examples.

    python benchmarks/undone_fixes.py [--examples 150] [--seed 1] [NAME...]

To save time, the fixes that are not yet caught are undone together, in a copy of the package. When
an example fails, it is replayed to find a fix whose undoing alone makes it fail; it must pass with
none undone. Name one fix to undo only that. A row whose text has left the source needs rewriting.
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
BINDING, LOCALIZER = "passes/functions/binding.py", "passes/functions/global_localizer.py"
CHOOSER = "passes/minify/precision_chooser.py"

# Each edit is a file, a text in it, and what takes its place.
UNDOINGS = {
    "volatile-read": [(EFFECTS, '"volatile": READS_MEMORY | WRITES_MEMORY', '"volatile": 0')],
    "nonuniform-variable": [
        ("passes/resolver/nonuniform.py", "MARK in symbol.qualifiers", "False")
    ],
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
            BINDING,
            "return self.precisions.of(argument) == self.precisions.of_symbol(parameter)",
            "return contains(argument.type, is_opaque) or "
            "self.precisions.of(argument) == self.precisions.of_symbol(parameter)",
        )
    ],
    "image-parameter-qualifier": [
        (BINDING, " or parameter.qualifiers - _UNMARKED - root.qualifiers", "")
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
seed, first, examples = map(int, sys.argv[1:])
if finding := fuzz(examples=examples, seed=seed, first=first, shrinks=False).finding:
    print(finding.example, finding.problem.splitlines()[0][:90])
"""


def source_of(name):
    return ROOT / name if name.startswith("passes/") else ROOT / "glslopt" / name


def stale_undoings():
    return [
        name
        for name, edits in UNDOINGS.items()
        if any(source_of(file).read_text("utf-8").count(old) != 1 for file, old, _ in edits)
    ]


def first_finding(names, seed, first, examples=1):
    """With these fixes undone: the number of the first example that fails and why, or None."""
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "glslopt")
        shutil.copytree(ROOT / "glslopt", package)
        shutil.copytree(ROOT / "passes", package / "passes")
        for file, old, new in [edit for name in names for edit in UNDOINGS[name]]:
            text = (package / file).read_text("utf-8")
            (package / file).write_text(text.replace(old, new), "utf-8")
        command = [sys.executable, "-c", FUZZ, str(seed), str(first), str(examples)]
        settings = {**os.environ, "PYTHONPATH": folder}
        printed = subprocess.check_output(command, cwd=folder, env=settings, text=True)
    number, _, problem = printed.strip().partition(" ")
    return (int(number), problem) if number else None


def culprit(names, seed, number):
    """One of the undoings that makes this example fail by itself, and how; or None."""
    if len(names) == 1:
        found = first_finding(names, seed, number)
        return found and (names[0], found[1])
    front, back = names[: len(names) // 2], names[len(names) // 2 :]
    in_front = (len(front) == 1 or first_finding(front, seed, number)) and culprit(
        front, seed, number
    )
    return in_front or culprit(back, seed, number)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(UNDOINGS))
    parser.add_argument("--examples", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - UNDOINGS.keys():
        parser.error(f"no undoing is named {min(unknown)!r}")
    if stale := stale_undoings():
        sys.exit(f"these no longer apply to the source: {', '.join(stale)}")
    left, seed, number = arguments.names or [*UNDOINGS], arguments.seed, 0
    count = len(left)
    while left and (found := first_finding(left, seed, number, arguments.examples - number)):
        number = found[0]
        if first_finding([], seed, number):
            sys.exit(f"example {number} fails with nothing undone")
        if caught := culprit(left, seed, number):
            print(f"{caught[0]:30}caught after {number + 1}: {caught[1]}", flush=True)
            left.remove(caught[0])
        else:
            number += 1
    for name in left:
        print(f"{name:30}missed")
    print(f"{count - len(left)} of {count} caught")


if __name__ == "__main__":
    main()
