"""The files that a run writes: shaders, as text or as constants, and their source maps."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from glslopt.cli.batch import Built
from glslopt.cli.failures import CommandError
from glslopt.cli.files import STANDARD_STREAM, Product
from glslopt.cli.layout import Layout
from glslopt.driver.batch.outcomes import Output
from glslopt.driver.emitting import encode


class _Shader(NamedTuple):
    relative: Path  # below an output folder
    output: Output
    dependencies: list[str]
    rewrites: str | None


def products(built: Sequence[Built], layout: Layout, language: str, form: str) -> list[Product]:
    """`language` is "text", or one to embed in. `form` is what was emitted."""
    shaders = [shader for program in built for shader in _shaders(program, form)]
    groups = [[each] for each in shaders] if layout.is_folder or not shaders else [shaders]
    files = _as_text if language == "text" else _as_constants
    return [product for group in groups for product in files(group, layout, language)]


def _shaders(program: Built, form: str) -> Iterator[_Shader]:
    inputs, outcome = program
    read = [each.path for each in inputs if each.path != STANDARD_STREAM] + outcome.includes
    for output in outcome.outputs:
        path, relative, variant = inputs[output.source]
        is_whole = sum(other.source == output.source for other in outcome.outputs) == 1
        if not is_whole:
            relative = relative.with_suffix(f".{output.stage}")
        rewrites = is_whole and form == "glsl" and not variant
        yield _Shader(relative, output, read, path if rewrites else None)


def _as_text(group: list[_Shader], layout: Layout, language: str) -> Iterator[Product]:
    if len(group) > 1:
        raise CommandError("a source with several stages needs -o FOLDER/")
    [(relative, output, dependencies, rewrites)] = group
    path = layout.output / relative if layout.output and layout.is_folder else layout.output
    if output.source_map:
        yield _map_file(Path(f"{path}.map"), output.source_map)
    yield from _legal_file(path, group)
    yield Product(path, output.data, dependencies, rewrites)


def _as_constants(group: list[_Shader], layout: Layout, language: str) -> Iterator[Product]:
    from glslopt.backends.embedding import LANGUAGES, EmbeddingError, constant_name, embed

    path = layout.output
    if path and layout.is_folder:
        relative = group[0].relative
        name = relative.name.replace(".", "_") if language == "python" else relative.name
        path = path / relative.with_name(name + LANGUAGES[language].suffix)
    shaders: dict[str, str] = {}
    for relative, output, *_ in group:
        title = relative.as_posix()
        if title in shaders:
            raise CommandError(f"two shaders would both be {constant_name(title)}")
        shaders[title] = output.code
        if output.source_map:  # it describes the GLSL, so it must not pass for the module's own
            yield _map_file(Path(f"{path}.{constant_name(title)}.map"), output.source_map)
    names = {old: new for each in group for old, new in each.output.names.items()}
    try:
        text = embed(shaders, language, names)
    except EmbeddingError as error:
        raise CommandError(error) from None
    yield from _legal_file(path, group)
    yield Product(path, text.encode(), [name for each in group for name in each.dependencies])


def _legal_file(path: Path | None, group: list[_Shader]) -> Iterator[Product]:
    if text := "".join(dict.fromkeys(each.output.legal_comments for each in group)):
        yield Product(Path(f"{path}.LEGAL.txt"), encode(text))


def _map_file(path: Path, source_map: dict[str, Any]) -> Product:
    """In a file, sources are URLs, relative to that file."""
    import json
    from urllib.parse import quote

    def url(name: str) -> str:
        if not os.path.exists(name):  # such as <stdin>
            return name
        return quote(os.fsencode(Path(os.path.relpath(name, path.parent)).as_posix()))

    located = source_map | {"sources": [url(name) for name in source_map["sources"]]}
    return Product(path, json.dumps(located, separators=(",", ":")).encode() + b"\n")
