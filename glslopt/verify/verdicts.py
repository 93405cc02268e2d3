"""The three answers to whether two shaders compute the same."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import frozen

from glslopt.tree.conditions import ALWAYS, Condition


@frozen
class Agreement:
    """No case showed a difference. Branches are the original's, summed over the settings."""

    cases: int
    left_out: int  # further cases, in which the original does something undefined
    branches_reached: int
    branches: int
    settings: int = 1  # of the macros in open conditionals
    gaps: tuple[str, ...] = ()  # arms of open conditionals that did not run, and why
    values: int = 0  # the scalars written in the cases, and compared
    undefined_values: int = 0  # further ones, which the original leaves undefined
    untested: tuple[str, ...] = ()  # results that were undefined in every case, and why

    def __str__(self) -> str:
        text = f"no difference in {self.cases:,} cases"
        if self.settings > 1:
            text += f" under {self.settings} settings of open macros"
        if self.branches:
            text += f", which reached {self.branches_reached} of {self.branches} branches"
        text += f"; {self.values:,} values were compared" if self.values else "; it writes nothing"
        skipped = (self.undefined_values, "values"), (self.left_out, "cases")
        if counts := [f"{count:,} {unit}" for count, unit in skipped if count]:
            text += f", and {' and '.join(counts)} left out as undefined"
        return "\n".join([text, *[f"  not tested: {gap}" for gap in self.gaps + self.untested]])


@frozen
class Difference:
    """`inputs` is a case for `glslopt run --inputs`, and the results are those that differ."""

    reason: str
    inputs: Mapping[str, Any] | None = None  # None when it shows without running
    before: Mapping[str, Any] | None = None
    after: Mapping[str, Any] | None = None
    macros: tuple[str, ...] = ()  # the -D and -U options that settle open conditionals
    culprit: str | None = None  # the first pass whose result differs
    conditions: tuple[str, ...] = ()  # what the case needs besides its inputs

    def __str__(self) -> str:
        lines = [self.reason]
        if self.culprit:
            lines.append(f"  first at fault: {self.culprit}")
        if self.macros:
            lines.append(f"  macros: {' '.join(self.macros)}")
        if self.inputs is not None:
            lines.append(f"  inputs: {json.dumps([self.inputs])}")
        lines += [f"  with: {condition}" for condition in self.conditions]
        if self.before or self.after:
            lines.append(f"  before: {json.dumps(self.before)}")
            lines.append(f"  after:  {json.dumps(self.after)}")
        return "\n".join(lines)


@frozen
class Unverified:
    """Nothing is known either way."""

    reason: str

    def __str__(self) -> str:
        return f"could not verify: {self.reason}"


Verdict = Agreement | Difference | Unverified


def combined(verdicts: Sequence[tuple[str, Verdict]], missed: Sequence[Condition]) -> Verdict:
    """One verdict from those under each setting, none of which is a Difference."""
    agreements = [verdict for _, verdict in verdicts if isinstance(verdict, Agreement)]
    if not agreements:
        return verdicts[0][1] if verdicts else Unverified("no setting of its macros is valid")
    gaps = [f"the code under '#if {arm.given(ALWAYS)}'" for arm in missed]
    gaps += [f"{flags}: {each.reason}" for flags, each in verdicts if isinstance(each, Unverified)]
    return Agreement(
        sum([each.cases for each in agreements]),
        sum([each.left_out for each in agreements]),
        sum([each.branches_reached for each in agreements]),
        sum([each.branches for each in agreements]),
        sum([each.settings for each in agreements]),
        tuple(dict.fromkeys(gaps + [gap for each in agreements for gap in each.gaps])),
        sum([each.values for each in agreements]),
        sum([each.undefined_values for each in agreements]),
        tuple(dict.fromkeys([result for each in agreements for result in each.untested])),
    )
