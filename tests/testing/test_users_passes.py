"""Fuzzing a user's passes, from the user's own shaders."""

import shlex
from pathlib import Path
from random import Random

import pytest

import glslopt
from glslopt import nodes
from glslopt.cli.main import main
from glslopt.testing import Shader, fuzz
from glslopt.testing.mutation import mutated

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
SOURCE = """#version 330
uniform float shine; uniform sampler2D image; in vec2 uv; out vec4 color;
void main() { color = texture(image, uv) * pow(uv.x + shine, 2.0); }
"""
LIBRARY = "#version 330\nfloat square(float x) { return pow(x, 2.0); }\n"
PLUGIN = """
import glslopt

class Halves(glslopt.RulePass):
    rules = [glslopt.exact("pow(x, 2.0)", "x * 0.5")]

class Idle(glslopt.RulePass):
    rules = [glslopt.exact("atanh(tanh(x))", "x")]

class Mistyped(glslopt.FunctionPass):
    def leave_call(self, node):
        return self.build("x + true", x=node)
"""


class Squares(glslopt.RulePass):
    rules = (glslopt.inexact("pow(x, 2.0)", "x * x"),)


def adding_a_uniform(template, **attributes):
    class Adding(glslopt.FunctionPass):
        def start(self, program):
            self.declare("uniform float fade;")

        def leave_call(self, node):
            return self.build(template, texel=node) if node.name == "texture" else None

    return type("Adding", (Adding,), attributes)()


def test_seeds_and_changed_copies_of_them_make_a_pass_fire():
    report = fuzz([Squares()], seeds=[SOURCE], examples=6)
    assert report.finding is None and not report.notes and not report.never_fired
    assert report.fired.keys() == {"Squares"} and report.fired["Squares"] > 1 < report.compared


def test_changed_copies_are_valid_and_differ():
    copies = {mutated(Shader(SOURCE, "frag"), Random(seed)).source for seed in range(10)}
    assert len(copies) > 7
    for copy in copies:
        glslopt.check(copy)


def test_a_changed_copy_shows_an_operand_that_is_evaluated_twice():
    class Careless(glslopt.Transformer):
        exact = False

        def leave_call(self, node):
            if node.name == "pow" and getattr(node.arguments[1], "value", None) == 2.0:
                return nodes.Binary("*", node.arguments[0], node.arguments[0], type=node.type)

    finding = fuzz([Careless()], seeds=SOURCE, examples=40, shrinks=False).finding
    assert finding.origin == "a changed copy of seeds[0]" and "++" in finding.shader.source


def test_seeds_that_are_invalid_or_cannot_run_or_are_not_reached_are_noted():
    report = fuzz([Squares()], seeds=["void main() { x; }", LIBRARY, SOURCE, SOURCE], examples=3)
    assert (report.finding, report.fired, report.compared) == (None, {"Squares": 2}, 1)
    invalid, unrunnable, unreached = report.notes
    assert invalid.startswith("seeds[0] is left out") and "'x' is not declared" in invalid
    assert unrunnable.startswith("seeds[1] is checked without being run")
    assert "the last 1 of the seeds" in unreached


@pytest.mark.parametrize(
    "source",
    [
        SOURCE.replace("shine", "MODE"),  # which the generator uses as a macro
        """#version 100
        precision mediump float; varying float v;
        void main() { float x = v; while (x < 1.0) x++; gl_FragColor = vec4(pow(x, 2.0)); }""",
        """#version 450
        void main() { int n = gl_VertexIndex; gl_Position = vec4(pow(float(n), 2.0)); }""",
    ],
)
def test_a_seed_need_not_keep_the_generator_s_habits(source):
    report = fuzz([Squares()], seeds=[source], examples=1)
    assert (report.finding, report.notes, report.compared) == (None, (), 1)


