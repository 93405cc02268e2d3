"""What a user's pass gets from FunctionPass and RulePass."""

import re

import pytest

import glslopt
from glslopt import FunctionPass, RulePass, TemplateError, exact, inexact, nodes
from glslopt.driver.levels import checking_passes
from glslopt.testing import assert_equivalent
from tests.rewriting import DESKTOP, ES, WEBGL, main_of, one_line, source
from tests.tools import glslang_complaint

COUNTER = "float calls = 0.0; float next() { calls += 1.0; return calls * a; }"


def through(step, body, before="", header=DESKTOP):
    program = glslopt.parse(source(body, before, header), stage="frag")
    pipeline = glslopt.Pipeline([*checking_passes(), step], validate=True)
    return glslopt.to_glsl(pipeline.run(program))


def replacing(name, template):
    """A pass that puts the template for each call of that name, with arguments x, y and z."""

    class Replace(FunctionPass):
        def leave_call(self, node):
            if node.name == name:
                return self.build(template, **dict(zip("xyz", node.arguments, strict=False)))

    return Replace()


def applying(*given):
    class Rules(RulePass):
        rules = given

    return Rules()


SQUARES = applying(inexact("pow(x, 2.0)", "x * x"))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("color.x = pow(a, 2.0);", "color.x = a * a;"),
        ("color = pow(u, vec4(2.0));", "color = u * u;"),
        ("color.x = pow(a + b, 2.0);", "float x_value = a + b; color.x = x_value * x_value;"),
        (
            "color.x = c ? pow(next(), 2.0) : b;",
            "float x_value; color.x = c ? (x_value = next(), x_value * x_value) : b;",
        ),
    ],
)
def test_a_rule_evaluates_its_operand_once(body, expected):
    assert main_of(through(SQUARES, body, COUNTER)) == expected


@pytest.mark.parametrize(
    ("template", "body"),
    [
        ("y < x ? y : x", "color.x = min(next(), next() - b);"),
        ("min(y, x)", "color.x = calls + min(calls, next());"),
        ("min(y, x)", "color.x = min(min(next(), b), min(next(), calls));"),
        ("y < x ? y : x", "for (; min(next(), 3.0 - calls) > 0.0 && calls < 9.0;) color.x += a;"),
        ("y < x ? y : x", "float t = a; color.x = min(t++, t * b) + 1.0;"),
    ],
)
def test_operands_keep_their_effects_and_their_order(template, body):
    body = f"color = u; {body} color.w = calls;"
    output = through(replacing("min", template), body, COUNTER)
    assert main_of(output) != main_of(through(replacing("none", ""), body, COUNTER))
    assert_equivalent(source(body, COUNTER), output, stage="frag", exact=False)


def test_an_operand_that_is_left_out_keeps_its_effect():
    assert "next()" in main_of(through(replacing("min", "y"), "color.x = min(next(), b);", COUNTER))


def test_an_effect_that_may_be_skipped_does_not_come_to_run_always():
    class Mix(FunctionPass):
        def leave_ternary(self, node):
            then, otherwise = node.then, node.otherwise
            return self.build("mix(b, a, float(p))", p=node.condition, a=then, b=otherwise)

    text = main_of(through(Mix(), "color.x = c ? a : b; color.y = c ? next() : b;", COUNTER))
    assert text == "color.x = mix(b, a, float(c)); color.y = c ? next() : b;"


def test_a_lookup_does_not_move_into_a_branch():
    step = replacing("min", "x > 0.0 ? y : 0.0")
    text = main_of(through(step, "color.x = min(a, texture(tex, uv).x);"))
    assert text.index("texture") < text.index("?")


def test_a_local_that_hides_a_builtin_gives_way():
    text = main_of(
        through(replacing("pow", "pow(abs(x), y)"), "float abs = a; color.x = pow(abs, b);")
    )
    assert text == "float abs_2 = a; color.x = pow(abs(abs_2), b);"


@pytest.mark.parametrize("before", ["uniform float abs;", "float abs(float x) { return x; }"])
def test_a_builtin_that_a_global_hides_is_not_called(before):
    step = replacing("pow", "pow(abs(x), y)")
    assert main_of(through(step, "color.x = pow(a, b);", before)) == "color.x = pow(a, b);"


