"""The process in which a plug-in in Python runs: its faults, its output and its end."""

import os
import signal
import subprocess
import sys
import time

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support.kills import children_of, is_running
from support.runner import cells, command, job_text, launch, running, study

TIME = {"kernel": "markov", "epsilon": 0.1}


def write(folder, source, replications=2, **policy):
    (folder / "mine.py").write_text(source)
    job = job_text(
        study={"n": 5, "replications": replications},
        space={"points": 4},
        time=TIME,
        policy={"acquisition": "plugin", "plugin": "mine.py", **policy},
    )
    (folder / "job.cfg").write_text(job)
    return job


def failures(folder):
    with h5py.File(folder / "job.h5") as results:
        return [cell["failure"][:].tolist() for cell in cells(results)]


# Each is done at step 3, by a function that otherwise behaves.
MISTAKES = {
    "score": {
        "return view.mean[:3]": "`score` returned values of shape (3,), not 4 scores",
        "return view.mean[:, None]": "`score` returned values of shape (4, 1), not 4 scores",
        "return None": "`score` returned None, not 4 scores",
        "return view.mean * 1j": "`score` returned values of type complex128",
        "return view.mean * np.nan": "the plug-in's score for candidate 0 is NaN",
        "view.forget(1)": "the plug-in forgot step 1, which is no longer kept",
        "view.forget(0)": "the plug-in forgot step 0, which is not from 1 to 3",
        "view.forget([2, 4])": "the plug-in forgot step 4, which is not from 1 to 3",
        "view.forget(view.kept > 1)": "the plug-in raised TypeError: expected steps as integers",
        "view.wait(1)": "the plug-in's wait is rounded up to ticks, so [study] needs a `tick`",
        "view.covariance([0, 4])": "the plug-in asked about candidate 4, which is not from 0 to 3",
        "view.prior_covariance(0, np.nan)": "the plug-in asked about time nan",
        "view.predict([0.5])": "the plug-in asked about a point, but that needs search",
        "view.record('a/b', 1)": "the plug-in recorded `a/b`; a name has at most 32 letters",
        "[view.record(f'a{i}', 1) for i in range(17)]": "the plug-in recorded more than 16 names",
        "view.observations[0] = 1": "the plug-in raised ValueError: assignment destination is read",
        "sys.exit(0)": "the plug-in raised SystemExit: 0",
        "os._exit(7)": "the plug-in exited, with status 7",
        "os.abort()": "the plug-in crashed: Aborted",
    },
    "choose": {
        "return 4": "the plug-in chose candidate 4, which is not from 0 to 3",
        "return -1": "the plug-in chose candidate -1, which is not from 0 to 3",
        "return np.nan": "`choose` returned nan, not a candidate's number",
        "return view.mean": "`choose` returned values of shape (4,), not a candidate's number",
    },
}
FAULTY = """
import os, sys
import numpy as np

def {function}(view):
    if view.step == 1:
        view.forget(1)
    if view.step == 3:
{branches}
    return {answer}
"""


@pytest.mark.parametrize(("function", "answer"), [("score", "view.mean"), ("choose", "0")])
def test_a_mistake_fails_its_replication_with_the_cause(tmp_path, function, answer):
    mistakes = MISTAKES[function]
    branches = [
        f"        if view.parameters['case'] == {i}: {line}" for i, line in enumerate(mistakes)
    ]
    source = FAULTY.format(function=function, branches="\n".join(branches), answer=answer)
    write(tmp_path, source, 1, **{"parameter.case": ", ".join(map(str, range(len(mistakes) + 1)))})
    done = launch(tmp_path, "job.cfg")
    assert done.returncode == 1
    for cell, cause in enumerate(mistakes.values()):
        assert f"cell {cell}: replication 0: step 3: {cause}" in done.stderr
    assert failures(tmp_path) == [[5]] * len(mistakes) + [[0]]


def test_only_available_and_unmasked_candidates_count(tmp_path):
    (tmp_path / "table.csv").write_text("a,b,c\n1.5,2,3\n0.5,,6\n7.5,8,\n")
    (tmp_path / "scores.py").write_text(
        "import numpy as np\ndef score(view): return np.where(view.available, [0, 2, 1], np.nan)"
    )
    (tmp_path / "masks.py").write_text(
        "import numpy as np\ndef score(view): return np.ma.masked_greater([0, 2, 1], 1)"
    )
    (tmp_path / "blind.py").write_text("def choose(view): return 1")
    job = job_text(
        study={"replications": 1, "trace": "yes"},
        objective={"source": "table", "file": "table.csv"},
        space={"points": 3},
        time=TIME,
        policy={"acquisition": "plugin", "plugin": "scores.py, masks.py, blind.py"},
    )
    (tmp_path / "job.cfg").write_text(job)
    done = launch(tmp_path, "job.cfg")
    assert "step 2: the plug-in chose candidate 1, which has no value at this step" in done.stderr
    with h5py.File(tmp_path / "job.h5") as results:
        choices = [cell["choice"][0].tolist() for cell in cells(results)[:2]]
    assert choices == [[1, 2, 1], [2, 2, 0]]


