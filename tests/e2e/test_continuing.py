"""Continuing, extending, sharding and merging give the unbroken study, or a refusal."""

import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support.checksums import sum_again
from support.compare import assert_same_results
from support.kills import survive_kills
from support.models import random_job
from support.runner import cells, job_text, launch, study

RBF = {"kernel": "rbf", "lengthscale": 1}
COSINES = {"kernel": "cosines", "frequencies": "0.1, 0.3"}
KEYS = {"n": 60, "delta": "0.1, 0.2", "replications": 7, "measure": "count, spectrum"}
JOB = job_text(study=KEYS, space={"points": 9}, time_a=RBF, time_b=COSINES)


@pytest.fixture
def whole(tmp_path):
    return study(tmp_path, JOB)


def run(folder, *arguments, status=0, ranks=None):
    done = launch(folder, *arguments, ranks=ranks)
    assert done.returncode == status, done.stderr
    return done


def seconds_in(path):
    with h5py.File(path) as results:
        return {
            (cell.attrs["time"], cell.attrs["delta"]): cell["seconds"][:] for cell in cells(results)
        }


@pytest.mark.long
def test_killed_runs(tmp_path):
    assert survive_kills(tmp_path, kills=4, seed=1) > 0


def test_three_legs_on_different_ranks_compute_only_what_is_new(tmp_path, whole):
    small = job_text(
        study={**KEYS, "delta": 0.2, "replications": 3}, space={"points": 9}, time_b=COSINES
    )
    (tmp_path / "small.cfg").write_text(small)
    run(tmp_path, "small.cfg", "-o", "job.h5", ranks=2)
    first = seconds_in(tmp_path / "job.h5")
    run(tmp_path, "job.cfg", "--set=study.replications=5")
    second = seconds_in(tmp_path / "job.h5")
    assert "continuing job.h5" in run(tmp_path, "job.cfg", ranks=3).stderr
    for before in (first, second):
        for name, seconds in before.items():
            assert_array_equal(seconds_in(tmp_path / "job.h5")[name][: len(seconds)], seconds)
    assert_same_results(whole, h5py.File(tmp_path / "job.h5"))


def test_comments_spelling_and_order_may_change(tmp_path, whole):
    table = run(tmp_path, "job.cfg").stdout
    before, seconds = (tmp_path / "job.h5").read_bytes(), seconds_in(tmp_path / "job.h5")
    (tmp_path / "job.cfg").write_text(
        "# again\n[policy]\nbeta = THEORY\n" + JOB.replace("60", "6e1")
    )
    assert run(tmp_path, "job.cfg").stdout == table
    assert (tmp_path / "job.h5").read_bytes() == before
    run(tmp_path, "job.cfg", "--set=study.delta=0.2, 0.1")
    for name, after in seconds_in(tmp_path / "job.h5").items():
        assert_array_equal(after, seconds[name])


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--set=study.n=61", "study.n is 60 in job.h5, but 61 in this job"),
        ("--set=study.seed=2", "study.seed is 1 in job.h5, but 2 in this job"),
        ("--set=study.replications=6", "study.replications is 7 in job.h5, but 6 in this job"),
        ("--set=study.delta=0.2", "study.delta is 0.1 in job.h5, but 0.2 in this job"),
        ("--set=study.measure=count", "study.measure is count, spectrum in job.h5, but count in"),
        (
            "--set=time.b.frequencies=0.1, 0.4",
            "time.b.frequencies is 0.1, 0.3 in job.h5, but 0.1, 0.4",
        ),
        ("--set=time.a.lengthscale=1.0000000000000002", "is 1 in job.h5, but 1.0000000000000002"),
        ("--set=time.a.run=no", "job.h5 has [time a], which this job does not run"),
        ("--shard=1/2", "job.h5 holds shard 0/1, but this run is shard 1/2"),
    ],
)
def test_a_change_is_refused_and_the_file_left_alone(tmp_path, whole, option, message):
    shutil.copy(whole.filename, tmp_path / "job.h5")
    assert message in run(tmp_path, "job.cfg", "-o", "job.h5", option, status=2).stderr
    assert (tmp_path / "job.h5").read_bytes() == (tmp_path / "result0.h5").read_bytes()
    assert not list(tmp_path.glob("*draft"))


@pytest.mark.parametrize("dropped", ["first", "second"])
def test_a_missing_policy_is_named(tmp_path, dropped):
    policies = {"policy_first": {"beta": 1}, "policy_second": {"acquisition": "random"}}
    small = {"study": {"n": 5, "replications": 2}, "time": RBF}
    study(tmp_path, job_text(**small, **policies)).close()
    del policies[f"policy_{dropped}"]
    (tmp_path / "job.cfg").write_text(job_text(**small, **policies))
    done = run(tmp_path, "job.cfg", "-o", "result0.h5", status=2)
    assert f"result0.h5 has [policy {dropped}], which this job does not run" in done.stderr