def test_a_template_names_globals_first_and_then_locals():
    text = through(replacing("sin", "x * a + t"), "float a = b, t = b; color.x = sin(a);")
    assert main_of(text) == "float a_2 = b, t = b; color.x = a_2 * a + t;"


def test_precision_may_rise_but_not_fall():
    assert "h * a * b" in through(replacing("sin", "h * x"), "color.x = sin(a) * b;", header=ES)
    assert "max(l, h)" in through(replacing("max", "x"), "color.x = max(l, h);", header=ES)
    assert "highp float x_value" in through(SQUARES, "color.x = pow(h + a, 2.0);", header=ES)


@pytest.mark.outside
def test_what_must_be_constant_stays_constant():
    class Vary(FunctionPass):
        def leave_constant(self, node):
            return self.build("k + int(a)", k=node) if node.type.name == "int" else None

    fixed = "const int K = 1; float t[2]; switch (n) { case 3: t[K] = a; }"
    output = through(Vary(), f"{fixed} color = textureOffset(tex, uv, ivec2(1)) * float(4);")
    assert main_of(output).count("int(a)") == 1
    loop = "for (int i = 0; i < 4; i++) color.x += list[i + 1] * float(2);"
    output = through(Vary(), loop, header=WEBGL)
    assert main_of(output).count("int(a)") == 1
    assert glslang_complaint(output, "frag", webgl=True) is None


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("abz(x)", "'abz' is not declared"),
        ("x +", "expected"),
        ("vec2(x)", "gives vec2 in place of"),
        ("x = 1.0", "cannot write to 'x'"),
        ("x; x;", "must give an expression"),
    ],
)
def test_a_wrong_template_is_a_clear_error(template, message):
    with pytest.raises(TemplateError, match=message):
        through(replacing("sin", template), "color.x = sin(a);")


def test_statements_can_be_built_around_a_statement():
    class Guard(FunctionPass):
        def leave_discard(self, node):
            return self.build("float limit = a * k; if (b > limit) { old; }", old=node, k=2.0)

        def leave_function(self, node):
            last = self.build("color.a = 1.0;")
            return node.replace(body=nodes.Block((*node.body.statements, *last)))

    assert main_of(through(Guard(), "float limit = b; if (c) discard; color.x = limit;")) == (
        "float limit = b; if (c) { float limit_2 = a * 2.0; if (b > limit_2) discard; } "
        "color.x = limit; color.a = 1.0;"
    )


class Fade(FunctionPass):
    def start(self, program):
        self.amount = self.declare("uniform float fade;")

    def leave_call(self, node):
        if node.name == "texture":
            return self.build("texel * amount", texel=node, amount=self.amount)


@pytest.mark.outside
@pytest.mark.parametrize("minify", [False, True])
@pytest.mark.parametrize(
    "before",
    ["", "uniform float fade;", "const float fade = 0.5;", "void f() {} uniform float fade;"],
)
def test_a_declared_uniform_is_in_the_output_and_the_reflection(before, minify):
    text = source("float fade = a; color = texture(tex, v.xy) * fade;", before, ES)
    result = glslopt.optimize(text, stage="frag", extra_passes=[Fade()], minify=minify)
    assert len(re.findall(r"\bfade\b", result.code)) == 2
    assert [each["name"] for each in result.reflection["uniforms"]].count("fade") == 1
    assert glslang_complaint(result.code, "frag") is None


def test_a_uniform_of_another_type_is_not_taken_over():
    with pytest.raises(TemplateError, match="already has another 'fade'"):
        through(Fade(), "color = fade;", "uniform vec4 fade;")


