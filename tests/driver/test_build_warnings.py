"""The warnings that optimizing adds: a `keep` that matches nothing, and a read of nothing."""

import pytest

import glslopt
from tests.commands import fragment, run, write

NAMED = """#version 330
struct Light { vec3 tint; };
uniform Frame { float time; } frame;
uniform Light sun;
float helper(float parameter) { float local = parameter; return local; }
void main() { gl_Position = vec4(1); }
"""


def messages(result):
    return [each.message for each in result.diagnostics]


@pytest.mark.parametrize(
    "glob", ["Light", "tint", "Frame", "Frame.time", "frame", "s?n", "help*", "gl_Position"]
)
def test_a_keep_that_matches_is_quiet(glob):
    assert messages(glslopt.optimize(NAMED, keep=[glob])) == []


@pytest.mark.parametrize("glob", ["moon", "local", "parameter", "vec3", "sun,frame"])
def test_a_keep_that_matches_nothing_is_a_warning(glob):
    [message] = messages(glslopt.optimize(NAMED, keep=["sun", glob]))
    assert f"'{glob}'" in message


def test_a_keep_need_match_in_only_one_stage_or_job():
    keep, other = ["sun", "moon"], fragment("1")
    linked = glslopt.link({"frag": other, "vert": NAMED}, keep=keep).values()
    for results in (linked, glslopt.optimize_many([other, NAMED], keep=keep)):
        [message] = [message for each in results for message in messages(each)]
        assert "'moon'" in message


def test_a_folder_is_warned_once_also_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"in/a.vert": NAMED, "in/b.frag": fragment("1")})
    line = "in -o out --keep sun --keep moon --cache-dir cache"
    for _ in range(2):
        status, _, err = run(line)
        assert status == 0 and err.count("warning") == 1 and "'moon'" in err
    write({"in/c.frag": "uniform float moon; broken"})
    assert "warning" not in run(line)[2]


def shader(outside, body):
    return f"#version 430\nout vec4 c;\n{outside}\nvoid main() {{ {body} }}"


@pytest.mark.parametrize("options", [{}, {"level": 0}, {"minify": True}])
@pytest.mark.parametrize(
    ("outside", "body"),
    [
        ("", "float x; c = vec4(x, x, 0, 1);"),
        ("vec4 f(vec4 p) { return p; }", "vec4 x; c = f(x);"),
        ("vec4 x[2];", "c = x[1];"),
        ("float x; void never_called() { x = 1.; }", "c = vec4(x);"),
        ("void f(out vec4 x) { c = x; }", "vec4 y; f(y);"),
    ],
)
def test_reading_what_nothing_writes_is_a_warning(outside, body, options):
    result = glslopt.optimize(shader(outside, body), stage="frag", **options)
    assert messages(result) == ["'x' is read before anything is stored in it"]


@pytest.mark.parametrize(
    ("outside", "body"),
    [
        ("", "float x[2]; c = vec4(x.length());"),
        ("", "float x; c = vec4(modf(1.5, x), x, 0, 0);"),
        ("float x; void f() { x = 1.; }", "f(); c = vec4(x);"),
        ("float x; float never_called() { return x; }", "c = vec4(1);"),
        ("vec4 f(float unused) { return vec4(1); }", "float x; c = f(x);"),
        ("float x; void elsewhere();", "elsewhere(); c = vec4(x);"),
        ("vec4 f(inout vec4 x) { return x; }", "vec4 y = vec4(1); c = f(y);"),
        ("", "float x;\n#ifdef A\nx = 1.;\n#endif\nc = vec4(x);"),
        ("float x; subroutine void S(); subroutine(S) void f() { x = 1.; }"
         "subroutine uniform S s;", "s(); c = vec4(x);"),
    ],
)  # fmt: skip
def test_a_variable_that_may_be_written_is_no_warning(outside, body):
    assert messages(glslopt.optimize(shader(outside, body), stage="frag", keep_ifdefs=True)) == []


def test_check_gives_the_warning_once(tmp_path):
    write({tmp_path / "a.frag": shader("", "float x; c = vec4(x) + x;")})
    assert run(f"check {tmp_path}")[2].count("warning:") == 1
