"""The README and the manual say what the product does."""

import re
import shlex

import pytest

import glslopt
from glslopt.cli.main import main
from glslopt.driver.levels import checking_passes, optimizing_passes
from tests.tools import CORPUS

ROOT = CORPUS.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_readme_s_before_and_after():
    before, after = blocks("README.md", "glsl")
    assert glslopt.optimize(before).code == after


def test_ci_ends_with_the_readme_s_test_command():
    command = (ROOT / ".ci" / "run").read_text().splitlines()[-1]
    assert f"{command} " in blocks("README.md", "sh")[0]


def test_the_python_page_runs():
    names = {}
    exec("\n".join(blocks("docs/python.md", "python")), names)
    assert {"result", "problem", "shader"} <= names.keys()


def test_the_page_on_writing_a_pass_runs():
    names = {"__name__": "safe_pow"}
    exec("\n".join(blocks("docs/writing-a-pass.md", "python")), names)
    assert {"SafePow", "Squares", "report"} <= names.keys()


@pytest.mark.parametrize("page", ["hosts.md", "ifdefs.md"])
def test_a_command_on_the_corpus_runs(page, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    [line] = [each for each in blocks(f"docs/{page}", "sh")[0].splitlines() if "corpus/" in each]
    assert main(shlex.split(line)[1:]) == 0
    written = capsys.readouterr()
    assert "void main" in written.out and "not tested" not in written.err


def test_every_pass_of_a_level_is_described():
    text = (ROOT / "docs" / "passes.md").read_text("utf-8")
    steps = checking_passes() + optimizing_passes(2, fast_math=True)
    assert [step for step in steps if f"`{type(step).__name__}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-").lower() for t in titles]