def test_a_declared_function_takes_a_free_name_and_is_added_only_if_used():
    class Safe(FunctionPass):
        def start(self, program):
            self.declare("float safe(float x) { return sqrt(max(x, 0.0)); }")

        def leave_call(self, node):
            return self.build("safe(x)", x=node.arguments[0]) if node.name == "sqrt" else None

    assert "safe" not in through(Safe(), "color = u;")
    output = one_line(through(Safe(), "color.x = sqrt(safe);", "uniform float safe;"))
    assert "return sqrt(max(x, 0.0));" in output and "color.x = safe_2(safe);" in output


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        (exact("length(p - q)", "distance(p, q)"), "length(u - v)", "distance(u, v)"),
        (exact("vec4(w.rgb, w.a).x", "w.x"), "vec4(u.xyz, u.w).r", "u.x"),
        (
            inexact("texture(s, p).x", "textureLod(s, p, 0.0).x"),
            "texture(tex, uv).x",
            "textureLod(tex, uv, 0.0).x",
        ),
        (
            inexact("determinant(transpose(m))", "determinant(m)"),
            "determinant(transpose(m))",
            "determinant(m)",
        ),
        (exact("abs(x)", "sqrt(x * x).y"), "abs(a)", "abs(a)"),
    ],
)
def test_rules_match_calls_constructors_and_swizzles(rule, before, after):
    assert main_of(through(applying(rule), f"color.x = {before};")) == f"color.x = {after};"


def test_a_rule_pass_is_as_exact_as_its_rules():
    assert applying(exact("x * 1", "x")).exact and not SQUARES.exact


def test_a_pass_runs_once_unless_it_repeats():
    class Halve(RulePass):
        rules = (inexact("pow(x, #n)", "x * pow(x, n - 1.0)", lambda b: b["n"].value > 1),)

    class HalveFully(Halve):
        repeats = True

    def powers(step):
        text = source("color.x = pow(a, 4.0);")
        return glslopt.optimize(text, stage="frag", extra_passes=[step]).code

    assert "pow(a, 3.0)" in powers(Halve()) and "pow" not in powers(HalveFully())


def test_a_pass_can_ask_and_warn_and_finish():
    class Ask(FunctionPass):
        def leave_variable(self, node):
            value = node.initializer
            facts = self.uses(node.symbol), self.constant_value(value), self.precision_of(value)
            self.warn(node, " ".join(map(str, (*facts, self.effects_of(value).pure))))

        def finish(self, program):
            return program.replace(licences=("// seen",))

    text = source("float x = 2.0 * 3.0, y = h * next();\ncolor = vec4(x, x, y, 1);", COUNTER, ES)
    result = glslopt.optimize(text, stage="frag", extra_passes=[Ask()])
    assert [each.message for each in result.diagnostics] == [
        "2 (6.0,) None True",
        "1 None highp False",
    ]
    assert "// seen" in result.code


@pytest.mark.parametrize("base", [FunctionPass, glslopt.Visitor, glslopt.Transformer])
@pytest.mark.parametrize("hook", ["leave_cal", "leave_Call"])
def test_a_misspelt_hook_is_an_error(base, hook):
    with pytest.raises(TypeError, match="did you mean 'leave_call'"):
        type("Mine", (base,), {hook: lambda self, node: None})


def test_a_helper_may_be_named_like_a_hook():
    class Depth(glslopt.Visitor):
        depth = 0

        def enter_block(self, node):
            self.enter_scope()

        def enter_scope(self):
            self.depth += 1

    (visitor := Depth()).run(glslopt.check(source("{ }"), stage="frag"))
    assert visitor.depth == 2


def test_resolving_an_optimized_tree_again_captures_no_name():
    before = "float f(float x) { float t = x * b; return t * t + a; }"
    text = source("float t = u.x * u.y, a = u.z * t; color = vec4(f(t), t, a, a);", before)
    optimized = glslopt.optimize(text, stage="frag").program
    again = glslopt.passes.VariableResolver().run(optimized)
    assert not again.diagnostics
    assert_equivalent(text, glslopt.to_glsl(again), stage="frag")


def test_the_five_named_passes_declare_what_goes_between_stages():
    text = """#version 330
    #pragma shader_stage(vertex)
    in vec4 corner;
    void main() { out float height = corner.y; float unused = 2.0; gl_Position = corner; }
    #pragma shader_stage(fragment)
    out vec4 color;
    void main() { color = vec4(height); }"""
    names = (
        "DeclarationCombiner VariableResolver InterfaceGenerator UnusedVariableLocator NodeRemover"
    )
    steps = [getattr(glslopt.passes, name)() for name in names.split()]
    program = glslopt.Pipeline(steps, validate=True).run(glslopt.parse(text))
    vertex, fragment = map(glslopt.to_glsl, program.sections)
    assert "out float height;" in vertex and "unused" not in vertex
    assert "in float height;" in fragment
    assert glslopt.link(glslopt.to_glsl(program), level=1)["frag"].code == fragment
