"""Methods that are written out for each class of node, since every pass lives on them.

They are four times as fast as a loop over the fields. Each is compiled when it is first called.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from attrs import NOTHING, fields

Method = Callable[..., Any]


def install(cls: type, general: Method, write: Callable[[Any], Method]) -> None:
    """What `write` makes for the class takes the place of `general`, unless it has its own."""

    @wraps(general)
    def first_call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        method = wraps(general)(write(type(self)))
        setattr(type(self), general.__name__, method)
        return method(self, *arguments, **keywords)

    if general.__name__ not in vars(cls):
        setattr(cls, general.__name__, first_call)


def children(cls: Any) -> Method:
    parts = []
    for each in fields(cls):
        if each.metadata and str(each.type).endswith("None"):
            parts.append(f"*(() if self.{each.name} is None else (self.{each.name},))")
        elif each.metadata:
            parts.append("*" * str(each.type).startswith("tuple") + f"self.{each.name}")
    return _compiled("self", [f"return [{', '.join(parts)}]"])


def replace(cls: Any) -> Method:
    """The copy is filled in as a subclass that is not frozen, which saves a call for each field."""
    thawed = {name: getattr(object, name) for name in ("__init__", "__setattr__", "__delattr__")}
    draft = type(cls.__name__, (cls,), {"__slots__": (), **thawed})
    names = [each.name for each in fields(cls)]
    copying = [f"_copy.{name} = self.{name} if {name} is SAME else {name}" for name in names]
    lines = ["_copy = Draft()", *copying, "_copy.__class__ = Frozen", "return _copy"]
    parameters = ", ".join(["self, *", *[f"{name}=SAME" for name in names]])
    return _compiled(parameters, lines, Draft=draft, Frozen=cls, SAME=NOTHING)


def _compiled(parameters: str, lines: list[str], **scope: Any) -> Method:
    exec(f"def method({parameters}): {'; '.join(lines)}", scope)
    method: Method = scope["method"]
    return method
