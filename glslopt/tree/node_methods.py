"""Methods that are written out for each class of node, since every pass lives on them.

They are two to four times as fast as a loop over the fields.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from attrs import NOTHING, Attribute

Fields = Sequence["Attribute[Any]"]


def install(cls: Any, general: Callable[..., Any], source: Callable[[Fields], str]) -> None:
    """In place of `general`. It is compiled when first called, as a short run needs few."""
    name = general.__name__

    @wraps(general)
    def first_call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        method = wraps(general)(eval(source(cls.__attrs_attrs__), {"SAME": NOTHING}))
        setattr(cls, name, method)
        return method(self, *arguments, **keywords)

    setattr(cls, name, first_call)


def children(fields: Fields) -> str:
    parts = []
    for each in fields:
        if each.metadata and str(each.type).endswith("None"):
            parts.append(f"*(() if self.{each.name} is None else (self.{each.name},))")
        elif each.metadata:
            parts.append("*" * str(each.type).startswith("tuple") + f"self.{each.name}")
    return f"lambda self: [{', '.join(parts)}]"


def replace(fields: Fields) -> str:
    arguments = [
        f"{each.name}=" * each.kw_only + f"self.{each.name} if {each.name} is SAME else {each.name}"
        for each in sorted(fields, key=lambda each: each.kw_only)
    ]
    parameters = [f"{each.name}=SAME" for each in fields]
    return f"lambda self, *, {', '.join(parameters)}: self.__class__({', '.join(arguments)})"
