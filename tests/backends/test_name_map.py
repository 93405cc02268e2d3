"""The map from the names that a host sees to their short forms."""

import re

import pytest

import glslopt
from glslopt.backends.name_map import InterfaceNames, NameMap, NameMapError

VERTEX = """#version 330
in vec4 position; uniform float scale; out Shared { vec2 where; } onward;
void main() { onward.where = position.xy; gl_Position = position * scale; }"""
FRAGMENT = """#version 330
struct Light { vec3 tint; }; uniform Light sun; uniform float scale;
in Shared { vec2 where; } inward; out vec4 color;
void main() { color = vec4(sun.tint * scale, inward.where.x); }"""


def renamed(text, stage, **options):
    return glslopt.optimize(text, stage=stage, minify=True, rename_interface=True, **options)


def uses(**counts):
    return InterfaceNames(counts, frozenset())


def test_every_visible_name_is_shortened_and_verified():
    result = renamed(FRAGMENT, "frag", verify=True)
    assert result.names.keys() == {"Light", "tint", "sun", "scale", "Shared", "where", "color"}
    assert result.names.keys().isdisjoint(re.findall(r"\w+", result.code))
    assert result.verdict.cases > 0


def test_stages_that_share_a_map_still_link():
    first = renamed(VERTEX, "vert")
    second = renamed(FRAGMENT, "frag", name_map=NameMap(first.names))
    assert all(second.names[name] == first.names[name] for name in ("scale", "Shared", "where"))
    glslopt.link({"vert": first.code, "frag": second.code})


def test_kept_names_stay():
    result = renamed(FRAGMENT, "frag", keep=["sca*"])
    assert "scale" in result.code and "scale" not in result.names


def test_entries_never_change_and_order_does_not_matter():
    shaders = [uses(fog=1, sun=5), uses(fog=1, sky=3)]
    assert NameMap().extended(shaders) == NameMap().extended(shaders[::-1])
    later = NameMap({"fog": "e", "gone": "t"}).extended(shaders).names
    assert later["fog"] == "e" and later["gone"] == "t" and len(set(later.values())) == 4


def test_an_entry_that_clashes_with_a_fixed_name_is_an_error():
    with pytest.raises(NameMapError, match="'fog' into 'e'"):
        NameMap({"fog": "e"}).extended([InterfaceNames({"fog": 1}, frozenset({"e"}))])


def test_a_map_survives_its_file(tmp_path):
    path = tmp_path / "names.json"
    assert NameMap.load(path) == NameMap()
    NameMap({"fog": "e"}).dump(path)
    assert NameMap.load(path).names == {"fog": "e"} and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"version": 1, "names"', "not JSON"),
        ("[]", "version"),
        ('{"version": 2, "names": {}}', "has version 2"),
        ('{"version": 1}', "names"),
        ('{"version": 1, "names": {"fog": "if"}}', "not a name"),
        ('{"version": 1, "names": {"fog": 3}}', "not a name"),
        ('{"version": 1, "names": {"fog": "e", "sun": "e"}}', "both become"),
    ],
)
def test_a_damaged_map_is_an_error(text, problem):
    with pytest.raises(NameMapError, match=problem):
        NameMap.loads(text)
