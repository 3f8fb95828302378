"""Signals, time limits, rival runs, and too little disk or memory."""

import os
import resource
import signal
import subprocess
import time

import h5py
import pytest

from support.compare import assert_same_results
from support.kills import ranks_of
from support.printed import printed_rows
from support.runner import BUILD, PROGRAM, command, job_text, launch, running, study

SINC2 = {"kernel": "sinc2", "bandwidth": 1}
QUICK = {"study": {"n": 50, "replications": 40}, "space": {"points": 9}, "time": SINC2}
# These take minutes, far longer than any test waits.
LONG_REPLICATION = job_text(
    study={"n": 1e6, "replications": 4},
    space={"points": 400, "kernel": "matern", "nu": 0.5},
    time={"kernel": "markov", "epsilon": 0.5},
)
LONG_EIGENSOLVE = job_text(
    study={"n": 20_000, "delta": 0.1, "replications": 1, "measure": "time_spectrum"},
    space={"points": 1},
    time=SINC2,
)


def assert_stops(run):
    table, messages = run.communicate(timeout=15)
    assert run.returncode == 3
    assert "incomplete:" in table
    assert messages.count("run the same command again") == 1


@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGHUP], ids=str
)
def test_a_signal_stops_a_long_replication(tmp_path, number):
    with running(tmp_path, LONG_REPLICATION) as run:
        run.send_signal(number)
        assert_stops(run)
    cell = h5py.File(tmp_path / "job.h5")["cells/0000"]
    assert (list(cell["status"]), list(cell["failure"])) == ([0] * 4, [-1] * 4)


@pytest.mark.parametrize("whom", ["launcher", "one worker"])
def test_a_signal_stops_every_rank(tmp_path, whom):
    with running(tmp_path, LONG_REPLICATION, ranks=3) as run:
        os.kill(run.pid if whom == "launcher" else ranks_of(run)[-1], signal.SIGUSR1)
        assert_stops(run)


@pytest.mark.parametrize(
    ("ranks", "solver"),
    [(None, "lapack"), pytest.param(2, "lapack", marks=pytest.mark.minimal), (2, "scalapack")],
)
def test_an_eigensolve_is_abandoned(tmp_path, ranks, solver):
    with running(
        tmp_path, LONG_EIGENSOLVE, f"--set=study.eigensolver={solver}", ranks=ranks
    ) as run:
        while (
            "1 of 1 replications, 1 of 1 set-ups"
            not in launch(tmp_path, "--status", "job.h5").stdout
        ):
            assert run.poll() is None
        run.send_signal(signal.SIGUSR1)
        assert_stops(run)
    assert h5py.File(tmp_path / "job.h5")["cells/0000/time_spectrum_status"][()] == 0


def test_slurms_end_time(tmp_path):
    (tmp_path / "job.cfg").write_text(LONG_REPLICATION)
    done = launch(
        tmp_path, "job.cfg", environment={"SLURM_JOB_END_TIME": str(int(time.time()) + 2)}
    )
    assert done.returncode == 3


@pytest.mark.long
def test_legs_under_a_time_limit_make_the_unbroken_study(tmp_path):
    """The legs grow until one is long enough, so some are cut short on a machine of any speed."""
    keys = {"n": 300, "delta": 0.1, "replications": 500}
    whole = study(tmp_path, job_text(study=keys, space={"points": 32}, time=SINC2), ranks=2)
    statuses = []
    while 0 not in statuses:
        limit, ranks = 0.001 * 4 ** len(statuses), [None, 3, 2][len(statuses) % 3]
        statuses += [launch(tmp_path, "job.cfg", f"--time-limit={limit}s", ranks=ranks).returncode]
        assert statuses[-1] in (0, 3)
    assert statuses[0] == 3
    assert_same_results(whole, h5py.File(tmp_path / "job.h5"))


def test_a_run_goes_on_when_its_output_is_no_longer_read(tmp_path):
    (tmp_path / "job.cfg").write_text(job_text(**QUICK))
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.call(command("job.cfg"), cwd=tmp_path, stdout=writer, stderr=writer) == 0
    os.close(writer)
    assert h5py.File(tmp_path / "job.h5").attrs["complete"] == 1


def test_a_hang_up_stays_ignored_under_nohup(tmp_path):
    previous = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with running(tmp_path, LONG_REPLICATION) as run:
        signal.signal(signal.SIGHUP, previous)
        run.send_signal(signal.SIGHUP)
        assert any("of the work" in line for line in run.stderr)


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_leg_too_short_for_a_replication_says_so_and_shows_progress(tmp_path, ranks):
    with running(tmp_path, LONG_REPLICATION, "--time-limit=8s", ranks=ranks) as run:
        assert "cell 0: the longest task takes about" in next(run.stderr)
        assert any(float(line.partition("%")[0]) > 0 for line in run.stderr)


