"""The shader stages, each with the facts that the rest of the code asks about."""

from __future__ import annotations

from enum import StrEnum


class Stage(StrEnum):
    """In pipeline order. The value is the usual file extension."""

    VERTEX = "vert", "vertex"
    TESS_CONTROL = "tesc", "tessellation control"
    TESS_EVALUATION = "tese", "tessellation evaluation"
    GEOMETRY = "geom", "geometry"
    TASK = "task", "task"
    MESH = "mesh", "mesh"
    FRAGMENT = "frag", "fragment"
    COMPUTE = "comp", "compute"
    RAY_GENERATION = "rgen", "ray generation"
    INTERSECTION = "rint", "ray intersection"
    ANY_HIT = "rahit", "ray any-hit"
    CLOSEST_HIT = "rchit", "ray closest-hit"
    MISS = "rmiss", "ray miss"
    CALLABLE = "rcall", "callable"

    long_name: str

    def __new__(cls, suffix: str, long_name: str = "") -> Stage:
        stage = str.__new__(cls, suffix)
        stage._value_ = suffix
        stage.long_name = long_name
        return stage

    def __init__(self, suffix: str, long_name: str = "") -> None:
        self.is_ray_tracing = suffix in ("rgen", "rint", "rahit", "rchit", "rmiss", "rcall")
        self.has_work_groups = suffix in ("comp", "task", "mesh")
        # Without an extension. `Dialect.has_derivatives` knows of those.
        self.has_derivatives = suffix == "frag"
        # Whether `in` and `out` variables connect it with other stages of a draw.
        self.has_varyings = suffix != "comp" and not self.is_ray_tracing
        # Whether one invocation may write, or read, the outputs of another.
        self.shares_outputs = suffix in ("tesc", "task", "mesh")
        # Whether its varyings are arrays, with an element for each vertex or primitive.
        self.has_arrayed_inputs = suffix in ("tesc", "tese", "geom")
        self.has_arrayed_outputs = suffix in ("tesc", "mesh")

    def __repr__(self) -> str:
        return repr(self.value)  # callers may treat a stage as the plain string


STAGES = tuple(Stage)
