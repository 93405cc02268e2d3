"""One JSON request in, one JSON answer out."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from attrs import asdict, fields

from glslopt.backends.glsl.readable import to_glsl
from glslopt.driver.building import build
from glslopt.driver.faults import describe_fault
from glslopt.driver.levels import passes_for
from glslopt.driver.minifier import Minifier
from glslopt.driver.serving.drawing import drawing
from glslopt.driver.serving.literals import shorten
from glslopt.driver.serving.recognition import split_at_includes
from glslopt.frontend.hosts.description import HOSTS
from glslopt.language.stages import STAGES
from glslopt.options import Options, goals_of, reading_of, texts_of
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import Diagnostic, GlslError
from glslopt.tree.visitor import Pass
from glslopt.version import __version__

_Json = dict[str, Any]
# A request can do what a flag can, except load code.
_OPTIONS = {each.name for each in fields(Options) if each.metadata} - {"plugins"}
_OPTIONS |= {"name", "prelude"}
_JSON_TYPES = {str: "a string", list: "a list", dict: "an object", bool: "true or false"}


class _BadRequest(Exception):
    pass


def answer(line: str | bytes) -> str:
    """Never raises, so that one bad request stops no other. The answer is one line of ASCII."""
    request: Any = None
    try:
        try:
            request = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise _BadRequest(f"a request is one line of JSON in UTF-8: {error}") from None
        if not isinstance(request, dict):
            raise _BadRequest("a request is a JSON object")
        command = _field(request, "command", str, "optimize")
        if command not in _COMMANDS:
            raise _BadRequest(f"unknown command {command!r}; choose from {', '.join(_COMMANDS)}")
        reply = _COMMANDS[command](request)
    except _BadRequest as error:
        reply = {"error": str(error), "kind": "request"}
    except GlslError as error:
        reply = {"error": str(error), "kind": "shader", "diagnostics": _plain(error.diagnostics)}
    except Exception as error:
        reply = {"error": describe_fault(error), "kind": "fault"}
    return json.dumps({"id": request.get("id") if isinstance(request, dict) else None} | reply)


def _field(request: _Json, name: str, kind: type, default: object = None) -> Any:
    value = request.get(name, default)
    if not isinstance(value, kind):
        raise _BadRequest(f'"{name}" must be {_JSON_TYPES[kind]}')
    return value


def _options(request: _Json) -> Mapping[str, Any]:
    options: _Json = _field(request, "options", dict, {})
    if unknown := options.keys() - _OPTIONS:
        raise _BadRequest(f"unknown option {min(unknown)!r}")
    try:
        reading_of(options, with_goals=True)
        passes_for(goals_of(options))
    except (TypeError, ValueError, AttributeError, OSError) as error:
        raise _BadRequest(f"bad options: {error}") from None
    return options


def _plain(diagnostics: Iterable[Diagnostic]) -> list[_Json]:
    return [asdict(each) for each in dict.fromkeys(diagnostics)]


def _optimize(request: _Json) -> _Json:
    source, options = _field(request, "source", str), _options(request)
    steps: list[_Json] = []

    def note(step: Pass, before: Program, after: Program) -> None:
        if isinstance(step, Minifier):
            Minifier(not step.exact, step.short_interface, note).run(before)
        elif before.resolved and after.statements is not before.statements:
            with deep_recursion():
                old, new = to_glsl(before), to_glsl(after)
            if old != new:
                summary = (step.__doc__ or "").partition("\n")[0]
                name = type(step).__name__
                steps.append({"name": name, "summary": summary, "before": old, "after": new})

    observers = [note] if _field(request, "steps", bool, False) else []
    [results] = build(texts_of(source, options), goals_of(options), observers)
    reply: _Json = {
        "outputs": [{"stage": e.stage, "code": e.code, "names": e.names} for e in results],
        "diagnostics": _plain(each for result in results for each in result.diagnostics),
    }
    if verdict := results[0].verdict:
        reply["verdict"] = {"kind": type(verdict).__name__.lower(), "message": str(verdict)}
    if _field(request, "drawing", bool, False):
        reply["drawing"] = drawing(source, results[-1])
    return reply | {"steps": steps} if observers else reply


def _shorten(request: _Json) -> _Json:
    parts, options = _field(request, "parts", list), _options(request)
    if not parts or not all(isinstance(part, str) for part in parts):
        raise _BadRequest('"parts" must be a list of one or more strings')
    shortened = shorten(parts, options, _field(request, "is_shader", bool, False))
    return asdict(shortened)


def _includes(request: _Json) -> _Json:
    parts, names, once = split_at_includes(_field(request, "source", str))
    return {"parts": parts, "names": names, "once": once}


_COMMANDS: dict[str, Callable[[_Json], _Json]] = {
    "optimize": _optimize,
    "shorten": _shorten,
    "includes": _includes,
    "version": lambda _: {"version": __version__, "stages": STAGES, "hosts": HOSTS},
}
