"""Shorthands for running shaders in the interpreter."""

import glslopt
from glslopt.backends.bytecode import to_bytecode
from glslopt.interpreter import Interpreter


def compiled(source, stage="frag", **options):
    """A source with no version is taken as 4.60."""
    text = source if source.lstrip().startswith("#version") else f"#version 460\n{source}"
    return to_bytecode(glslopt.check(text.lstrip(), stage=stage), **options)


def shader(source, stage="frag", **options):
    return Interpreter(compiled(source, stage), **options)
