"""How tightly GLSL's operators bind. A higher level binds tighter."""

COMMA, ASSIGNMENT, TERNARY = 1, 2, 3
_LEVELS = ("||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
BINARY_PRECEDENCE = {
    op: level for level, ops in enumerate(_LEVELS, TERNARY + 1) for op in ops.split()
}
PREFIX = TERNARY + len(_LEVELS) + 1
POSTFIX = PREFIX + 1

ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "^=", "|="})
