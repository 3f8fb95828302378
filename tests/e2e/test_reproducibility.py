"""What must not change a result, bit for bit."""

import pytest
from numpy.testing import assert_array_equal

from support.compare import assert_same_results
from support.runner import ROOT, cells, job_text, launch, study

TIMES = {
    "time_short": {"kernel": "rbf", "lengthscale": 0.2},
    "time_sinc": {"kernel": "sinc", "bandwidth": 1},
    "time_periodic": {"kernel": "periodic", "period": 2.3, "lengthscale": 1},
}
KEYS = {"n": 100, "delta": 0.1, "replications": 9, "seed": 2**63 + 5}
EVERY_MEASURE = "count, spectrum, paper_bound"
JOB = job_text(
    study={**KEYS, "engine": "dense, recursive", "measure": EVERY_MEASURE, "trace": "yes"},
    space={"points": 33},
    **TIMES,
)


@pytest.mark.parametrize("ranks", [1, 2, 7])
def test_the_number_of_ranks(tmp_path, ranks):
    assert_same_results(study(tmp_path, JOB), study(tmp_path, JOB, ranks=ranks))


def test_other_cells_replications_measures_and_tracing(tmp_path):
    keys = {**KEYS, "trace": "full", "measure": EVERY_MEASURE}
    crowded = cells(study(tmp_path, job_text(study=keys, **TIMES)))[1]
    keys = {**KEYS, "replications": 2, "record": 10}
    (alone,) = cells(study(tmp_path, job_text(study=keys, time=TIMES["time_sinc"])))
    recorded = alone["step"][:] - 1
    for name in ("cumulative_regret", "information", "upper_bound", "lower_bound"):
        assert_array_equal(alone[name], crowded[name][:2, recorded])
    assert_array_equal(alone["regret_floor"], crowded["regret_floor"][recorded])


@pytest.mark.parametrize("time", TIMES.values(), ids=TIMES)
def test_the_objective_ignores_policy_engine_and_noise(tmp_path, time):
    keys = {**KEYS, "engine": "dense, recursive", "noise_variance": "1, 1e-4", "trace": "full"}
    policy = {"acquisition": "ucb, random"}
    job = job_text(study=keys, space={"points": 9}, time=time, policy=policy)
    first, *others = cells(study(tmp_path, job))
    assert len(others) == 7
    assert len(set(first["objective_fingerprint"])) == KEYS["replications"]
    for other in others:
        assert_array_equal(first["objective"], other["objective"])
        assert_array_equal(first["objective_fingerprint"], other["objective_fingerprint"])


def test_the_high_bits_of_the_seed_count(tmp_path):
    (low,), (high,) = (
        cells(study(tmp_path, job_text(study={**KEYS, "seed": seed}, time=TIMES["time_short"])))
        for seed in (1, 2**32 + 1)
    )
    assert not set(low["objective_fingerprint"]) & set(high["objective_fingerprint"])


def test_a_run_without_mpirun_shares_no_scratch_folder_with_others(tmp_path):
    (tmp_path / "no_folder").touch()
    job = ROOT / "jobs/table1.cfg"
    environment = {"TMPDIR": str(tmp_path / "no_folder")}
    done = launch(tmp_path, job, "--set=study.n=5", environment=environment)
    assert done.returncode == 0, done.stderr
