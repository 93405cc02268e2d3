import gc
import pickle
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

import glslopt
from glslopt import Job, optimize_many
from glslopt.driver.batch import tasks
from tests.commands import fragment, write
from tests.tools import recipe, require

SHADER = fragment("gain * float(N), M, 0, 1", "uniform float gain;")
JOBS = [Job(SHADER, defines={"N": n}) for n in range(5)]


pytestmark = pytest.mark.usefixtures("folder")


def test_each_outcome_is_what_optimize_gives():
    ticks = []
    batch = optimize_many(JOBS, defines={"M": 7, "N": 99}, progress=lambda: ticks.append(1))
    alone = [glslopt.optimize(SHADER, defines={"M": 7, "N": n}).code for n in range(5)]
    assert [each.code for each in batch] == alone and len(set(alone)) == len(ticks) == 5
    assert batch.name_map is None


def test_a_bad_job_stops_no_other():
    bad, good = optimize_many([Job(fragment("missing"), name="bad.frag"), fragment("1")])
    assert bad.error.startswith("bad.frag:4:") and not good.error and "vec4(1" in good.code
    with pytest.raises(glslopt.GlslError, match="'missing' is not declared"):
        bad.code  # noqa: B018


def test_our_own_fault_is_told_from_bad_input(monkeypatch):
    monkeypatch.setattr(glslopt.passes.NodeRemover, "run", lambda self, program: 1 / 0)
    [outcome] = optimize_many([fragment("1")], cache_dir="cache")
    assert outcome.is_fault and "ZeroDivisionError" in outcome.error


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: optimize_many(SHADER), TypeError),
        (lambda: optimize_many(JOBS, minfy=True), TypeError),
        (lambda: optimize_many(JOBS, level=7), ValueError),
        (lambda: Job(SHADER, rename_interface=True), TypeError),
    ],
)
def test_wrong_usage_is_raised_at_once(call, error):
    with pytest.raises(error):
        call()


def test_a_job_can_be_a_program_and_share_a_name_map():
    vertex = (
        "#version 330\nin vec4 at; out float fade; void main() { gl_Position = at; fade = at.z; }"
    )
    sources = {"vert": vertex, "frag": fragment("fade", "in float fade;")}
    given = glslopt.NameMap({"fade": "Q9"})
    batch = optimize_many(
        [Job(sources), fragment("1")], name_map=given, reflection=True, source_map=True
    )
    stages = batch.outcomes[0].stages
    assert "Q9" in stages["vert"].code and "Q9" in stages["frag"].code
    assert stages["frag"].reflection and stages["frag"].source_map["version"] == 3
    assert batch.name_map.names.keys() == {"fade", "at", "color"}


def test_a_cached_outcome_equals_the_first(monkeypatch):
    write({"lib/a.glsl": "#extension GL_NOT_known : enable\n"})
    jobs = [fragment("1", "#include <a.glsl>")]
    options = {
        "cache_dir": "cache",
        "include_dirs": ["lib"],
        "reflection": True,
        "source_map": True,
    }
    first = optimize_many(jobs, **options)
    monkeypatch.setattr(tasks, "build", None)
    assert optimize_many(jobs, **options) == first and first.outcomes[0].includes == ["lib/a.glsl"]


@pytest.mark.parametrize("options", [{}, {"rename_interface": True, "source_map": True}])
def test_no_tree_outlives_its_job(monkeypatch, options):
    results, alive, build = [], [], tasks.build

    def watched(*arguments):
        built = build(*arguments)
        results.append(weakref.ref(built[0][0]))
        return built

    def count():
        gc.collect()
        alive.append(sum(each() is not None for each in results))

    monkeypatch.setattr(tasks, "build", watched)
    batch = optimize_many(JOBS[:2], defines={"M": 1}, progress=count, **options)
    assert results and alive == [0, 0] and b"tree.nodes" not in pickle.dumps(batch)


@pytest.mark.parametrize(
    "start", [ThreadPoolExecutor, lambda count: ProcessPoolExecutor(count, get_context("spawn"))]
)
def test_any_executor_gives_the_same(start):
    jobs = [*JOBS, fragment("missing")]
    options = {"defines": {"M": 1}, "rename_interface": True}
    with start(2) as executor:
        assert optimize_many(jobs, executor=executor, **options) == optimize_many(jobs, **options)


def test_jobs_travel_in_groups_and_come_back_in_order():
    with ThreadPoolExecutor(2) as executor:
        batch = optimize_many([fragment(n) for n in range(131)], executor=executor, level=0)
    assert (
        all(f"vec4({n})" in each.code for n, each in enumerate(batch))
        and len(batch.outcomes) == 131
    )


@pytest.mark.outside
def test_the_recipe_on_a_dask_cluster():
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        require(False, "Dask")
    write({"lit.frag": fragment("gain * float(LIGHTS) + float(FOG)", "uniform float gain;")})
    quiet = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, local_directory="dask", **quiet)
    with cluster, Client(cluster) as client:
        scope = {"executor": client.get_executor()}
        exec(recipe("builds.md", "Batches from Python", "python"), scope)
        assert any(
            client.run(lambda: "glslopt.driver.building" in __import__("sys").modules).values()
        )
    assert scope["batch"] == optimize_many(scope["jobs"], minify=True)
    assert len({each.code for each in scope["batch"]}) == len(scope["jobs"])
