"""One Host for one shader, from the sections of all descriptions that apply to its text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from attrs import Factory, define

from glslopt.frontend.hosts.description import HostFile, Section, description_of
from glslopt.frontend.includes import make_source
from glslopt.tree.source import Source

_GLSL = ("prelude", "optional", "epilogue")
_GROUP = re.compile(r"\$(\d)")


@define
class Host:
    """The fields are a description's keys. With their defaults, there is no host."""

    version: str | None = None  # for a shader that names none
    stage: str | None = None
    prelude: list[Source] = Factory(list)
    optional: list[Source] = Factory(list)  # declarations that give way to the shader's own
    epilogue: list[Source] = Factory(list)
    include_root: str | None = None
    entry_points: list[str] = Factory(list)
    keep: list[str] = Factory(list)
    keep_interface: bool = False
    keep_parameters: bool = False
    keep_ifdefs: bool = False
    keep_defaults: bool = False
    keep_comments: list[str] = Factory(list)
    keep_text: list[str] = Factory(list)
    open_macros: dict[str, str] = Factory(dict)  # each with a value of the right type, if known
    undeclared_names: bool = False
    chunks: list[str] = Factory(list)
    aliases: dict[str, str] = Factory(dict)
    separate_declarations: bool = False
    plain_calls: list[str] = Factory(list)
    replace: dict[str, str] = Factory(dict)
    pieces: bool = False


def descriptions(hosts: Sequence[str | HostFile]) -> dict[str | HostFile, Section]:
    """Each once, after those that it extends."""
    found: dict[str | HostFile, Section] = {}
    for host in hosts:
        is_prelude = isinstance(host, HostFile) and not host.name.endswith(".toml")
        section = {"prelude": host[1]} if is_prelude else description_of(host)
        found |= {**descriptions(section.get("extends", ())), host: section}
    return found


def is_shadertoy(code: str) -> bool:
    return "mainImage" in code and set(re.findall(r"\b(main|mainImage)\s*\(", code)) == {
        "mainImage"
    }


@define
class Combiner:
    text: str
    code: str  # the text without its comments
    stage: str | None
    version: str | None  # what the shader or the user says
    host: Host = Factory(Host)

    def combine(self, hosts: Sequence[str | HostFile]) -> Host:
        for each, section in descriptions(hosts).items():
            name = f"<{each}>" if isinstance(each, str) else each.name
            for part in dict.fromkeys(self._apply(section, ())):
                key, text = part
                title = f"{name} ({key})" if name.endswith(".toml") else name
                getattr(self.host, key).append(make_source(title, text, hosted=True))
        return self.host

    def _apply(self, section: Section, groups: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Take a section's settings, and give its GLSL. Later settings win, and lists add up."""

        def filled(text: str) -> str:
            return _GROUP.sub(lambda n: "".join(groups[int(n[1]) : int(n[1]) + 1]), text)

        if stages := section.get("stages"):
            signs = section.get("vertex_signs")
            guess = "vert" if signs and not self.stage and re.search(signs, self.code) else None
            self.stage = self.host.stage = (
                self.stage if self.stage in stages else guess or stages[-1]
            )
        for key, value in section.items():
            old = getattr(self.host, key, None)
            if key in _GLSL:
                yield key, filled(value) if groups else value
            elif key in ("keep", "entry_points"):
                getattr(self.host, key).extend(map(filled, value))
            elif isinstance(old, (list, dict)):
                setattr(self.host, key, [*old, *value] if isinstance(old, list) else old | value)
            elif hasattr(self.host, key):
                setattr(self.host, key, value or old)
        for inner in filter(self._holds, section.get("when", ())):
            if "for_each" not in inner:
                yield from self._apply(inner, groups)
                continue
            for match in re.finditer(inner["for_each"], self.text):
                yield from self._apply(inner, (match[0], *match.groups("")))

    def _holds(self, section: Section) -> bool:
        version = (self.version or self.host.version or "")[:3]
        return (
            version in [each[:3] for each in section.get("if_version", [version])]
            and self.stage in section.get("if_stage", [self.stage])
            and re.search(section.get("if_text", ""), self.code) is not None
            and not ("unless_text" in section and re.search(section["unless_text"], self.code))
        )
