"""A plug-in's faults cost only its own replications."""

import os
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support.kills import children_of, is_running
from support.runner import PROGRAM, ROOT, compile_c, job_text, launch, running

NONE, CRASH, HANG, EXIT, KILLED, SLOW, DAMAGE, SCRIBBLE, FORK = range(9)


def job(fault, probability=0.03):
    mine = {"acquisition": "plugin", "plugin": "faulty.so", "parameters": f"{fault}, {probability}"}
    return job_text(
        study={"n": 20, "replications": 50},
        space={"points": 8},
        time={"kernel": "markov", "epsilon": 0.1},
        policy_greedy={"acquisition": "greedy"},
        policy_mine=mine,
    )


def build(folder, *options):
    compile_c(ROOT / "tests/e2e/faulty.c", folder / "faulty.so", "-shared", "-fPIC", *options)


def run(folder, fault, *options, ranks=None):
    build(folder)
    (folder / "job.cfg").write_text(job(fault))
    return launch(folder, "job.cfg", *options, ranks=ranks)


def failures(folder):
    """The plug-in's codes. It is greedy, so whatever it finishes must equal that policy's."""
    with h5py.File(folder / "job.h5") as results:
        greedy, mine = results["cells"].values()
        done = mine["status"][:] == 1
        assert_array_equal(greedy["status"], 1)
        assert_array_equal(mine["cumulative_regret"][done], greedy["cumulative_regret"][done])
        return mine["failure"][:]


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Which replications commit a fault: as many as print so when the fault is harmless."""
    folder = tmp_path_factory.mktemp("faulty")
    printed = run(folder, NONE).stdout.count("fault 0\n")
    assert_array_equal(failures(folder), 0)
    run(folder, CRASH, "--overwrite")
    found = failures(folder) != 0
    assert 1 < printed == found.sum() < 10
    return found


@pytest.mark.parametrize(
    ("fault", "ranks", "code", "cause"),
    [
        (CRASH, None, 5, "the plug-in crashed: Aborted"),
        (CRASH, 3, 5, "the plug-in crashed: Aborted"),
        (EXIT, None, 5, "the plug-in exited, with status 0"),
        (KILLED, None, 1, "the plug-in's process was killed"),
        (HANG, 3, 6, "the plug-in has not returned for 1."),
    ],
)
def test_only_the_faulty_replications_fail(tmp_path, faulty, fault, ranks, code, cause):
    done = run(tmp_path, fault, *["--plugin-timeout=1s"] * (fault == HANG), ranks=ranks)
    assert done.returncode == 1
    assert any(f"cell 1: replication {r}: {cause}" in done.stderr for r in np.flatnonzero(faulty))
    assert_array_equal(failures(tmp_path), code * faulty)


def test_damage_left_by_one_replication_does_not_fail_the_next(tmp_path):
    assert run(tmp_path, DAMAGE).returncode == 0
    assert_array_equal(failures(tmp_path), 0)


def test_writing_to_the_view_changes_no_other_replication(tmp_path):
    assert run(tmp_path, SCRIBBLE).returncode == 0
    assert_array_equal(failures(tmp_path), 0)


def test_a_forked_process_does_not_make_a_crash_look_like_a_hang(tmp_path, faulty):
    assert "has not returned" not in run(tmp_path, FORK).stderr
    assert_array_equal(failures(tmp_path), 5 * faulty)


def test_a_slow_call_that_timed_out_is_tried_again(tmp_path, faulty):
    assert run(tmp_path, SLOW, "--plugin-timeout=1s", ranks=3).returncode == 1
    assert_array_equal(failures(tmp_path), 6 * faulty)
    assert launch(tmp_path, "job.cfg", ranks=3).returncode == 0
    assert_array_equal(failures(tmp_path), 0)


def test_work_before_a_hang_is_saved_and_a_stop_leaves_the_rest_pending(tmp_path, faulty):
    build(tmp_path)
    with running(tmp_path, job(HANG), "--time-limit=1h") as process:
        while (
            f"incomplete: {50 + faulty.argmax()} of"
            not in launch(tmp_path, "--status", "job.h5").stdout
        ):
            assert process.poll() is None
        process.terminate()
        process.communicate(timeout=15)
    assert process.returncode == 3
    with h5py.File(tmp_path / "job.h5") as results:
        assert_array_equal(results["cells/0001/status"][:][faulty], 0)


@pytest.mark.long
def test_legs_do_not_try_the_same_timeouts_for_ever(tmp_path, faulty):
    """A leg has time for only some of them."""
    options = ["--plugin-timeout=0.6s", "--time-limit=1.5s"]
    statuses = [run(tmp_path, HANG, *options).returncode]
    while statuses[-1] == 3:
        assert len(statuses) < 50
        statuses.append(launch(tmp_path, "job.cfg", *options).returncode)
    assert (statuses[0], statuses[-1]) == (3, 1)
    assert_array_equal(failures(tmp_path)[faulty], 6)


def test_a_target_ends_though_some_replications_always_time_out(tmp_path):
    options = ["--set=study.target_se=0.5", "--plugin-timeout=0.3s"]
    done = run(tmp_path, HANG, *options)
    assert (done.returncode, "pilot replication" in done.stderr) == (1, True)


def test_no_host_outlives_a_killed_run(tmp_path):
    build(tmp_path)
    with running(tmp_path, job(HANG, 1)) as process:
        while not (hosts := children_of(process.pid)):
            assert process.poll() is None
        process.kill()
    deadline = time.monotonic() + 10
    while is_running(hosts[0]):
        assert time.monotonic() < deadline


@pytest.mark.parametrize(
    ("code", "cause"), [("abort()", "crashed: Aborted"), ("pause_for(1000)", "has not returned")]
)
def test_a_fault_in_loading_is_refused_and_check_loads_nothing(tmp_path, code, cause):
    build(tmp_path, f'-DON_LOAD=fclose(fopen("loaded", "w")); {code}')
    (tmp_path / "job.cfg").write_text(job(NONE))
    assert launch(tmp_path, "job.cfg", "--check", ranks=2).returncode == 0
    assert not (tmp_path / "loaded").exists()
    done = launch(tmp_path, "job.cfg", "--plugin-timeout=1s")
    assert (done.returncode, f"being loaded: the plug-in {cause}" in done.stderr) == (2, True)
    assert (tmp_path / "loaded").exists()
    assert not (tmp_path / "job.h5").exists()


def test_other_bytes_on_another_node_are_refused_with_the_rank(tmp_path):
    """Each rank has a working directory of its own, which this path leads to."""
    for node, optimisation in (("first", "-O0"), ("second", "-O2")):
        (tmp_path / node).mkdir()
        build(tmp_path / node, optimisation)
    (tmp_path / "job.cfg").write_text(job(NONE).replace("faulty.so", "/proc/self/cwd/faulty.so"))
    first, second = (
        ["-np", "1", "-wdir", tmp_path / node, PROGRAM, tmp_path / "job.cfg"]
        for node in ("first", "second")
    )
    done = subprocess.run(
        [os.environ["TVBO_MPIRUN"], *first, ":", *second], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "rank 1: /proc/self/cwd/faulty.so does not have the bytes" in done.stderr


def test_a_plugin_rebuilt_during_the_run_is_never_loaded(tmp_path):
    build(tmp_path)
    with running(tmp_path, job(HANG, 1)) as process:
        (tmp_path / "new").mkdir()
        build(tmp_path / "new", "-O2")
        (tmp_path / "new/faulty.so").replace(tmp_path / "faulty.so")
        for host in children_of(process.pid):
            os.kill(host, signal.SIGKILL)
        _, messages = process.communicate(timeout=30)
    assert (process.returncode, "does not have the bytes" in messages) == (1, True)
