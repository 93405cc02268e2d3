"""LaneGatherer: stores to the lanes of one vector, as one store of a constructor."""

from __future__ import annotations

from glslopt.analysis.lanes import size
from glslopt.language.precision import at_least
from glslopt.passes.minify.base import ShorteningPass
from glslopt.passes.support.syntax import Holder, plain_store, root_symbol, with_statements
from glslopt.tree import building
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Assign, Statement, Swizzle

_Store = tuple[Swizzle, Assign]


class LaneGatherer(ShorteningPass):
    """Join neighbouring stores to one vector, where that is shorter.

    v.x = dot(a, n); v.z = dot(c, n); v.y = dot(b, n);   ->   v = vec3(dot(a, n), dot(b, n), ...);
    """

    is_local = True
    sees_expressions = False

    def leave_block(self, node: Holder) -> Holder:
        statements, result = node.statements, list[Statement]()
        position = 0
        while position < len(statements):
            run = self.run_in(statements[position : position + 4])
            old = statements[position : position + len(run)]
            new = self.gathered(run) if len(run) > 1 else None
            if new and self.size_model.length(new) < self.size_model.length(*old) + _allowance(run):
                result.append(new.replace(span=old[0].span))
                position += len(run)
            else:
                result.append(statements[position])
                position += 1
        return with_statements(node, result)

    leave_arm = leave_block

    def run_in(self, statements: tuple[Statement, ...]) -> list[_Store]:
        """The first of them, while they store to other lanes and read none that was stored."""
        run: list[_Store] = []
        for statement in statements:
            store = plain_store(statement) if self.can_change(statement) else None
            target = store.target if store else None
            if store is None or not isinstance(target, Swizzle) or size(target.base) < 2:
                break
            effects = self.effects_before_store(store)
            if not effects.droppable or not self.effects.of(target).pure:
                break
            if run and (root_symbol(target) in effects.reads or not _can_follow(run, target)):
                break
            run.append((target, store))
        return run

    def gathered(self, run: list[_Store]) -> Statement | None:
        ordered = sorted(run, key=lambda pair: pair[0].lanes)
        lanes = [lane for target, _ in ordered for lane in target.lanes]
        target, values = building.swizzle(run[0][0].base, lanes), [s.value for _, s in ordered]
        value = building.construct(target.type, values)
        # In a constructor, a part with no precision of its own takes that of the others.
        precision = self.precisions.of(value)
        if precision and not at_least(precision, self.precisions.of(target)):
            if not all(map(self.precisions.of, values)):
                return None
        return building.assign(target, value)


def _allowance(run: list[_Store]) -> int:
    """A vector that is stored whole may need no variable, which is worth a few characters."""
    return 4 if sum([size(target) for target, _ in run]) == size(run[0][0].base) else 0


def _can_follow(run: list[_Store], target: Swizzle) -> bool:
    return all(
        same_shape(earlier.base, target.base) and set(earlier.lanes).isdisjoint(target.lanes)
        for earlier, _ in run
    )
