"""What a worker sends back. It is all plain data, so that a batch never holds a tree."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from glslopt.frontend.includes import decode
from glslopt.tree.source import Diagnostic, GlslError


@frozen(kw_only=True)
class Output:
    """One optimized stage."""

    source: int  # which of the program's sources it came from
    stage: str
    data: bytes = field(repr=False)
    names: Mapping[str, str] = field(factory=dict)  # the new name of each that the host sees
    reflection: dict[str, Any] | None = field(default=None, repr=False)
    source_map: dict[str, Any] | None = field(default=None, repr=False)
    has_main: bool = field(default=True, repr=False)
    legal_comments: str = field(default="", repr=False)

    @property
    def code(self) -> str:
        return decode(self.data)


@frozen(kw_only=True)
class Outcome:
    """How one program fared."""

    outputs: tuple[Output, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    error: str = ""  # as the command line would print it; empty when all went well
    is_fault: bool = False  # the error is glslopt's own
    notes: tuple[str, ...] = ()  # figures, a verdict, and so on, if they were asked for
    # Each path that an #include tried, with a digest of the text there, or None for no file.
    lookups: Mapping[str, str | None] = field(factory=dict, repr=False)
    # What its stages ask of a name map: the two halves of an InterfaceNames.
    uses: Mapping[str, int] = field(factory=dict, repr=False)
    fixed: tuple[str, ...] = field(default=(), repr=False)
    unmatched_globs: tuple[str, ...] = field(default=(), repr=False)  # of `keep`

    @property
    def includes(self) -> list[str]:
        return [path for path, digest in self.lookups.items() if digest]

    @property
    def stages(self) -> dict[str, Output]:
        """Raises GlslError if the input has errors, and RuntimeError for any other failure."""
        if self.error:
            raise GlslError(self.diagnostics) if self.diagnostics else RuntimeError(self.error)
        return {output.stage: output for output in self.outputs}

    @property
    def code(self) -> str:
        """Of a program with one stage. Raises as `stages` does."""
        if len(self.stages) > 1:
            raise ValueError("this program has several stages; read them from `stages`")
        return self.outputs[0].code
