"""Which inputs form a program, and where each one's output goes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from glslopt.cli.files import STANDARD_STREAM, Input, Variant
from glslopt.cli.overwrites import Sources
from glslopt.cli.search import find_inputs
from glslopt.cli.variants import with_variants
from glslopt.cli.warnings import Warnings
from glslopt.frontend.detection import stage_of_name


@frozen
class Layout:
    inputs: list[Input]
    output: Path | None  # None for standard output
    is_folder: bool  # otherwise all that is written goes into one file
    is_batch: bool  # a folder or several inputs were given


def plan_layout(
    given: Sequence[str],
    output: str | None,
    embeds: bool,
    variants: Sequence[Variant],
    warnings: Warnings,
) -> Layout:
    """Only embedded shaders can share a file. Raises ValueError for wrong usage."""
    target = None if output in (None, STANDARD_STREAM) else Path(str(output))
    inputs = with_variants(find_inputs(given, warnings, skip=target), variants)
    if not inputs:
        raise ValueError(f"no shaders in {', '.join(given)}")
    is_batch = len(given) > 1 or os.path.isdir(given[0]) or bool(variants)
    if variants and STANDARD_STREAM in given:
        raise ValueError("--variants cannot read standard input, which has no name")
    if target is None:
        if is_batch and not embeds:
            what = "--variants needs" if variants else "a folder or several inputs need"
            raise ValueError(f"{what} -o FOLDER")
        is_folder = False
    else:
        is_folder = os.path.isdir(target) or str(output).endswith(("/", os.sep))
        is_folder |= is_batch and not (embeds and target.suffix)
    if is_folder and STANDARD_STREAM in given:
        raise ValueError("standard input has no name to give its output in a folder")
    if is_folder and os.path.isfile(str(target)):
        raise ValueError(f"{output} is a file, but a folder is needed")
    owners: dict[Path, Input] = {}
    for each in inputs:
        if (other := owners.setdefault(each.relative, each)) != each:
            place = Path(target or "", each.relative) if is_folder else "one constant"
            raise ValueError(f"{other.path} and {each.path} would both be written to {place}")
    return Layout(list(owners.values()), target, is_folder, is_batch)


def programs_of(
    inputs: Sequence[Input], given: Sequence[str], link: bool, headers: frozenset[str]
) -> list[list[Input]]:
    """Linked, files that were named are one program, and in a folder those that share a stem."""
    if not link:
        return [[each] for each in inputs]
    programs: dict[object, list[Input]] = {}
    for each in inputs:
        program = each.path in given or _stem(Path(each.path))
        key = each if each.path in headers else (program, each.variant)
        programs.setdefault(key, []).append(each)
    return list(programs.values())


def headers_among(
    inputs: Sequence[Input], given: Sequence[str], sources: Sources
) -> frozenset[str]:
    """The files with no stage that were found in a folder, and that another input includes."""
    found = [path for path, *_ in inputs if path not in given and not stage_of_name(path)]
    return frozenset(filter(sources.is_included, found))


def _stem(path: Path) -> Path:
    has_two_suffixes = path.suffix == ".glsl" and stage_of_name(path.name)
    return (path.with_suffix("") if has_two_suffixes else path).with_suffix("")
