"""Under `make sanitize` a leak changes the exit status. Whole stacks tell ours from Open MPI's."""

import os

import pytest

from support.runner import ROOT, launch


@pytest.mark.parametrize(("n", "status"), [("40", 0), ("forty", 2)])
def test_a_run_frees_what_it_allocates(tmp_path, n, status):
    theirs = ["ompi_mpi_init", "ompi_mpi_finalize", "libevent", "libpmix", "libopen-pal"]
    (tmp_path / "theirs").write_text("".join(f"leak:{name}\n" for name in theirs))
    environment = {
        "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":detect_leaks=1:fast_unwind_on_malloc=0",
        "LSAN_OPTIONS": f"suppressions={tmp_path / 'theirs'}",
    }
    options = [
        f"--set=study.n={n}",
        "--set=study.replications=2",
        "--set=study.delta=0.1",
        "--set=study.measure=count, spectrum, paper_bound",
    ]
    done = launch(tmp_path, ROOT / "jobs/table1.cfg", *options, ranks=2, environment=environment)
    assert "LeakSanitizer" not in done.stderr
    assert done.returncode == status
