"""The Slurm scripts, on the scheduler that tests/slurm/run starts."""

import subprocess
import time

import h5py

from support.compare import assert_same_results
from support.runner import PROGRAM, ROOT, job_text, study

TWO_RANKS = ["--nodes=1", "--ntasks-per-node=2"]
SINC2 = {"kernel": "sinc2", "bandwidth": 1}


def submit(folder, *arguments):
    command = [
        "sbatch",
        "--parsable",
        f"--output={folder}/log",
        "--open-mode=append",
        *map(str, arguments),
    ]
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()


def log_when_done(folder):
    for _ in range(600):
        if not subprocess.check_output(["squeue", "-h"]):
            return (folder / "log").read_text()
        time.sleep(1)
    raise TimeoutError((folder / "log").read_text())


def test_a_study_requeues_itself_until_it_is_complete(tmp_path):
    whole = study(
        tmp_path, job_text(study={"n": 3000, "delta": 0.1, "replications": 80}, time=SINC2), ranks=2
    )
    result = tmp_path / "legs.h5"
    submit(
        tmp_path, *TWO_RANKS, "jobs/study.sbatch", tmp_path / "job.cfg", result, "--time-limit=3s"
    )
    assert "stopped early" in log_when_done(tmp_path)
    assert_same_results(whole, h5py.File(result))


def test_slurms_time_limit_stops_it_and_a_fruitless_leg_ends_it(tmp_path):
    """The one replication would take some minutes."""
    job = tmp_path / "job.cfg"
    job.write_text(
        job_text(
            study={"n": 1e6, "delta": 0.1, "replications": 1},
            space={"dimension": 2, "points": 2500, "lengthscale": 0.04},
            time={"kernel": "markov", "epsilon": 0.01},
        )
    )
    submit(tmp_path, *TWO_RANKS, "--time=1", "jobs/study.sbatch", job, tmp_path / "result.h5")
    log = log_when_done(tmp_path)
    assert "stopped early" in log
    assert "not requeued" in log
    assert "DUE TO TIME LIMIT" not in log


def test_an_array_and_its_merge(tmp_path):
    whole = study(
        tmp_path, job_text(study={"n": 200, "delta": 0.1, "replications": 10}, time=SINC2)
    )
    array = submit(
        tmp_path, "--array=0-2", "jobs/array.sbatch", tmp_path / "job.cfg", tmp_path / "joined", 3
    )
    submit(tmp_path, f"--dependency=afterany:{array}", "jobs/merge.sbatch", tmp_path / "joined")
    assert "missing" not in log_when_done(tmp_path)
    assert_same_results(whole, h5py.File(tmp_path / "joined.h5"))


def test_a_run_without_srun_works_in_a_batch_script_and_in_an_interactive_shell(tmp_path):
    job = tmp_path / "job.cfg"
    whole = study(tmp_path, job_text(study={"n": 50, "replications": 4}, time=SINC2))
    submit(tmp_path, *TWO_RANKS, f"--wrap={PROGRAM} {job} -o {tmp_path}/batch.h5")
    assert "on 1 rank" in log_when_done(tmp_path)
    in_shell = (
        f"srun --ntasks=2 --pty sh -c 'test $SLURM_PROCID != 0 || {PROGRAM} {job} -o shell.h5'"
    )
    subprocess.run(["script", "-qec", in_shell, "log"], cwd=tmp_path, check=True, timeout=60)
    for name in "batch.h5", "shell.h5":
        assert_same_results(whole, h5py.File(tmp_path / name))


def test_the_large_eigensolve_at_a_small_size(tmp_path):
    options = [
        "--set=study.n=500",
        "--set=study.eigensolver=scalapack",
        "-o",
        tmp_path / "result.h5",
    ]
    submit(tmp_path, *TWO_RANKS, "jobs/large-spectrum.sbatch", *options)
    assert "the longest task takes" in log_when_done(tmp_path)
    results = h5py.File(tmp_path / "result.h5")
    assert results.attrs["complete"] == 1
    assert abs(results["cells/0001/eigenvalues"][0].sum() - 500) < 1e-8


def test_a_policy_in_python_runs_under_srun(tmp_path):
    (tmp_path / "mine.py").write_text("def choose(view): return view.random.integers(256)")
    policy = {"acquisition": "plugin", "plugin": "mine.py"}
    whole = study(tmp_path, job_text(study={"n": 50, "replications": 8}, time=SINC2, policy=policy))
    submit(tmp_path, *TWO_RANKS, "jobs/study.sbatch", tmp_path / "job.cfg", tmp_path / "result.h5")
    assert "on 2 ranks" in log_when_done(tmp_path)
    assert_same_results(whole, h5py.File(tmp_path / "result.h5"))
