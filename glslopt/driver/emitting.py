"""The forms in which a result can be written."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glslopt.driver.builds import Result

FORMS = ("glsl", "ast", "asm", "bytecode", "reflect")


def emit(result: Result, form: str) -> bytes:
    if form == "ast":
        from glslopt.backends.tree_dump import dump_tree

        return encode(dump_tree(result.program))
    if form in ("asm", "bytecode"):
        from glslopt.backends.bytecode import disassemble, dumps, to_bytecode

        module = to_bytecode(result.program)
        return encode(disassemble(module)) if form == "asm" else dumps(module)
    if form == "reflect":
        import json

        return encode(json.dumps(result.reflection, indent=2) + "\n")
    return encode(result.code)


def to_source_map(result: Result) -> dict[str, Any]:
    """Source Map v3 for `result.code`, ready for `json.dump`."""
    from glslopt.backends.source_map import source_map

    return source_map(result.code, result.marks)


def encode(text: str) -> bytes:
    """Gives back the bytes of a comment that was not UTF-8."""
    return text.encode("utf-8", "surrogateescape")
