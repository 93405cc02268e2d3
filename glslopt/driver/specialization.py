"""Fixing the values of uniforms and specialization constants, so that passes can use them."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from attrs import evolve

from glslopt.driver.builds import Build
from glslopt.options import Goals
from glslopt.passes import Inliner, NodeRemover, StatementFlattener, UnusedVariableLocator
from glslopt.passes.interface_generator import InterfaceGenerator
from glslopt.passes.link.pragma_parameters import parameter_defaults
from glslopt.passes.link.specialization_constants import constant_choices
from glslopt.passes.link.specializer import CannotFix, Specializer
from glslopt.passes.link.uniform_paths import is_uniform, uniform_choices
from glslopt.tree.nodes import Program
from glslopt.tree.source import GlslError, Span

_MOST_LISTED = 60


def with_parameter_defaults(builds: Sequence[Build], goals: Goals) -> Goals:
    """With the defaults among its `uniforms`, if it asks for them. The user's values win."""
    if not goals.default_parameters:
        return goals
    defaults = parameter_defaults([build.program for build in builds], goals.keep)
    unset = {name: value for name, value in defaults.items() if name not in goals.uniforms}
    return evolve(goals, uniforms={**unset, **goals.uniforms})


def specialize(builds: Sequence[Build], goals: Goals, untyped: Sequence[Program]) -> None:
    """Fix `goals.uniforms` in each stage that has them. Raises GlslError.

    `untyped` holds the stages as they were before `with_constants` took its share.
    """
    if not goals.uniforms:
        return
    constants = {name: text for each in untyped for name, text in constant_choices(each).items()}
    for name in goals.uniforms:
        if name not in constants and not any(is_uniform(build.program, name) for build in builds):
            raise _unknown(name, [build.program for build in builds], constants)
    step = Specializer(goals.uniforms, goals.keep, goals.keep_interface)
    for build in builds:
        try:
            program = step.run(build.program)
        except CannotFix:  # such as a struct with a sampler, passed whole to a function
            inliner = Inliner(is_eager=True)
            build.run([StatementFlattener(), inliner, UnusedVariableLocator(), NodeRemover()])
            program = step.run(build.program)
        if program is not build.program:
            build.record(step, InterfaceGenerator(goals.keep, goals.keep_interface).run(program))


def _unknown(name: str, programs: Sequence[Program], constants: dict[str, str]) -> GlslError:
    choices = {key: text for each in programs for key, text in uniform_choices(each).items()}
    choices |= constants
    close = difflib.get_close_matches(name, choices, n=1)
    listed = list(dict.fromkeys(choices.values()))
    if len(listed) > _MOST_LISTED:
        listed[_MOST_LISTED:] = [f"and {len(listed) - _MOST_LISTED} more"]
    message = f"no uniform or specialization constant is named '{name}'"
    message += f" (is it '{close[0]}'?)" if close else ""
    message += f"; choose from {', '.join(listed)}" if listed else "; there is none to choose"
    return GlslError.at(Span(programs[0].source, 0, 0), message)