@pytest.mark.parametrize(
    ("keys", "phase"),
    [
        ({"n": 1e7, "delta": "1, 2"}, "planning"),
        ({"n": 2, "delta": ", ".join(map(str, range(1, 10_000)))}, ""),
    ],
    ids=["long planning", "many cells"],
)
@pytest.mark.minimal
def test_a_leg_that_ends_before_any_work_says_why(tmp_path, keys, phase):
    time = {"kernel": "sinc", "bandwidth": 0.1}
    (tmp_path / "job.cfg").write_text(job_text(study=keys, space={"points": 1}, time=time))
    done = launch(tmp_path, "job.cfg", "--time-limit=1.5s")
    assert done.returncode == 3
    assert f"the time ran out while {phase}" in done.stderr
    assert "with a longer time limit" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["job.cfg"]


def test_a_second_run_is_refused_and_the_first_goes_on(tmp_path, monkeypatch):
    monkeypatch.setenv("HDF5_USE_FILE_LOCKING", "FALSE")
    with running(tmp_path, LONG_REPLICATION) as run:
        for options in ([], ["--overwrite"], ["--set=study.replications=5"]):
            second = launch(tmp_path, "job.cfg", *options)
            assert (second.returncode, "another program is using" in second.stderr) == (2, True)
        assert "incomplete: 0 of 4 replications" in launch(tmp_path, "--status", "job.h5").stdout
        run.terminate()
        assert_stops(run)
    assert {path.name for path in tmp_path.iterdir()} == {"job.cfg", "job.h5"}


@pytest.mark.parametrize("syncs", [1, 2, 3, 4])
def test_a_full_disk_fails_the_run_and_the_study_continues(tmp_path, syncs):
    whole = study(tmp_path, job_text(**QUICK))
    launch(tmp_path, "job.cfg", "--set=study.replications=10")
    fault = {"LD_PRELOAD": str(BUILD / "tests/faults.so"), "TVBO_FULL_AFTER_SYNCS": str(syncs - 1)}
    done = launch(tmp_path, "job.cfg", environment=fault)
    assert (done.returncode, "No space left on device" in done.stderr) == (1, True)
    with h5py.File(tmp_path / "job.h5") as results:
        assert list(results["cells/0000/status"][:10]) == [1] * 10
    assert launch(tmp_path, "job.cfg").returncode == 0
    assert_same_results(whole, h5py.File(tmp_path / "job.h5"))


@pytest.mark.long  # the sanitizers cannot start under a limit on addresses
@pytest.mark.parametrize(
    ("megabytes", "message"), [(1200, "a replication needs 2.09 GB"), (250, "MB too low")]
)
def test_too_little_memory_is_refused_with_the_figure(tmp_path, megabytes, message):
    keys = {"n": 16_000, "delta": 0.1, "engine": "dense"}
    (tmp_path / "job.cfg").write_text(job_text(study=keys, time=SINC2))
    limit = (megabytes << 20,) * 2
    done = subprocess.run(
        [PROGRAM, "job.cfg"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit),
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.glob("*.h5*"))


def test_check_runs_nothing_and_compares_the_longest_task_with_the_limit(tmp_path):
    (tmp_path / "job.cfg").write_text(LONG_REPLICATION)
    done = launch(tmp_path, "job.cfg", "--check", "--time-limit=9h", ranks=2)
    assert done.returncode == 0
    (row,) = printed_rows(done.stdout)
    step, neighbour = float(row["step correlation"]), float(row["neighbour correlation"])
    assert (step, neighbour) == pytest.approx((0.5**0.5, 2.718281828 ** (-5 / 399)), 1e-5)
    short = launch(tmp_path, "job.cfg", "--check", "--time-limit=5s")
    assert (short.returncode, "the longest task takes" in short.stderr) == (2, True)
    assert not list(tmp_path.glob("*.h5*"))


@pytest.mark.long
def test_a_leg_does_the_work_that_fits_before_work_that_cannot(tmp_path):
    """One replication of the second policy takes minutes."""
    job = job_text(
        study={"n": 3000, "replications": 4},
        space={"points": 8},
        time={"kernel": "constant"},
        policy_cheap={"beta": 2},
        policy_slow={"beta": 2, "learn": "all"},
    )
    (tmp_path / "job.cfg").write_text(job)
    assert launch(tmp_path, "job.cfg", "--time-limit=3s").returncode == 3
    with h5py.File(tmp_path / "job.h5") as results:
        assert list(results["summary/replications_done"]) == [4, 0]
