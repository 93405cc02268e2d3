"""Stack bytecode: the compiler, the file format and the disassembler."""

from glslopt.backends.bytecode.compiler import to_bytecode
from glslopt.backends.bytecode.disassembler import disassemble
from glslopt.backends.bytecode.file import BytecodeError, dumps, is_bytecode, loads
from glslopt.backends.bytecode.module import Module, Port, Unsupported

__all__ = [
    "BytecodeError",
    "Module",
    "Port",
    "Unsupported",
    "disassemble",
    "dumps",
    "is_bytecode",
    "loads",
    "to_bytecode",
]