RAISES = """
def deep(depth):
    return deep(depth - 1) if depth else 1 / 0

def choose(view):
    print("at step", view.step)
    if view.step == 2 and view.random.random() < 0.5:
        deep(200)
    return 0
"""


@pytest.mark.long
def test_an_exception_costs_its_replication_and_its_traceback_is_shown_once(tmp_path):
    write(tmp_path, RAISES, 8, **{"parameter.unused": "1, 2"})
    done = launch(tmp_path, "job.cfg", ranks=2)
    first, second = failures(tmp_path)
    assert (done.returncode, set(first), second) == (1, {0, 5}, first)
    assert done.stderr.count("step 2: the plug-in raised ZeroDivisionError: division by zero") == 2
    assert done.stderr.count("Traceback") == 1
    assert 'mine.py", line 8, in choose\n    deep(200)\n' in done.stderr
    assert "more frames]" in done.stderr
    assert done.stdout.count("at step 2\n") == 16
    assert done.stdout.count("at step 5\n") == 2 * first.count(0)


@pytest.mark.parametrize(
    ("source", "python", "causes"),
    [
        ("\ndef score(view)\n    pass", None, ["SyntaxError", 'mine.py", line 2\n    def score']),
        ("import absent", None, ["No module named 'absent'", 'mine.py", line 1']),
        ("score = 1", None, ["must define one of the functions `score` and `choose`"]),
        ("", "/absent/python", ["cannot start /absent/python: No such file", "TVBO_PYTHON"]),
        ("", "./bare", ["No module named 'numpy'", "TVBO_PYTHON"]),
        ("", "false", ["false ended as it started"]),
    ],
)
def test_what_cannot_be_loaded_is_refused_before_any_work(tmp_path, source, python, causes):
    write(tmp_path, source)
    (tmp_path / "bare").write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"')
    (tmp_path / "bare").chmod(0o755)
    done = launch(tmp_path, "job.cfg", environment={"TVBO_PYTHON": python or sys.executable})
    assert (done.returncode, done.stderr.count("tvbo_mc:")) == (2, 1)
    assert all(cause in done.stderr for cause in ["job.cfg:11: plugin:", *causes]), done.stderr
    assert not (tmp_path / "job.h5").exists()


WITH_GLOBALS = """
import numpy as np
seen, drawn = [], np.random.rand()

def choose(view):
    seen.append(view.step)
    view.record("seen", len(seen))
    view.record("drawn", drawn)
    return 0

def evaluate(points, time, parameters):
    return drawn * points[:, 0]
"""


@pytest.mark.long
def test_globals_are_the_same_at_the_start_of_every_replication(tmp_path):
    job = write(tmp_path, WITH_GLOBALS, 3, **{"parameter.unused": "1, 2"})
    job += job_text(objective={"source": "plugin", "plugin": "mine.py"})
    found = cells(study(tmp_path, job, ranks=2))
    assert_array_equal([cell["custom_seen"][:, -1] for cell in found], 5)
    for name in "custom_drawn", "cumulative_regret":
        assert len(np.unique([cell[name][:, -1] for cell in found])) == 1


def test_check_starts_no_python(tmp_path):
    write(tmp_path, "open('loaded', 'w')")
    assert launch(tmp_path, "job.cfg", "--check").returncode == 0
    assert not (tmp_path / "loaded").exists()


@pytest.mark.long
def test_each_folder_has_its_own_modules_and_files_are_closed_at_the_end(tmp_path):
    source = (
        "import helper\nlog = open(__file__ + '.log', 'a')\n"
        "def choose(view):\n    log.write('x')\n    return helper.CHOICE"
    )
    folders = ["it's #1", "a; b, c"]
    for choice, name in enumerate(folders):
        (tmp_path / name).mkdir()
        (tmp_path / name / "mine.py").write_text(source)
        (tmp_path / name / "helper.py").write_text(f"CHOICE = {choice}")
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    files = ", ".join(f'"{name}/mine.py"' for name in folders)
    results = study(tmp_path, write(tmp_path, "", plugin=files), "--set=study.trace=yes")
    assert [set(cell["choice"][:].flat) for cell in cells(results)] == [{0}, {1}]
    assert (tmp_path / folders[0] / "mine.py.log").read_text() == "x" * 10


@pytest.mark.long
def test_a_debugger_works_and_its_prompt_is_no_hang(tmp_path):
    write(tmp_path, "def choose(view):\n    if view.step == 3: breakpoint()\n    return 0", 1)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    arguments = command("job.cfg", "--plugin-timeout=2s")
    with subprocess.Popen(arguments, cwd=tmp_path, text=True, **pipes) as run:
        line = 2 if sys.version_info >= (3, 13) else 3  # Older versions stop after the call.
        assert f"mine.py({line})choose()" in run.stdout.readline()
        time.sleep(2.3)
        printed, messages = run.communicate("p 111 * view.step\ncontinue\n")
    assert (run.returncode, "has not returned" in messages) == (0, False)
    assert "333\n" in printed


