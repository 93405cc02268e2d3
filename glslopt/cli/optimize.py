"""`glslopt INPUT... [-o OUTPUT]`"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from glslopt.cli.arguments import source_options
from glslopt.cli.batch import Builder
from glslopt.cli.failures import INPUT_ERROR, OK, CommandError, describe_os_error
from glslopt.cli.files import write_whole
from glslopt.cli.layout import Layout, plan_layout, programs_of
from glslopt.cli.optimize_arguments import goals_of, optimize_parser, wanted_of
from glslopt.cli.products import Product, products
from glslopt.cli.terminal import report


def main(words: list[str]) -> int:
    parser = optimize_parser()
    arguments = parser.parse_intermixed_args(words)
    try:
        goals = goals_of(arguments)
        wanted = wanted_of(arguments, goals)
        layout = plan_layout(arguments.inputs, arguments.output, arguments.format != "text")
    except ValueError as error:
        parser.error(str(error))
    builder = Builder(
        options=source_options(arguments),
        goals=goals,
        wanted=wanted,
        workers=arguments.jobs,
        cache_dir=arguments.cache_dir,
        name_map=arguments.name_map,
    )
    programs = programs_of(layout.inputs, arguments.inputs, arguments.link)
    # Building everything first keeps an output from changing an include that a later input needs.
    built, status = builder.build(programs)
    if status != OK and not layout.is_folder:
        return status
    files = products(built, layout, arguments.format)
    _check_apart([*(each.path for each in files), arguments.depfile, arguments.name_map])
    # After a failure the old depfile stays, since it knows why the old outputs are out of date.
    if arguments.depfile and status == OK:
        if not _write(_depfile(files, layout, builder, arguments)):
            return INPUT_ERROR
    written = [_write(each) for each in files]
    return max(status, OK if all(written) else INPUT_ERROR)


def _depfile(
    files: list[Product], layout: Layout, builder: Builder, arguments: argparse.Namespace
) -> Product:
    from glslopt.cli.depfile import depfile

    shared = [builder.options.prelude[0]] if builder.options.prelude else []
    shared += [str(builder.name_map)] if builder.name_map else []
    rules = {
        str(each.path): [*each.dependencies, *shared]
        for each in files
        if each.dependencies is not None
    }
    return Product(arguments.depfile, depfile(rules, {each.path for each in layout.inputs}))


def _check_apart(paths: list[Path | None]) -> None:
    seen = set()
    for path in filter(None, paths):
        if (full := os.path.abspath(path)) in seen:
            raise CommandError(f"two outputs would both be written to {path}")
        seen.add(full)


def _write(product: Product) -> bool:
    try:
        write_whole(product.path, product.data)
    except OSError as error:
        if product.path is None:
            raise
        report(describe_os_error(error, product.path))
        return False
    return True
