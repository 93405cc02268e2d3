"""`glslopt check`"""

from __future__ import annotations

from functools import partial

from glslopt.cli.arguments import add_inputs, add_source_options, new_parser, source_options
from glslopt.cli.batch import run_batch
from glslopt.cli.files import find_inputs, load
from glslopt.frontend.parser import ParseOptions
from glslopt.pipeline import Pipeline, checking_passes


def main(words: list[str]) -> int:
    parser = new_parser("check", "Report errors and warnings, and write nothing.")
    add_inputs(parser)
    add_source_options(parser)
    arguments = parser.parse_intermixed_args(words)
    inputs = find_inputs(arguments.inputs)
    if not inputs:
        parser.error(f"no shaders in {', '.join(arguments.inputs)}")
    job = partial(_check, source_options(arguments))
    return run_batch(job, [(found.path, None) for found in inputs], arguments.jobs)


def _check(options: ParseOptions, path: str, log: list[str]) -> None:
    log += map(str, Pipeline(checking_passes()).run(load(path, options)).diagnostics)
