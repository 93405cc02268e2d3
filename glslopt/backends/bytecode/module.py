"""A compiled shader: its code, and a description of what it takes and gives."""

from __future__ import annotations

from attrs import frozen

from glslopt.backends.bytecode.instructions import FORMS, Instruction
from glslopt.language.types import Numeric, Opaque
from glslopt.language.values import Value
from glslopt.tree.source import GlslError

# The length of a tessellation stage's per-vertex inputs, of which the host may fill fewer.
PATCH_CAPACITY = 32


class Unsupported(GlslError):
    """The shader may well be valid, but it uses something that the interpreter cannot run."""


@frozen(eq=False)
class Port:
    """One leaf of a variable that the host sets or reads.

    Structs and blocks are taken apart by member, and arrays are not: `Light lights[4]` has a port
    named `lights.color` whose path is `lights[].color` and whose shape is (4, 3).
    """

    path: str
    # input, uniform, constant (specialization), buffer, output, system (which the interpreter
    # sets), or for a routine's own ports in, out, inout or result.
    role: str
    type: Numeric | Opaque
    dimensions: tuple[int | None, ...]  # None is a length that the host chooses
    offset: int
    strides: tuple[int, ...]  # one for each dimension, then one between components
    memory: int | None = None  # where it lives, when not in cells
    default: Value | None = None
    alias: str = ""  # a block's instance name, which inputs may use for the block's name
    format: str = ""  # of an image
    qualifiers: frozenset[str] = frozenset()
    used: bool = True  # whether `main` or anything that it calls mentions the variable

    @property
    def name(self) -> str:
        return self.path.replace("[]", "")

    @property
    def shape(self) -> tuple[int | None, ...]:
        """Of one row's value: the dimensions, then a matrix's columns, then the components."""
        if isinstance(self.type, Opaque) or self.type.is_scalar:
            return self.dimensions
        columns = (self.type.columns,) if self.type.is_matrix else ()
        return (*self.dimensions, *columns, self.type.rows)

    def __str__(self) -> str:
        sizes = ["" if size is None else size for size in self.dimensions]
        return f"{self.type} {self.path.replace('[]', '[{}]').format(*sizes)}"


@frozen
class Memory:
    """Words that invocations share. `scope` is buffer, group (a work group) or patch."""

    scope: str
    size: int
    tail_stride: int = 0  # the words in each element of a final array that the host sizes


@frozen(eq=False)
class Routine:
    """A function. Its ports are those of its parameters, then of its result."""

    name: str
    signature: str
    start: int
    end: int
    frame_size: int
    # The ports of each value that it pops, deepest first, and of each that it gives: the result,
    # then the out parameters. The result is pushed first and the others last to first.
    takes: tuple[tuple[Port, ...], ...] = ()
    gives: tuple[tuple[Port, ...], ...] = ()
    returns: bool = False


@frozen(eq=False)
class Module:
    """Routine 0 initializes the globals."""

    stage: str
    code: tuple[Instruction, ...]
    routines: tuple[Routine, ...]
    main: int | None
    global_kinds: str
    memories: tuple[Memory, ...]
    ports: tuple[Port, ...]
    output_cells: tuple[int, ...]  # the globals that start unset, and that a vertex is made of
    # The invocations in a work group, a patch or a geometry shader's primitive.
    group_size: tuple[int, int, int] = (1, 1, 1)
    max_vertices: int = 0
    upper_left: bool = False  # gl_FragCoord's origin
    integer_centers: bool = False
    # The precision of each instruction: h, m or l. None where the dialect has none, or in a file
    # that was written before they were recorded.
    precisions: str | None = None

    def refuses(self, routine: Routine) -> bool:
        """Whether the routine stands for a function that cannot run."""
        return routine.start < routine.end and self.code[routine.start].op == "refuse"

    def stack_effect(self, instruction: Instruction) -> tuple[int, int]:
        """How many values it pops, and how many it pushes."""
        op, operands, _ = instruction
        if op == "call":
            callee = self.routines[operands[0]]
            return len(callee.takes), len(callee.gives)
        kinds, pops, pushes = FORMS[op]
        named = dict(zip(kinds, operands, strict=True))
        return pops + named.get("arity", 0) + len(named.get("arguments", ())), pushes

    @property
    def inputs(self) -> tuple[Port, ...]:
        """Everything that the host may set."""
        return tuple([port for port in self.ports if port.role not in ("output", "system")])

    @property
    def outputs(self) -> tuple[Port, ...]:
        """Everything that the host gets back: outputs, buffers, counters and images."""
        return tuple(
            [
                port
                for port in self.ports
                if port.role in ("output", "buffer")
                or (isinstance(port.type, Opaque) and port.type.family == "image")
            ]
        )
