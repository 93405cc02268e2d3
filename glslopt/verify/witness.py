"""Turns a row that differs into the smallest case that shows it, in the form that `run` reads."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

import numpy as np
from attrs import evolve

from glslopt.backends.bytecode import Port
from glslopt.interpreter.errors import InputError
from glslopt.interpreter.plain import plain, plain_event
from glslopt.interpreter.textures import Sampler, Texture, spatial_axes
from glslopt.language.types import Opaque
from glslopt.verify.cases import QUAD, rows_of
from glslopt.verify.events import ARGUMENTS, CALLS
from glslopt.verify.observations import STRUCTURE, Column, columns_of
from glslopt.verify.runs import Run, TracedRun
from glslopt.verify.trial import PLAIN_GAP, Mismatch, Trial
from glslopt.verify.verdicts import Difference

_Inputs = Mapping[str, Any]
_Edit = Callable[[Any], Any]  # gives a simpler value, or None to leave the input out

_MOST_INSTRUCTIONS = 1_000_000  # for all attempts together, counting each of the code's once
_ATTEMPTS = range(24, 400)
_LONGEST_SHOWN = 16  # of a longer result, only the first elements that differ are shown
_MOST_ELEMENTS = 4


def witness(trial: Trial, mismatch: Mismatch) -> Difference:
    shrinker = _Shrinker(trial, mismatch)
    shrinker.shrink()
    trial, before = shrinker.trial, shrinker.trial.before
    under, inputs = before.under, {**trial.after.inputs, **before.inputs, **before.subject.fixed}
    notes = [f"--groups {','.join(map(str, under.groups))}"] * (under.groups != (1, 1, 1))
    if under.sharing:
        shared = {*under.sharing.starts, *under.sharing.images}
        inputs |= {name: value for name, value in before.initial.items() if name in shared}
        notes = [f"only the first invocation runs, and {under.sharing}"]
    if before.subject.has_subgroups:
        notes.append(f"--subgroup-size {under.subgroup_size}")
    if any(op in ("uninterpreted", "locate") for op, _, _ in before.subject.module.code):
        notes.append("--make-up")
    if under.fill:
        notes.append(f"what is undefined holds {under.fill}")
    fixed = before.subject.fixed
    if under.rows == 1:
        inputs = rows_of(inputs, 0) | dict(fixed)
    return Difference(
        shrinker.mismatch.reason,
        {name: _plain(value) for name, value in inputs.items()},
        *_differing(trial),
        conditions=(*notes, *trial.notes),
    )


class _Shrinker:
    def __init__(self, trial: Trial, mismatch: Mismatch) -> None:
        self.trial, self.mismatch = trial, mismatch
        affordable = _MOST_INSTRUCTIONS // (len(trial.before.subject.module.code) + 1000)
        self.attempts = min(
            max(affordable // (1 if trial.exact else 8), _ATTEMPTS[0]), _ATTEMPTS[-1]
        )

    def shrink(self) -> None:
        row, corner = self.mismatch.row, self.mismatch.row // QUAD * QUAD
        for rows in (slice(row, row + 1), slice(corner, corner + QUAD)):
            count = rows.stop - rows.start
            if self._keeps(lambda _, inputs, at=rows: rows_of(inputs, at), rows, rows=count):
                break
        self._keeps(fill=0.0)  # as `glslopt run` fills unwritten storage
        for groups in ((1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2)):
            if self.trial.before.under.groups == groups or self._keeps(groups=groups):
                break
        runs = self.trial.before, self.trial.after
        fed = {feed.input.name for run in runs for feed in run.subject.feeds or ()}
        ports = {
            run.subject.name_of(port): port
            for run in runs
            for port in run.subject.module.inputs
            if port.name in run.inputs and port.name not in fed
        }
        # Results are laid out by row only if they were given so.
        kept = (
            set(runs[0].initial) | set(runs[1].initial) if self.trial.before.under.rows > 1 else ()
        )
        self._drop([name for name, port in ports.items() if port.name not in kept])
        for name, port in ports.items():
            self._simplify(name, port)

    def _drop(self, names: list[str]) -> None:
        """An input that is left out is zero."""
        if names and not self._edit(dict.fromkeys(names, lambda _: None)) and len(names) > 1:
            self._drop(names[: len(names) // 2])
            self._drop(names[len(names) // 2 :])

    def _value(self, name: str) -> Any:
        for run in (self.trial.before, self.trial.after):
            for port in run.subject.module.inputs:
                if run.subject.name_of(port) == name and port.name in run.inputs:
                    value = run.inputs[port.name]
                    while isinstance(value, list):  # an edit applies to all the elements
                        value = value[0]
                    return value
        return None

    def _simplify(self, name: str, port: Port) -> None:
        def attempt(edit: _Edit) -> bool:
            return self._edit({name: edit})

        value = self._value(name)
        if isinstance(value, Texture):
            attempt(lambda texture: evolve(texture, sampler=Sampler()))
            attempt(lambda texture: evolve(texture, mipmaps=False))
            if not attempt(lambda texture: _of_one_colour(texture, np.max)):
                attempt(lambda texture: _of_one_colour(texture, np.min))
        if isinstance(value, (Texture, np.ndarray)):
            for axes in _resizable_axes(port):
                while attempt(lambda value, at=axes: _halved(value, at)):  # type: ignore[misc]
                    pass
            value = self._value(name)
            self._clear(
                attempt, 0, np.size(value.texels if isinstance(value, Texture) else value[0])
            )
            if not attempt(lambda value: _rounded(value, 0)):
                attempt(lambda value: _rounded(value, 1))

    def _clear(self, attempt: Callable[[_Edit], bool], start: int, end: int) -> None:
        def cleared(value: Any) -> Any:
            if isinstance(value, Texture):
                return evolve(value, texels=cleared(np.asarray(value.texels)[None])[0])
            flat = value.reshape(len(value), -1).copy()
            flat[:, start:end] = 0
            return flat.reshape(value.shape)

        if self.attempts > 0 and not attempt(cleared) and end - start > 1:
            self._clear(attempt, start, (start + end) // 2)
            self._clear(attempt, (start + end) // 2, end)

    def _edit(self, edits: Mapping[str, _Edit]) -> bool:
        def edited(run: Run, inputs: _Inputs) -> _Inputs:
            changed = dict(inputs)
            for port in run.subject.module.inputs:
                if port.name in inputs and (edit := edits.get(run.subject.name_of(port))):
                    changed[port.name] = _each(edit, inputs[port.name])
            return {name: value for name, value in changed.items() if value is not None}

        return self._keeps(edited)

    def _keeps(
        self,
        edit: Callable[..., _Inputs] = lambda _, inputs: inputs,
        chosen: slice = slice(None),
        /,
        **conditions: Any,
    ) -> bool:
        """Go on with the changed case if it still shows a difference."""
        if self.attempts <= 0:
            return False
        self.attempts -= 1
        old, new = self.trial.before, self.trial.after
        under, undefined = old.under._replace(**conditions), rows_of(old.undefined_inputs, chosen)
        try:
            before = TracedRun(
                old.subject, edit(old, old.inputs), under, old.causes, None, undefined
            )
            after = Run(new.subject, edit(new, new.inputs), under)
        except InputError:
            return False
        trial = self.trial.of(before, after)
        found = trial.mismatch()
        if found is None or found.reason != self.mismatch.reason:
            return False
        if chosen == slice(None) and _is_plain_to_see(self.trial) and not _is_plain_to_see(trial):
            return False
        self.trial, self.mismatch = trial, found
        return True


def _each(edit: _Edit, value: Any) -> Any:
    if not isinstance(value, list):
        return edit(value)
    edited = [_each(edit, element) for element in value]
    return None if edited[0] is None else edited


def _is_plain_to_see(trial: Trial) -> bool:
    return any((gap[trial.open_rows] > PLAIN_GAP).any() for gap in trial.gaps.values())


def _resizable_axes(port: Port) -> Iterator[tuple[int, ...]]:
    """Counted from the end. The sides of a cube shrink together."""
    if isinstance(port.type, Opaque):
        axes = tuple(range(-1 - spatial_axes(port.type), -1))
        yield from [axes] if port.type.dimension == "Cube" else [(axis,) for axis in axes]
    elif None in port.shape:
        yield (port.shape.index(None) - len(port.shape),)


def _halved(value: Any, axes: tuple[int, ...]) -> Any:
    if isinstance(value, Texture):
        levels = [_halved(value.texels, axes)]
        for level in [] if isinstance(value.mipmaps, bool) else value.mipmaps:
            if levels[-1].size > 4:
                is_long = np.shape(level)[axes[0]] > 1
                levels.append(_halved(level, axes) if is_long else level)
        return Texture(levels[0], value.sampler, levels[1:] or False)
    if value.shape[axes[0]] < 2:
        raise InputError("it cannot be smaller")
    for axis in axes:
        value = value.take(range(value.shape[axis] // 2), axis)
    return value


def _of_one_colour(texture: Texture, choose: Callable[..., Any]) -> Texture:
    texels = np.asarray(texture.texels)
    colour = choose(texels.reshape(-1, 4), axis=0)
    return evolve(texture, texels=np.broadcast_to(colour, texels.shape))


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, Texture):
        levels = [] if isinstance(value.mipmaps, bool) else value.mipmaps
        mipmaps = [_rounded(level, digits) for level in levels] or False
        return Texture(_rounded(value.texels, digits), value.sampler, mipmaps)
    return np.round(value, digits) + 0 if value.dtype.kind == "f" else value


def _differing(trial: Trial) -> tuple[dict[str, Any], dict[str, Any]]:
    """The results that differ, for each side under its own names."""
    sides: tuple[dict[str, Any], dict[str, Any]] = {}, {}
    names = [name for name, gap in trial.gaps.items() if gap[trial.open_rows].any()]
    names = [name for name in names if name in STRUCTURE] or names  # the rest follows from these
    tables, runs = (trial.expected, trial.found), (trial.before, trial.after)
    for shown, side, run in zip(sides, tables, runs, strict=True):
        columns = dict(columns_of(trial.after)) | dict(columns_of(trial.before))
        columns |= dict(columns_of(run))
        for name in names:
            if name == "#prints":
                shown[name] = [message for _, message in run.result.prints]
            elif name in (CALLS, *ARGUMENTS):
                shown["#events"] = _first_other_event(run, *runs)
            else:
                gap = trial.gaps[name][trial.open_rows].any(axis=0)
                shown |= _shown(name, columns.get(name), side[name], gap, trial)
    return sides


def _first_other_event(run: Run, *both: Run) -> list[Any]:
    """Empty for the side that makes no more calls."""
    events = zip_longest(*[map(plain_event, each.result.events) for each in both])
    pair = next((pair for pair in events if pair[0] != pair[1]), (None, None))
    return list(filter(None, [pair[both.index(run)]]))


def _shown(name: str, column: Column | None, table: Any, gap: Any, trial: Trial) -> dict[str, Any]:
    """Vectors and matrices are flat, and a run of one row has no axis of rows."""
    shape: tuple[int, ...] = () if name in STRUCTURE else (-1,)
    width = 1
    if column:
        port, name = column.port, column.name
        run = trial.before if port in trial.before.subject.module.ports else trial.after
        value = np.asarray(
            run.result[port.name] if column.element is None else run.result[port.name][:, 0]
        )
        if isinstance(port.type, Opaque):
            width, rank = value.shape[-1], spatial_axes(port.type)
            outer = value.shape[-1 - rank : -1]
            outer = outer if np.prod(outer) * width == table.shape[1] else (-1, *outer)
        else:
            width, rank = port.type.size, 0 if column.element is not None else len(port.dimensions)
            end = value.ndim - (len(port.shape) - len(port.dimensions))
            outer = (-1,) * bool(run.result.vertices and port.role == "output")
            outer += value.shape[end - rank : end]
        shape = (*outer, width) if width > 1 else outer
    try:
        values = table.reshape(len(table), *shape)
    except ValueError:  # an array whose size the two take to be different
        values, width = table, 1
    if table.shape[1] <= _LONGEST_SHOWN:
        return {name: plain(values[0] if len(table) == 1 else values)}
    differs = gap.reshape(values.shape[1:])
    elements = np.argwhere(differs.any(axis=-1) if width > 1 else differs)[:_MOST_ELEMENTS]
    rows = 0 if len(table) == 1 else slice(None)
    return {
        name + "".join([f"[{index}]" for index in at]): plain(values[(rows, *at)])
        for at in elements
    }


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(element) for element in value]
    if isinstance(value, Texture):
        levels = {"mipmaps": plain(value.mipmaps)} if value.mipmaps else {}
        return {"texels": plain(value.texels), **levels, **_plain(value.sampler)}
    if isinstance(value, Sampler):
        settings = ("filter", "mip_filter", "wrap")
        return {
            s: getattr(value, s) for s in settings if getattr(value, s) != getattr(Sampler(), s)
        }
    return plain(value)
