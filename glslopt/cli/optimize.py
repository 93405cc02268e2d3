"""`glslopt INPUT... [-o OUTPUT]`"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from glslopt.cli.arguments import source_options
from glslopt.cli.batch import Builder, Built
from glslopt.cli.failures import INPUT_ERROR, OK, describe_os_error
from glslopt.cli.files import Input, Product, write_whole
from glslopt.cli.layout import Layout, headers_among, plan_layout, programs_of
from glslopt.cli.optimize_arguments import goals_of, optimize_parser, wanted_of
from glslopt.cli.overwrites import Sources, is_same_file
from glslopt.cli.products import products
from glslopt.cli.terminal import report
from glslopt.cli.variants import read_variants
from glslopt.cli.warnings import Warnings
from glslopt.writing import drafted


def main(words: list[str]) -> int:
    parser = optimize_parser()
    arguments = parser.parse_intermixed_args(words)
    warnings = Warnings(arguments.strict, arguments.quiet)
    variants = read_variants(arguments.variants)
    try:
        goals = goals_of(arguments)
        wanted = wanted_of(arguments, goals)
        embeds = arguments.format != "text"
        layout = plan_layout(arguments.inputs, arguments.output, embeds, variants, warnings)
    except ValueError as error:
        parser.error(str(error))
    builder = Builder(
        options=source_options(arguments),
        goals=goals,
        wanted=wanted,
        workers=arguments.jobs,
        warnings=warnings,
        cache_dir=arguments.cache_dir,
        cache_size=arguments.cache_size,
        name_map=arguments.name_map,
    )
    sources = Sources([each.path for each in layout.inputs], builder.options)
    builder = evolve(builder, headers=headers_among(layout.inputs, arguments.inputs, sources))
    settings = [str(arguments.variants)] * bool(variants)
    sources.add(settings)
    extras = [Product(arguments.depfile, b""), Product(arguments.name_map, b"")]
    # What is known already is checked now, since building writes the name map.
    only = None if layout.is_folder else layout.output
    sources.check([Product(only, b"", rewrites=layout.inputs[0].path), *extras])
    # Building everything first keeps an output from changing an include that a later input needs.
    built, status = _build(builder, layout, sources, arguments)
    if status != OK and not layout.is_folder:
        return status
    files = products(built, layout, arguments.format, arguments.emit)
    sources.check([*files, *extras])
    # After a failure the old depfile stays, since it knows why the old outputs are out of date.
    if not arguments.depfile or status != OK:
        return max(status, _write_all(files))
    try:
        # Drafted first, or a build would take outputs that have no depfile for finished.
        with drafted(arguments.depfile, _depfile(files, layout, builder, settings)) as publish:
            if (status := _write_all(files)) == OK:
                publish()
    except OSError as error:
        report(describe_os_error(error, arguments.depfile))
        return INPUT_ERROR
    return status


def _build(
    builder: Builder, layout: Layout, sources: Sources, arguments: argparse.Namespace
) -> tuple[list[Built], int]:
    """Leaves out the headers of a batch that is optimized in place, which would lose macros."""
    writes_glsl = (arguments.emit, arguments.format) == ("glsl", "text")

    def is_header(each: Input, has_main: bool = True) -> bool:
        if not (layout.is_batch and layout.output and writes_glsl):
            return False
        if has_main and not sources.is_included(each.path):
            return False
        if is_in_place := is_same_file(each.path, Path(layout.output, each.relative)):
            builder.warnings.warn(each.path, "this is a header, so it is not optimized in place")
        return is_in_place

    inputs = [each for each in layout.inputs if not is_header(each)]
    built, status = builder.build(
        programs_of(inputs, arguments.inputs, builder.goals.link, builder.headers)
    )
    sources.add(path for each in built for path in each.outcome.includes)
    built = [
        each.keeping(lambda given, output: not is_header(given, output.has_main)) for each in built
    ]
    return built, max(status, builder.warnings.status)


def _depfile(
    files: Sequence[Product], layout: Layout, builder: Builder, settings: list[str]
) -> bytes:
    from glslopt.cli.depfile import depfile

    shared = [*builder.options.host_files, *settings]
    shared += [str(builder.name_map)] if builder.name_map else []
    rules = {
        str(each.path): [*each.dependencies, *shared]
        for each in files
        if each.dependencies is not None
    }
    return depfile(rules, {each.path for each in layout.inputs})


def _write_all(files: Sequence[Product]) -> int:
    status = OK
    for path, data, *_ in files:
        try:
            write_whole(path, data)
        except OSError as error:
            if path is None:
                raise
            report(describe_os_error(error, path))
            status = INPUT_ERROR
    return status
