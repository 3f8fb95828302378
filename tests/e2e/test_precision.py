"""With `target_se`, a pilot that is left out of the result chooses each cell's replications."""

import subprocess

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

from support.compare import assert_same_results
from support.printed import printed_rows
from support.runner import PROGRAM, cells, job_text, launch, study

REST = {
    "space": {"points": 12},
    "time": {"kernel": "markov", "epsilon": "0.01, 0.5"},
    "policy": {"acquisition": "ucb, random", "beta": 2},
}
TARGET = 0.03
PLAIN = job_text(study={"n": 20, "replications": 3}, **REST)
JOB = job_text(
    study={"n": 20, "replications": 3, "target_se": TARGET, "max_replications": 150}, **REST
)


def run(folder, *options, status=0, ranks=None):
    done = launch(folder, "job.cfg", *options, ranks=ranks)
    assert done.returncode == status, done.stderr
    return done


def counts(results):
    return [len(cell["status"]) for cell in cells(results)]


@pytest.mark.parametrize("options", [[], ["--set=study.tick=0.5", "--set=study.gaps=exponential"]])
def test_each_cell_is_the_plain_study_at_the_count_that_its_pilot_gives(tmp_path, options):
    plenty = study(tmp_path, PLAIN, "--set=study.replications=1000", *options)
    results = study(tmp_path, JOB, *options)
    deviations = results["summary/pilot_deviation"][:]
    assert_array_equal(results["summary/pilot_replications"], 64)
    assert_array_equal(counts(results), np.clip(np.ceil(2 * (deviations / TARGET) ** 2), 64, 150))
    assert len(set(counts(results))) > 2
    for cell, full, deviation in zip(cells(results), cells(plenty), deviations, strict=True):
        regret = full["cumulative_regret"]
        assert_array_equal(cell["cumulative_regret"], regret[: len(cell["status"])])
        rates = regret[:, -1] / (full["steps_taken"][:, -1] if options else 20)
        assert 0.6 < deviation / rates.std() < 1.5
        assert not np.isclose(deviation, rates[:64].std(ddof=1), 1e-6)  # Its streams are its own.
    missed = results["summary/mean_regret_se"][:] > TARGET
    assert missed.any()
    printed = printed_rows(launch(tmp_path, "--status", results.filename).stdout)
    assert_array_equal(["!" in row["replications"] for row in printed], missed)
    assert not list(tmp_path.glob("*.h5.*"))


@pytest.mark.long
def test_the_mean_of_a_skewed_regret_is_not_flattered(tmp_path):
    """Stopping once the standard error met the target gave 0.053, and covered the truth in 46%."""
    job = job_text(
        study={"n": 200, "replications": 16, "record": 4},
        space={"points": 50, "lengthscale": 0.1},
        time={"kernel": "constant"},
        policy={"beta": 2},
    )
    truth = study(tmp_path, job, "--set=study.replications=4000")["summary"]
    found = [
        study(tmp_path, job, "--set=study.target_se=0.01", f"--set=study.seed={seed}")["summary"]
        for seed in range(100, 125)
    ]
    means, errors = (
        np.ravel([s[name] for s in found]) for name in ("mean_regret", "mean_regret_se")
    )
    gaps = means - truth["mean_regret"][0]
    assert abs(gaps.mean()) < 3 * np.hypot(stats.sem(means), truth["mean_regret_se"][0])
    assert np.mean(abs(gaps) < 1.96 * errors) >= 0.8


@pytest.mark.long
def test_ranks_legs_and_shards_have_the_same_replications(tmp_path):
    whole = study(tmp_path, JOB)
    assert_same_results(study(tmp_path, JOB, ranks=3), whole)
    for index in range(2):
        run(tmp_path, f"--shard={index}/2")
    assert launch(tmp_path, "--merge", "all.h5", *tmp_path.glob("job.?-of-2.h5")).returncode == 0
    assert_same_results(h5py.File(tmp_path / "all.h5"), whole)

    (tmp_path / "plain.cfg").write_text(PLAIN)
    assert launch(tmp_path, "plain.cfg", "-o", "job.h5").returncode == 0
    run(tmp_path, "--set=study.max_replications=20")
    assert "pilot" in run(tmp_path, "--set=study.target_se=0.1", ranks=2).stderr
    assert "pilot" not in run(tmp_path).stderr
    assert "is complete already" in run(tmp_path).stderr
    assert_same_results(h5py.File(tmp_path / "job.h5"), whole)