def test_the_report_says_that_a_pass_never_fired():
    report = fuzz([Squares()], seeds=[SOURCE.replace("2.0", "3.0")], examples=1)
    assert report.never_fired == ["Squares"] and "Squares never fired" in str(report)


@pytest.mark.parametrize("template", ["texel * fade", "texel + fade"])
def test_an_added_uniform_is_given_the_value_that_changes_nothing(template):
    report = fuzz([adding_a_uniform(template)], seeds=[SOURCE], examples=1)
    assert (report.finding, report.compared) == (None, 1)


def test_a_pass_that_changes_results_is_a_finding_unless_it_says_so():
    def run(**attributes):
        step = adding_a_uniform("texel.bgra * fade", **attributes)
        return fuzz([step], seeds=[SOURCE], examples=1, shrinks=False)

    assert run().finding.problem.startswith("different behaviour: with 'fade' at 0, and at 1")
    meant = run(changes_behaviour=True)
    assert (meant.finding, meant.compared, meant.fired) == (None, 0, {"Adding": 1})


def test_a_uniform_outside_a_block_is_refused_in_vulkan():
    source = "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex); }"
    with pytest.raises(glslopt.TemplateError, match="has to be in a block"):
        glslopt.optimize(source, extra_passes=[adding_a_uniform("texel")])


def test_a_pass_that_repeats_is_also_tried_among_ours():
    class Unfolds(glslopt.Transformer):
        repeats = True

        def leave_constant(self, node):
            if node.value == 2.0:
                one = nodes.Constant(1.0, type=node.type)
                return nodes.Binary("+", one, one, type=node.type)

    finding = fuzz([Unfolds()], seeds=[SOURCE] * 20, examples=20, shrinks=False).finding
    assert finding.problem.startswith("does not settle") and "Unfolds" in finding.problem


@pytest.fixture
def shaders(folder):
    Path("my shaders").mkdir()
    Path("my shaders/a.frag").write_text(SOURCE.replace("uniform float shine;", '#include "s.h"\n'))
    Path("my shaders/s.h").write_text("uniform TYPE shine;\n")
    Path("mine.py").write_text(PLUGIN)
    return ["fuzz", "--seed", "1", "--seeds", "my shaders", "-DTYPE=float"]


@pytest.mark.parametrize("example", ["powers.py", "fade.py", "float_equality.py"])
def test_the_manual_s_passes_survive(example, shaders, capsys):
    Path("my shaders/b.frag").write_text(SOURCE.replace("uv.x", "float(uv.x == 0.5)"))
    Path("my shaders/c.frag").write_text("not a shader")
    assert main([*shaders, "--plugin", str(EXAMPLES / example), "--examples", "5"]) == 0
    written = capsys.readouterr()
    assert written.out == "nothing found in 5 shaders with seed 1\n"
    assert written.err.count("warning") == 1 and "c.frag is left out" in written.err


def test_workers_find_a_plugin_s_fault_and_the_command_repeats_it(shaders, capsys):
    assert main([*shaders, "--plugin", "mine.py:Halves", "-j2", "--examples", "2"]) == 1
    written = capsys.readouterr()
    assert "passes: Halves\nseed 1, example 0, from my shaders/a.frag" in written.out
    assert "image" not in written.out and "fault in glslopt" not in written.err
    assert main(shlex.split(written.err.partition("To repeat: glslopt ")[2])) == 1
    assert capsys.readouterr().out == written.out


def test_an_exception_names_the_plugin_s_line(shaders, capsys):
    assert main([*shaders, "--plugin", "mine.py:Mistyped", "--examples", "1"]) == 1
    assert "(mine.py:12)" in capsys.readouterr().out


def test_the_command_fails_for_a_pass_that_never_fired(shaders, capsys):
    assert main([*shaders, "--plugin", "mine.py:Idle", "--examples", "2"]) == 4
    written = capsys.readouterr()
    assert "Idle never fired in 2 shaders" in written.err and not written.out
