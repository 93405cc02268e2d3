"""`glslopt check`"""

from __future__ import annotations

from functools import partial

from glslopt.api import build
from glslopt.builds import Goals
from glslopt.cli.arguments import add_inputs, add_source_options, new_parser, source_options
from glslopt.cli.batch import Output, Target, Task, run_batch
from glslopt.cli.files import find_inputs, read_source
from glslopt.frontend.parser import ParseOptions


def main(words: list[str]) -> int:
    parser = new_parser("check", "Report errors and warnings, and write nothing.")
    add_inputs(parser)
    add_source_options(parser)
    arguments = parser.parse_intermixed_args(words)
    inputs = find_inputs(arguments.inputs)
    if not inputs:
        parser.error(f"no shaders in {', '.join(arguments.inputs)}")
    job = partial(_check, source_options(arguments))
    return run_batch(job, [[Target(found.path, None)] for found in inputs], arguments.jobs)


def _check(options: ParseOptions, task: Task, log: list[str]) -> list[Output]:
    [results] = build([read_source(task[0].path, options)], Goals(level=0))
    log += map(str, dict.fromkeys(each for result in results for each in result.diagnostics))
    return []
