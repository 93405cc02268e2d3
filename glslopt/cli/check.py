"""`glslopt check`"""

from __future__ import annotations

from glslopt.cli.arguments import (
    add_inputs,
    add_source_options,
    add_variants,
    new_parser,
    source_options,
)
from glslopt.cli.batch import Builder
from glslopt.cli.files import STANDARD_STREAM
from glslopt.cli.layout import headers_among, programs_of
from glslopt.cli.overwrites import Sources
from glslopt.cli.search import find_inputs
from glslopt.cli.variants import read_variants, with_variants
from glslopt.cli.warnings import Warnings, add_warning_options
from glslopt.driver.batch.tasks import Wanted
from glslopt.options import Goals


def main(words: list[str]) -> int:
    parser = new_parser("check", "Report errors and warnings, and write nothing.")
    add_inputs(parser)
    add_variants(parser)
    add_source_options(parser)
    add_warning_options(parser)
    parser.add_argument(
        "--link", action="store_true", help="also check that the stages fit together"
    )
    arguments = parser.parse_intermixed_args(words)
    warnings = Warnings(arguments.strict, arguments.quiet)
    variants = read_variants(arguments.variants)
    if variants and STANDARD_STREAM in arguments.inputs:
        parser.error("--variants cannot read standard input")
    inputs = with_variants(find_inputs(arguments.inputs, warnings), variants)
    if not inputs:
        parser.error(f"no shaders in {', '.join(arguments.inputs)}")
    options = source_options(arguments)
    sources = Sources([each.path for each in inputs], options)
    builder = Builder(
        options=options,
        headers=headers_among(inputs, arguments.inputs, sources),
        goals=Goals(level=0, link=arguments.link),
        wanted=Wanted(form=None, mistakes=True, strict=arguments.strict),
        workers=arguments.jobs,
        warnings=warnings,
        cache_dir=arguments.cache_dir,
        cache_size=arguments.cache_size,
    )
    return builder.build(programs_of(inputs, arguments.inputs, arguments.link, builder.headers))[1]
