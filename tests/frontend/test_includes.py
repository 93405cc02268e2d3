import pytest

import glslopt
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.parser import read_program
from tests.checking import errors, reprinted, words


@pytest.fixture
def library(tmp_path):
    """An include folder, beside a file that is outside it."""
    folder = tmp_path / "library"
    (folder / "inner").mkdir(parents=True)
    (folder / "a.glsl").write_text("float a;")
    (folder / "inner/a.glsl").write_text("float inner;")
    (folder / "inner/b.glsl").write_text('#include "a.glsl"\n#include <a.glsl>\n')
    (tmp_path / "outside.glsl").write_text("float outside;")
    return folder


def test_quotes_look_beside_the_includer_first_and_brackets_do_not(library):
    found = reprinted('#include "inner/b.glsl"', include_dirs=[library])
    assert found == words("float inner; float a;")


def test_a_macro_may_name_the_file(library):
    found = reprinted('#define NAME "a.glsl"\n#include NAME', include_dirs=[library])
    assert found == words("float a;")


def test_pragma_once_knows_a_file_by_any_path(library):
    (library / "once.glsl").write_text("#pragma once\nfloat once;")
    source = '#include "once.glsl"\n#include "inner/../once.glsl"'
    assert reprinted(source, include_dirs=[library]) == words("float once;")


def test_pragma_once_in_an_open_arm_holds_only_for_that_arm(library):
    (library / "once.glsl").write_text("#pragma once\nfloat once;")
    source = '#ifdef GL_A\n#include "once.glsl"\n#endif\n#include "once.glsl"'
    output = glslopt.to_glsl(glslopt.parse(source, include_dirs=[library]))
    for value in ("1", None):
        assert reprinted(output, defines={"GL_A": value}) == words("float once;")


def test_a_string_reads_nothing_without_include_dirs(library, monkeypatch):
    monkeypatch.chdir(library)
    for name in ("a.glsl", library / "a.glsl"):
        assert errors(f'#include "{name}"') == [f'cannot find "{name}" with no include folder']


@pytest.mark.parametrize("name", ["../outside.glsl", "{}/outside.glsl", "link", "up/outside.glsl"])
def test_a_string_reads_only_below_include_dirs(library, name):
    (library / "link").symlink_to(library.parent / "outside.glsl")
    (library / "up").symlink_to(library.parent)
    [message] = errors(f'#include "{name.format(library.parent)}"', include_dirs=[library])
    assert message.startswith("cannot find")


def test_a_file_may_include_from_above_its_folder(library):
    program = read_program('#include "../outside.glsl"', ParseOptions(folder=library))
    assert glslopt.to_glsl(program) == "float outside;\n"


def test_an_error_points_into_the_included_file(library):
    (library / "bad.glsl").write_text("\nfloat a = nowhere;")
    with pytest.raises(glslopt.GlslError) as caught:
        glslopt.check('#include "bad.glsl"', include_dirs=[library])
    assert str(caught.value).startswith(f"{library / 'bad.glsl'}:2:11: error:")


def test_a_cycle_is_a_located_error(library):
    (library / "loop.glsl").write_text('#include "loop.glsl"\n#include "loop.glsl"')
    with pytest.raises(glslopt.GlslError, match=r"loop.glsl:1:1: error: .*cycle"):
        glslopt.check('#include "loop.glsl"', include_dirs=[library])


def test_the_extension_that_enables_includes_is_not_printed(library):
    source = '#extension GL_GOOGLE_include_directive : require\n#include "a.glsl"'
    assert reprinted(source, include_dirs=[library]) == words("float a;")
