"""Under `make sanitize` a leak changes the exit status. Whole stacks tell ours from Open MPI's."""

import os
from pathlib import Path

import pytest

from support.runner import PROGRAM, ROOT, launch

pytestmark = pytest.mark.skipif(
    b"__asan_init" not in Path(PROGRAM).read_bytes(), reason="only `make sanitize` can see a leak"
)
SHORT = "study.n=40", "study.replications=2"
TABLE1 = "jobs/table1.cfg", *SHORT, "study.delta=0.1"
# Each has a job and its overrides.
RUNS = {
    "measures": (*TABLE1, "study.measure=count, spectrum, paper_bound"),
    "uneven steps": (
        *TABLE1,
        "study.tick=0.05",
        "study.gaps=exponential",
        "study.measure=count, spectrum",
    ),
    "learning on a table": ("jobs/sensors.cfg", *SHORT, "policy.static.learn=all, mean"),
    "pruning": ("jobs/sensors.cfg", *SHORT, "policy.varying.forget=wasserstein"),
    "continuous search": ("jobs/continuous.cfg", *SHORT, "study.delta=0.1"),
    "forgetting": ("jobs/forgetting.cfg", *SHORT, "space.points=36"),
    "groups": ("jobs/drift.cfg", *SHORT),
    "a graph": ("jobs/graph.cfg", *SHORT),
    "a mesh": ("jobs/mesh.cfg", *SHORT, "space.points=50"),
    "a plug-in": ("examples/forgetting.cfg", *SHORT),
}


def check(folder, *arguments, status=0, ranks=None):
    theirs = ["ompi_mpi_init", "ompi_mpi_finalize", "libevent", "libpmix", "libopen-pal"]
    (folder / "theirs").write_text("".join(f"leak:{name}\n" for name in theirs))
    environment = {
        "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":detect_leaks=1:fast_unwind_on_malloc=0",
        "LSAN_OPTIONS": f"suppressions={folder / 'theirs'}",
    }
    done = launch(folder, *arguments, ranks=ranks, environment=environment)
    assert "LeakSanitizer" not in done.stderr
    assert done.returncode == status, done.stderr


def arguments_of(job, *overrides):
    return [ROOT / job, *(f"--set={override}" for override in overrides)]


@pytest.mark.parametrize("name", RUNS)
def test_a_run_frees_what_it_allocates(tmp_path, name):
    check(tmp_path, *arguments_of(*RUNS[name]), ranks=2 if "table1" in RUNS[name][0] else None)


def test_a_refusal_frees_what_it_allocates(tmp_path):
    check(tmp_path, *arguments_of(*TABLE1, "study.n=forty"), status=2, ranks=2)


def test_merging_and_extending_free_what_they_allocate(tmp_path):
    job = arguments_of("jobs/sensors.cfg", *SHORT)
    for shard in 0, 1:
        assert launch(tmp_path, *job, f"--shard={shard}/2", "-o", f"{shard}.h5").returncode == 0
    check(tmp_path, "--merge", "all.h5", "0.h5", "1.h5")
    check(tmp_path, *job, "--set=study.replications=3", "-o", "all.h5")