def test_every_pair_is_kept_though_the_objectives_round_differently(tmp_path):
    policies = {"policy_first": {"beta": 1}, "policy_second": {"acquisition": "random"}}
    with study(
        tmp_path, job_text(study={"n": 9, "replications": 6}, time=RBF, **policies)
    ) as first:
        regrets = [cell["cumulative_regret"][:, -1] for cell in cells(first)]
    with h5py.File(tmp_path / "result0.h5", "r+") as results:
        results["cells/0001/objective_fingerprint"][:4] = 7
        sum_again(results["cells/0001"])
    assert run(tmp_path, "--merge", "all.h5", "result0.h5").stderr == ""
    summary = h5py.File(tmp_path / "all.h5")["summary"]
    assert summary["pairs"][1] == 6
    assert_allclose(summary["regret_difference"][1], np.mean(regrets[1] - regrets[0]) / 9)


def test_only_failures_for_lack_of_memory_are_tried_again(tmp_path, whole):
    shutil.copy(whole.filename, tmp_path / "job.h5")
    with h5py.File(tmp_path / "job.h5", "r+") as results:
        cell = results["cells/0001"]
        cell["status"][2:4], cell["failure"][2:4], cell["information"][2:4] = 2, [1, 3], np.nan
        cell["setup_status"][()], cell["setup_failure"][()], cell["regret_floor"][:] = 2, 1, np.nan
        sum_again(cell)
    assert "1 failed" in run(tmp_path, "job.cfg", status=1).stderr
    cell, expected = h5py.File(tmp_path / "job.h5")["cells/0001"], whole["cells/0001"]
    assert list(cell["status"][2:4]) == [1, 2]
    assert_array_equal(cell["information"][2], expected["information"][2])
    assert_array_equal(cell["regret_floor"], expected["regret_floor"])


def test_shards_merge_into_the_unbroken_study(tmp_path, whole):
    for index, ranks in enumerate((None, 2, None)):
        assert (
            f"shard {index}/3 only"
            in run(tmp_path, "job.cfg", f"--shard={index}/3", ranks=ranks).stdout
        )
    with h5py.File(tmp_path / "job.1-of-3.h5") as shard:
        assert shard.attrs["complete"] == 1
        assert list(shard["cells/0000/spectrum_status"]) == [0, 1, 0, 0, 1, 0, 0]
    run(tmp_path, "--merge", "all.h5", "job.2-of-3.h5", "job.0-of-3.h5", "job.1-of-3.h5")
    assert_same_results(whole, h5py.File(tmp_path / "all.h5"))

    some = run(tmp_path, "--merge", "job.h5", "job.1-of-3.h5", status=3)
    assert "of 3 shards, these are missing: 0, 2" in some.stderr
    assert "incomplete: 8 of 28 replications" in some.stdout
    assert run(tmp_path, "--status", "job.h5", status=3).stdout == some.stdout
    run(tmp_path, "job.cfg")
    assert_same_results(whole, h5py.File(tmp_path / "job.h5"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ["--shard=1/2", "--set=study.seed=5"],
            "different jobs: study.seed is 1 in a.h5, but 5 in b.h5",
        ),
        (["--shard=1/2", "--set=study.replications=8"], "study.replications is 8 in b.h5, but 7"),
        (["--shard=1/3"], "a.h5 is one of 2 shards, but b.h5 is one of 3"),
        (["--shard=0/2"], "a.h5 and b.h5 are both shard 0"),
    ],
)
def test_merging_refuses_what_does_not_belong(tmp_path, options, message):
    (tmp_path / "job.cfg").write_text(JOB)
    run(tmp_path, "job.cfg", "--shard=0/2", "-o", "a.h5")
    run(tmp_path, "job.cfg", *options, "-o", "b.h5")
    assert message in run(tmp_path, "--merge", "all.h5", "a.h5", "b.h5", status=2).stderr
    assert "a.h5 exists" in run(tmp_path, "--merge", "a.h5", "b.h5", status=2).stderr
    assert (
        "a.h5 is a shard"
        in run(tmp_path, "--merge", "a.h5", "b.h5", "--overwrite", status=2).stderr
    )
    assert {path.name for path in tmp_path.iterdir()} == {"job.cfg", "a.h5", "b.h5"}


def test_status_refuses_what_it_cannot_read(tmp_path, whole):
    contents = (tmp_path / "result0.h5").read_bytes()
    (tmp_path / "cut.h5").write_bytes(contents[:5000])
    (tmp_path / "newer.h5").write_bytes(contents)
    with h5py.File(tmp_path / "newer.h5", "r+") as newer:
        newer.attrs["format_version"] = 2
    causes = {
        "gone.h5": "cannot read",
        "job.cfg": "not a result",
        "cut.h5": "damaged",
        "newer.h5": "version 2",
    }
    for name, cause in causes.items():
        (line,) = run(tmp_path, "--status", name, status=2).stderr.splitlines()
        assert cause in line


@pytest.mark.parametrize("seed", range(200, 206))
def test_random_jobs_survive_being_sharded_extended_and_rerun_from_their_text(tmp_path, seed):
    whole = study(tmp_path, random_job(seed, 100), "--set=study.replications=5")
    (tmp_path / "stored.cfg").write_text(whole.attrs["job"])
    for index in range(2):
        run(tmp_path, "job.cfg", "--set=study.replications=3", f"--shard={index}/2")
    run(tmp_path, "--merge", "job.h5", "job.0-of-2.h5", "job.1-of-2.h5")
    run(tmp_path, "stored.cfg", "-o", "job.h5")
    assert_same_results(whole, h5py.File(tmp_path / "job.h5"))