@pytest.mark.long
@pytest.mark.parametrize("victim", ["rank", "keeper", "host"])
def test_python_does_not_outlive_a_kill(tmp_path, victim):
    """Its loop never returns to the interpreter, and no handler of a signal could run."""
    source = "def choose(view):\n    print('busy')\n    sum(range(10**15))"
    with running(tmp_path, write(tmp_path, source)) as run:
        assert run.stdout.readline() == "busy\n"
        (keeper,) = (child for child in children_of(run.pid) if is_host(child))
        (host,) = children_of(keeper)
        (python,) = children_of(host)
        os.kill({"rank": run.pid, "keeper": keeper, "host": host}[victim], signal.SIGKILL)
        deadline = time.monotonic() + 10
        while is_running(python):
            assert time.monotonic() < deadline
            time.sleep(0.01)


def is_host(pid):
    with open(f"/proc/{pid}/cmdline") as arguments:
        return "--host-plugins" in arguments.read()


POOLS = """
import multiprocessing

def square(x):
    return x * x

def choose(view):
    if view.step == 1:
        with multiprocessing.get_context(METHOD).Pool(2) as pool:
            view.record("sum", sum(pool.map(square, range(4))))
    return 0
"""


@pytest.mark.long
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_plugin_can_use_multiprocessing(tmp_path, method):
    results = study(tmp_path, write(tmp_path, POOLS.replace("METHOD", repr(method))))
    assert_array_equal(cells(results)[0]["custom_sum"], 14)


USES_MPI = """
import os, subprocess

def start(view):
    from mpi4py import MPI

    view.record("size", MPI.COMM_WORLD.size)
    files = [f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd")]
    view.record("results", sum(".h5" in os.path.realpath(file) for file in files))

def choose(view):
    return 0

program = [os.environ["TVBO_MPIRUN"], "-np", "2", "printenv", "OMPI_COMM_WORLD_SIZE"]
if not os.path.exists(f"launched {os.getpid()}"):
    with open(f"launched {os.getpid()}", "w") as printed:
        subprocess.run(program, stdin=subprocess.DEVNULL, stdout=printed, check=True)
"""


@pytest.mark.long
@pytest.mark.parametrize("ranks", [None, 2])
def test_a_plugin_can_use_mpi_for_itself(tmp_path, ranks):
    (cell,) = cells(study(tmp_path, write(tmp_path, USES_MPI), ranks=ranks))
    assert_array_equal(cell["custom_size"], 1)
    assert_array_equal(cell["custom_results"], 0)
    assert {path.read_text() for path in tmp_path.glob("launched *")} == {"2\n2\n"}


LEAVES_PROCESSES = """
import subprocess, time

def choose(view):
    if view.step == 1:
        daemon = ["sh", "-c", "trap '' TERM; sleep 1000 > /dev/null & echo $!"]
        subprocess.run(daemon, start_new_session=True)
        time.sleep(view.parameters["pause"])
    return 0
"""


@pytest.mark.parametrize("how", [None, signal.SIGTERM, signal.SIGKILL])
def test_no_process_of_a_plugins_is_left_behind(tmp_path, how):
    job = write(tmp_path, LEAVES_PROCESSES, 1, **{"parameter.pause": 1000 if how else 0})
    with running(tmp_path, job) as run:
        daemon = int(run.stdout.readline())
        if how:
            assert is_running(daemon)
            run.send_signal(how)
        run.communicate()
    deadline = time.monotonic() + 10
    while is_running(daemon):
        assert time.monotonic() < deadline


def test_a_signal_to_every_process_fails_no_replication(tmp_path):
    """Slurm signals them all, in any order."""
    source = "import os, time\ndef choose(view):\n    print(os.getpid())\n    time.sleep(1000)"
    with running(tmp_path, write(tmp_path, source)) as run:
        os.kill(int(run.stdout.readline()), signal.SIGTERM)
        run.terminate()
        assert run.wait() == 3
    assert failures(tmp_path) == [[-1, -1]]


@pytest.mark.long
def test_rank_0s_python_serves_ranks_to_which_it_was_not_passed_on(tmp_path):
    write(tmp_path, "import time\ndef choose(view):\n    time.sleep(0.02)\n    return 0", 4)
    (tmp_path / "python3").write_text("#!/bin/sh\nexit 1")
    (tmp_path / "python3").chmod(0o755)
    bare = ["env", "-u", "TVBO_PYTHON", f"PATH={tmp_path}:{os.environ['PATH']}"]
    both = [*command("job.cfg", ranks=1), ":", "-np", "1", *bare, *command("job.cfg")]
    assert subprocess.run(both, cwd=tmp_path, capture_output=True).returncode == 0
