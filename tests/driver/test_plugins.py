"""`--plugin`, with the worked passes of the manual."""

from pathlib import Path

import pytest

from glslopt.cli.main import main
from tests.rewriting import ES, source
from tests.tools import CORPUS, glslang_complaint

EXAMPLES = CORPUS.parent / "docs" / "examples"
BODY = "color = texture(tex, v.xy) * pow(a, 4.0); if (a == b) discard;"


@pytest.fixture
def command(folder, capsys):
    Path("a.frag").write_text(source(BODY, "", ES))

    def run(*words):
        try:
            status = main([*map(str, words)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.outside
def test_the_worked_passes_run_together(command):
    plugins = [f"--plugin={path}" for path in sorted(EXAMPLES.glob("*.py"))]
    status, out, err = command("a.frag", *plugins)
    assert status == 0 and "pow" not in out and "* fade" in out
    assert "a.frag:6:61: warning: '==' on floats" in err
    assert glslang_complaint(out, "frag") is None


def test_a_pass_can_be_verified_watched_and_listed(command):
    plugin = f"--plugin={EXAMPLES / 'powers.py'}:Powers"
    status, _, err = command("a.frag", plugin, "--verify", "--print-after", "Powers")
    assert status == 0 and "after Powers" in err
    assert command("a.frag", f"--plugin={EXAMPLES / 'fade.py'}", "--verify")[0] == 1
    assert command("passes", plugin)[1].splitlines()[-1].startswith("Powers ")


def test_a_plugin_may_be_a_module(command, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    assert "fade" in command("a.frag", "--plugin", "fade:Fade")[1]


def test_an_edited_plugin_is_not_answered_from_the_cache(command):
    command("a.frag", "--cache-dir", "cache", f"--plugin={EXAMPLES / 'fade.py'}")
    assert not Path("cache").exists()


@pytest.mark.parametrize(
    ("name", "text", "status", "message"),
    [
        ("empty.py", "x = 1", 2, "defines no pass"),
        ("syntax.py", "class", 2, "SyntaxError"),
        ("hook.py", "    def leave_cal(self, node): pass", 2, "did you mean 'leave_call'"),
        ("crash.py", "    def leave_call(self, node): 1 / 0", 1, "ZeroDivisionError (crash.py:3)"),
        ("typo.py", "    def leave_call(self, node): return self.build('sim(a)')", 1, "'sim'"),
    ],
)
def test_a_broken_plugin_gets_a_message(command, name, text, status, message):
    head = "import glslopt\nclass Mine(glslopt.FunctionPass):\n" if text[0] == " " else ""
    Path(name).write_text(head + text)
    done = command("a.frag", "--plugin", name)
    assert done[0] == status and message in done[2] and "Traceback" not in done[2]
