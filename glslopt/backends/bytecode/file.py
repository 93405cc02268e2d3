"""The bytecode file: a header, then the module as compressed JSON. It holds data only."""

from __future__ import annotations

import hashlib
import json
import struct
import zlib
from typing import Any

from attrs import asdict

from glslopt.backends.bytecode.instructions import Instruction
from glslopt.backends.bytecode.module import Memory, Module, Port, Routine
from glslopt.backends.bytecode.slots import Malformed
from glslopt.backends.bytecode.validator import validate
from glslopt.language.types import builtin_type
from glslopt.tree.source import Source, Span

MAGIC = b"\x89GLSLBC\n"
VERSION = 1
_HEADER = struct.Struct("<8sII32s")  # the magic, the version, and the body's length and SHA-256
_LARGEST_BODY = 1 << 28  # once inflated
_MISSHAPEN = (
    *(zlib.error, struct.error, RecursionError),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),
)


class BytecodeError(ValueError):
    """The bytes are not a bytecode file that this version can load."""


def is_bytecode(data: bytes) -> bool:
    """Whether these bytes were meant as bytecode, however few of them there are."""
    return bool(data) and MAGIC.startswith(data[: len(MAGIC)])


def dumps(module: Module) -> bytes:
    sources: dict[Source, int] = {}
    code = [
        [op, operands, sources.setdefault(span.source, len(sources)), span.start, span.end]
        for op, operands, span in module.code
    ]
    document = asdict(module, recurse=False) | {
        "code": code,
        "sources": [[source.name, source.text] for source in sources],
    }
    if module.precisions is None:
        del document["precisions"]
    body = zlib.compress(json.dumps(document, default=_encode, separators=(",", ":")).encode())
    return _HEADER.pack(MAGIC, VERSION, len(body), hashlib.sha256(body).digest()) + body


def loads(data: bytes) -> Module:
    if not is_bytecode(data):
        raise BytecodeError("not a glslopt bytecode file")
    if len(data) < _HEADER.size:
        raise BytecodeError("the bytecode file is truncated")
    _, version, length, digest = _HEADER.unpack_from(data)
    body = data[_HEADER.size :]
    if version != VERSION:
        raise BytecodeError(
            f"the bytecode file has format version {version}, and this glslopt reads {VERSION}; "
            "compile it again from its source"
        )
    if len(body) < length:
        raise BytecodeError("the bytecode file is truncated")
    if len(body) > length or hashlib.sha256(body).digest() != digest:
        raise BytecodeError("the bytecode file has been altered: its checksum does not match")
    try:
        module = _decode(json.loads(zlib.decompressobj().decompress(body, _LARGEST_BODY)))
        validate(module)
    except Malformed as error:
        raise BytecodeError(f"the bytecode file is malformed: {error}") from None
    except _MISSHAPEN:
        raise BytecodeError("the bytecode file is malformed: it does not hold a module") from None
    return module


def _encode(part: Port | Routine | Memory) -> dict[str, Any]:
    fields = asdict(part, recurse=False)
    if isinstance(part, Port):
        fields |= {"type": part.type.name, "qualifiers": sorted(part.qualifiers)}
    return fields


def _decode(document: dict[str, Any]) -> Module:
    sources = [Source(str(name), str(text)) for name, text in document.pop("sources")]
    code = [
        Instruction(op, _frozen(operands), Span(sources[source], int(start), int(end)))
        for op, operands, source, start, end in document.pop("code")
    ]
    routines = [
        Routine(**fields | {side: tuple(map(_ports, fields[side])) for side in ("takes", "gives")})
        for fields in document.pop("routines")
    ]
    return Module(
        code=tuple(code),
        routines=tuple(routines),
        memories=tuple([Memory(**fields) for fields in document.pop("memories")]),
        ports=_ports(document.pop("ports")),
        **{name: _frozen(value) for name, value in document.items()},
    )


def _ports(ports: list[dict[str, Any]]) -> tuple[Port, ...]:
    made = []
    for stored in ports:
        fields = {name: _frozen(value) for name, value in stored.items()}
        fields["type"] = builtin_type(fields["type"])
        fields["qualifiers"] = frozenset(fields["qualifiers"])
        made.append(Port(**fields))
    return tuple(made)


def _frozen(value: Any) -> Any:
    return tuple([_frozen(item) for item in value]) if isinstance(value, list) else value
