"""Random control flow: lanes that run together must give what each gives alone, with no masks."""

import random

import pytest

from tests.running import shader


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.serial = 0

    def value(self, names, calls):
        pick = self.random.choice
        a, b = pick(names), pick(names)
        forms = [f"{a} * 3 + {b}", f"({a} >> 1) ^ {b}", f"t[{a} & 3]", f"{a}++", "n"]
        forms += [f"({a} & 1) == 0 ? {b}-- : {a}", f"int(({a} & 2) == 0 && ++{b} > 2)"]
        return pick(forms + [f"{call}({a}, {b})" for call in calls])

    def block(self, names, calls, depth, jumps):
        names, lines = list(names), []
        for _ in range(self.random.randint(1, 4)):
            self.serial += 1
            new, old, value = f"v{self.serial}", self.random.choice(names), self.value(names, calls)
            test = f"(({value}) + n & {self.random.choice((1, 3, 6))}) == 0"

            def inner(*more):
                return self.block(names, calls, depth - 1, [*jumps, *more])

            match self.random.randrange(8 if depth else 4):
                case 0:
                    lines.append(f"int {new} = {value};")
                    names.append(new)
                case 1:
                    lines.append(f"{old} += {value};")
                case 2:
                    lines.append(f"t[{old} & 3] ^= {value};")
                case 3:
                    lines.append(f"if ({test}) {self.random.choice(jumps)};")
                case 4:
                    lines.append(f"if ({test}) {inner()} else {inner()}")
                case 5:
                    head = f"for (int {new} = 0; {new} < (n & 3); g += {new}++)"
                    lines.append(f"{head} {inner('break', 'continue')}")
                case 6:
                    body = inner("break", "continue")
                    lines.append(f"int {new} = 0; do {body} while (++{new} < 3 && {test});")
                case 7:
                    arms = [
                        f"{label}: {inner('break')}" for label in ("case 2", "default", "case 0")
                    ]
                    lines.append(f"switch (({value}) & 3) {{ {' '.join(arms)} }}")
        return f"{{ {' '.join(lines)} }}"

    def shader(self):
        names, calls, functions = ["a", "b", "g"], [], []
        for name in ("f", "h"):
            body = self.block(names, calls, 2, ["return a - g"])
            functions.append(f"int {name}(int a, inout int b) {{ {body} return a; }}")
            calls.append(name)
        return f"""
            flat in int n; out ivec4 t; out int g; out float slope;
            {" ".join(functions)}
            void main() {{
                int a = n, b = 1; t = ivec4(n); g = 5;
                {self.random.choice(("", "slope = dFdx(1.0);"))}
                {self.block(names, calls, 3, ["return", "discard"])}
                g += a * 7 + b;
            }}"""


@pytest.mark.parametrize("seed", range(40))
def test_together_and_alone(seed):
    program = shader(Writer(seed).shader())
    # Runs of equal rows leave whole quads idle, and single rows split quads.
    rows = [n for n in range(16) for _ in range(40)] + list(range(16)) * 4
    together = program.run({"n": rows})
    alone = [program.run({"n": n}) for n in range(16)]
    for name in ("t", "g"):
        assert together[name].tolist() == [alone[n][name][0].tolist() for n in rows]
    assert together.discarded.tolist() == [alone[n].discarded[0] for n in rows]
