"""WebGL's limits on a shader's text. The resolver has those on its meaning."""

from __future__ import annotations

from glslopt.frontend.tokens import DirectiveToken, Token
from glslopt.language.dialect import Dialect
from glslopt.tree.report import Report
from glslopt.tree.source import Span

_MAX_TOKEN_LENGTHS = {100: 256, 300: 1024}


def check(tokens: list[Token], dialect: Dialect, start: Span, report: Report) -> None:
    if not dialect.es or dialect.version not in _MAX_TOKEN_LENGTHS:
        raise report.fatal(start, f"WebGL takes GLSL ES 1.00 and 3.00, not {dialect}")
    if dialect.stage not in ("vert", "frag"):
        raise report.fatal(start, f"WebGL has no {dialect.stage.long_name} shaders")
    limit, seen_code = _MAX_TOKEN_LENGTHS[dialect.version], False
    for token in tokens:
        text = token.text
        if not text.startswith("#"):
            seen_code = True
            if len(text) > limit:
                message = f"'{text[:20]}...' has {len(text):,} characters; WebGL allows {limit:,}"
                report.error(token.span, message)
        elif isinstance(token, DirectiveToken) and text.startswith("#extension"):
            if seen_code and dialect.version == 300:
                report.error(token.span, "in WebGL 2, #extension must come before any code")
