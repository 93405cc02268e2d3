"""The interpreter's Python interface."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from glslopt.backends.bytecode.instructions import Instruction
from glslopt.backends.bytecode.module import Module, Port, Routine, Unsupported
from glslopt.interpreter.batch import Tracker
from glslopt.interpreter.control import Options, Step
from glslopt.interpreter.errors import InputError
from glslopt.interpreter.half import in_half
from glslopt.interpreter.inputs import Bindings, cells_of
from glslopt.interpreter.lanes import NONE
from glslopt.interpreter.launch import Launch, count_rows, spread
from glslopt.interpreter.machine import Machine, decode
from glslopt.interpreter.results import Result
from glslopt.interpreter.subgroups import DEFAULT_SUBGROUP_SIZE, SUBGROUP_SIZES
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.builtins.kernels_linear import Component
from glslopt.language.types import Numeric
from glslopt.tree.recursion import deep_recursion

DEFAULT_STEP_LIMIT = 2_000_000
PRECISION_MODES = ("full", "half")
_ONE = (1, 1, 1)
_MOST_GROUPS = 65535


class Interpreter:
    """Runs a compiled shader, or one of its functions, with NumPy values in and out.

    `step_limit` is the most instructions that a batch of invocations may execute. With the
    `precision` "half", mediump and lowp operations are computed in 16 bits. `subgroup_size` is
    a power of two up to 128. With `make_up`, a built-in that cannot be computed, such as a trace,
    gives invented results; otherwise reaching it raises Unsupported.
    """

    def __init__(
        self,
        module: Module,
        step_limit: int = DEFAULT_STEP_LIMIT,
        precision: str = "full",
        *,
        subgroup_size: int = DEFAULT_SUBGROUP_SIZE,
        make_up: bool = False,
    ) -> None:
        if precision not in PRECISION_MODES:
            raise ValueError(f"precision is 'full' or 'half', not {precision!r}")
        if subgroup_size not in SUBGROUP_SIZES:
            raise ValueError(f"subgroup_size is a power of two up to 128, not {subgroup_size!r}")
        self.precision = precision
        self.module = module
        self.subgroup_size, self.make_up = subgroup_size, make_up
        self.step_limit = step_limit
        self.inputs: tuple[Port, ...] = module.inputs
        self.outputs: tuple[Port, ...] = module.outputs
        # Whether each four rows form a quad, as they do once anything may take a derivative.
        self.has_quads = module.stage == "frag" and any(map(_needs_quads, module.code))

    @cached_property
    def _steps(self) -> list[Step]:
        steps = decode(self.module, Machine)
        return in_half(self.module, steps) if self.precision == "half" else steps

    def run(
        self,
        inputs: Mapping[str, Any] | None = None,
        *,
        rows: int | None = None,
        groups: Sequence[int] = _ONE,
        track: bool = False,
        fill: float = 0.0,
    ) -> Result:
        """Run `main` once for each row. An input is one value for all rows, or has one for each.

        `rows` is needed only when no input tells their number, and `groups` is the size of a
        compute dispatch. With `track`, the result tells which rows met something undefined and
        which branches were taken, and the step limit ends a row rather than the run. `fill` is what
        storage holds until it is written: if the results change with it, they depend on that.
        """
        module = self.module
        if module.main is None:
            raise InputError("the shader has no 'main'; name one of its functions to call")
        bindings = Bindings(self.inputs, inputs or {}, "the shader")
        options = self._options(fill, Tracker() if track else None)
        sizes = self._dispatch_size(groups), module.group_size
        with running():
            launch = Launch(
                module, self._steps, options, bindings, count_rows(rows, bindings), *sizes
            )
            for machine in launch.machines():
                machine.call(module.main)
            return launch.result()

    def call(self, name: str, *arguments: Any, inputs: Mapping[str, Any] | None = None) -> Any:
        """Call a function with values for its in and inout parameters.

        Gives its result, or a tuple of that and its out and inout parameters if there are several
        things to give. A struct is a dict. Values have a first axis of rows if any argument does.
        The arguments choose among overloads, or `name` does: `"float noise(vec2)"`.
        """
        routine, given = self._overload(name, arguments)
        results = list(self._invoke(routine, given, inputs or {}).values())
        return results[0] if len(results) == 1 else tuple(results) or None

    def call_by_name(self, name: str, values: Mapping[str, Any]) -> dict[str, Any]:
        """As `call`, with parameters and globals in one mapping, and the result named "result"."""
        complaints = []
        for routine in self._routines_named(name):
            names = [_root(ports) for ports in routine.takes]
            own = {key: values[key] for key in values if _root_name(key) in names}
            try:
                if missing := set(names) - set(map(_root_name, own)):
                    raise InputError(f"'{routine.signature}' needs a value for '{min(missing)}'")
                given = _bind(routine, own)
            except InputError as error:
                complaints.append(str(error))
                continue
            return self._invoke(routine, given, {k: v for k, v in values.items() if k not in own})
        raise InputError("\n".join(complaints))

    @cached_property
    def branches(self) -> frozenset[tuple[int, int]]:
        """Each way out of each branch that `main` can reach: its address, and which way."""
        module, found = self.module, set[tuple[int, int]]()
        seen, pending = set[int](), [0, module.main or 0]
        while pending:
            if (number := pending.pop()) in seen:
                continue
            seen.add(number)
            for address in range(module.routines[number].start, module.routines[number].end):
                op, operands, _ = module.code[address]
                if op == "call":
                    pending.append(operands[0])
                elif op in ("if", "while"):
                    found |= {(address, False), (address, True)}
                elif op == "switch":
                    found |= {(address, target) for target in (*operands[0], operands[1])}
        return frozenset(found)

    def _options(self, fill: float, tracker: Tracker | None) -> Options:
        return Options(
            self.step_limit, fill, self.has_quads, tracker, self.subgroup_size, self.make_up
        )

    def _dispatch_size(self, groups: Sequence[int]) -> tuple[int, int, int]:
        if not 1 <= len(groups) <= 3 or not all(0 < count <= _MOST_GROUPS for count in groups):
            raise InputError(f"a dispatch has one to three counts, from 1 to {_MOST_GROUPS}")
        if self.module.stage != "comp" and math.prod(groups) != 1:
            raise InputError("only a compute shader has work groups")
        x, y, z = (*groups, 1, 1)[:3]
        return x, y, z

    def _routines_named(self, name: str) -> list[Routine]:
        routines = self.module.routines[1:]
        wanted = name.replace(" ", "")
        found = [r for r in routines if wanted in (r.name, r.signature.replace(" ", ""))]
        if not found:
            listed = ", ".join([routine.signature for routine in routines]) or "none"
            raise InputError(f"no function is named '{name}'; the shader has: {listed}")
        runnable = [r for r in found if self.module.code[r.start].op != "refuse"]
        if not runnable:
            _, (message,), span = self.module.code[found[0].start]
            raise Unsupported.at(span, message)
        return runnable

    def _overload(self, name: str, arguments: Sequence[Any]) -> tuple[Routine, Bindings]:
        fitting, complaints = [], []
        for routine in self._routines_named(name):
            try:
                if len(routine.takes) != len(arguments):
                    wanted = f"{len(routine.takes)} arguments, not {len(arguments)}"
                    raise InputError(f"'{routine.signature}' takes {wanted}")
                named = dict(zip(map(_root, routine.takes), arguments, strict=True))
                given = _bind(routine, named)
                fitting.append((_mismatch(given, named), routine, given))
            except InputError as error:
                complaints.append(str(error))
        if not fitting:
            raise InputError("\n".join(complaints))
        best = [
            (routine, given)
            for cost, routine, given in fitting
            if cost == min(f[0] for f in fitting)
        ]
        if len(best) > 1:
            listed = " or ".join([repr(routine.signature) for routine, _ in best])
            raise InputError(f"the call of '{name}' is ambiguous; name {listed}")
        return best[0]

    def _invoke(
        self, routine: Routine, given: Bindings, inputs: Mapping[str, Any]
    ) -> dict[str, Any]:
        bindings = Bindings(self.inputs, inputs, "the shader")
        options = self._options(0.0, None)
        rows = count_rows(None, given, bindings)
        with running():
            launch = Launch(self.module, self._steps, options, bindings, rows, _ONE, _ONE)
            arguments = [_lay_out(launch, ports, given) for ports in routine.takes]
            for machine in launch.machines():
                for cells, varying in arguments:
                    spread(varying, machine.batch.rows, cells)
                    machine.stack.append(tuple(cells))
                if machine.mask is not NONE:
                    machine.call(self.module.routines.index(routine))
                values = machine.stack if machine.mask is not NONE else []
                order = [*routine.gives[: routine.returns], *routine.gives[routine.returns :][::-1]]
                for ports, value in zip(order, values, strict=False):
                    for port in ports:
                        launch.keep(port, value, machine.batch.rows)
        has_rows = bool(given.row_counts or bindings.row_counts)
        return {
            _root(ports): _nested(
                {port.name: launch.kept(port)[slice(None) if has_rows else 0] for port in ports}
            )
            for ports in routine.gives
        }


@contextmanager
def running() -> Iterator[None]:
    with np.errstate(all="ignore"), deep_recursion():
        yield


def _needs_quads(instruction: Instruction) -> bool:
    op, operands, _ = instruction
    if op == "texture":
        is_implicit = "level" not in operands[2] and "dx" not in operands[2]
        return is_implicit and operands[0] in ("sample", "project", "lod")
    return op == "derivative" or (op == "subgroup" and operands[0].startswith("Quad"))


def _root_name(name: str) -> str:
    return name.partition(".")[0].partition("[")[0]


def _root(ports: Sequence[Port]) -> str:
    return _root_name(ports[0].name)


def _bind(routine: Routine, values: Mapping[str, Any]) -> Bindings:
    ports = [port for parameter in routine.takes for port in parameter]
    if any(port.type.name == "atomic_uint" for port in ports):
        raise InputError(f"'{routine.signature}' takes a counter, which only a shader can pass")
    return Bindings(ports, values, f"'{routine.signature}'")


def _mismatch(given: Bindings, arguments: Mapping[str, Any]) -> tuple[int, int]:
    """Three numbers are a vec3 before they are three rows, and 2.0 is a float before an int."""
    mismatches = 0
    for port in given.values:
        if isinstance(port.type, Numeric) and port.name in arguments:
            value = arguments[port.name]
            dtype, wanted = np.asarray(value).dtype, np.dtype(DTYPES[port.type.kind])
            is_exact = dtype == wanted if hasattr(value, "dtype") else wanted.itemsize <= 4
            mismatches += 2 * (dtype.kind != wanted.kind) + (not is_exact)
    return len(given.row_counts), mismatches


def _lay_out(launch: Launch, ports: Sequence[Port], given: Bindings) -> tuple[list[Component], Any]:
    cells = [NONE] * sum([len(cells_of(port)) for port in ports])
    varying: list[tuple[list[int], Any]] = []
    for port in ports:
        for cell in cells_of(port):
            cells[cell] = DTYPES[port.type.kind](0)
        launch.place(port, given, cells, varying)
    return cells, varying


def _nested(leaves: Mapping[str, Any]) -> Any:
    """`{"hit.at": 1}` as `{"at": 1}`, and `{"x": 1}` as 1."""
    whole: dict[str, Any] = {}
    for name, value in leaves.items():
        *outer, last = name.split(".")
        level = whole
        for member in outer:
            level = level.setdefault(member, {})
        level[last] = value
    return next(iter(whole.values()))