def test_shards_with_unequal_counts_are_refused_with_a_way_out(tmp_path):
    (tmp_path / "job.cfg").write_text(JOB)
    (tmp_path / "plain.cfg").write_text(PLAIN)
    merge = ["--merge", "all.h5", "job.0-of-2.h5", "job.1-of-2.h5"]
    run(tmp_path, "--shard=0/2")
    run(tmp_path, "--shard=1/2", "--set=study.target_se=1")
    assert "`replications` in place of `target_se`" in launch(tmp_path, *merge).stderr
    for index in range(2):
        more = [f"--shard={index}/2", "-o", merge[2 + index], "--set=study.replications=150"]
        assert launch(tmp_path, "plain.cfg", *more).returncode == 0
    assert launch(tmp_path, *merge).returncode == 0


COUNTED = """
import os, signal

def choose(view):
    return view.random.integers(12)

def finish(view):
    with open("finished", "a") as log:
        log.write("x")
    if os.path.getsize("finished") == 40 and "RANK" in os.environ:
        os.kill(int(open(os.environ["RANK"]).read()), signal.SIGTERM)
        signal.pause()
"""


def test_a_pilot_that_is_stopped_carries_on(tmp_path):
    (tmp_path / "mine.py").write_text(COUNTED)
    job = job_text(
        study={"n": 5, "replications": 3, "target_se": 0.05},
        space={"points": 12},
        time={"kernel": "constant"},
        policy={"acquisition": "plugin", "plugin": "mine.py"},
    )
    whole = study(tmp_path, job)
    (tmp_path / "finished").unlink()
    script = ["sh", "-c", 'echo $$ > rank; RANK=rank exec "$0" job.cfg', PROGRAM]
    assert subprocess.run(script, cwd=tmp_path, capture_output=True).returncode == 3
    shown = launch(tmp_path, "--status", "job.h5")
    assert (shown.returncode, "pilot" in shown.stdout) == (3, True)
    run(tmp_path)
    assert_same_results(h5py.File(tmp_path / "job.h5"), whole)
    assert len((tmp_path / "finished").read_text()) == 64 + 1 + counts(whole)[0]
    assert not list(tmp_path.glob("*.h5.*"))


def test_replications_are_never_dropped(tmp_path):
    (tmp_path / "job.cfg").write_text(JOB)
    found = []
    for options in [], ["--overwrite"], ["--redo=policy=default"], ["--set=study.target_se=9"]:
        run(tmp_path, *options)
        with h5py.File(tmp_path / "job.h5") as results:
            found.append(list(results["summary/replications_done"]))
    assert found == [found[0]] * 4
    assert max(found[0]) == 150


def test_traces_and_spectra_follow_each_cells_own_count(tmp_path):
    options = ["--set=study.trace=full", "--set=study.measure=spectrum"]
    results = study(tmp_path, JOB, *options, ranks=2)
    plenty = study(tmp_path, PLAIN, "--set=study.replications=150", *options)
    for cell, full, count in zip(cells(results), cells(plenty), counts(results), strict=True):
        for name in "objective", "eigenvalues":
            assert_array_equal(cell[name], full[name][:count])
    pairs = np.minimum(counts(results)[0::2], counts(results)[1::2]).sum()
    assert results["summary/pairs"][:].sum() == pairs
    assert "damaged" not in launch(tmp_path, "--status", results.filename).stderr


def test_a_cell_whose_replications_all_fail_has_the_least_count(tmp_path):
    (tmp_path / "bad.py").write_text("def choose(view):\n    return -5\n")
    (tmp_path / "job.cfg").write_text(JOB)
    run(tmp_path, "--set=policy.acquisition=plugin", "--set=policy.plugin=bad.py", status=1)
    assert counts(h5py.File(tmp_path / "job.h5")) == [64, 64]


@pytest.mark.parametrize(
    ("job", "option", "message"),
    [
        (JOB, "--set=study.replications=151", "job.cfg:5: max_replications: expected at least"),
        (JOB, "--set=study.target_se=0.1, 0.2", "target_se: expected one value"),
        (PLAIN, "--set=study.max_replications=9", "max_replications: not used without `target_se`"),
    ],
    ids=["too few", "sweep", "no target"],
)
def test_refusals(tmp_path, job, option, message):
    (tmp_path / "job.cfg").write_text(job)
    assert message in run(tmp_path, option, status=2).stderr
    assert not list(tmp_path.glob("*.h5*"))
