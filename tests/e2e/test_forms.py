"""Ranges, linked sweeps and `like`, each against the job that spells it out."""

import h5py
import numpy as np
import pytest

from support.runner import cells, job_text, launch, study

SMALL = {"study": {"n": 6, "replications": 2}, "space": {"points": 5}}
MARKOV = {"kernel": "markov", "epsilon": "0.001, 0.01, 0.03"}


def job(**sections):
    """A small job, in which a section that is given replaces the usual one."""
    return job_text(**{**SMALL, **sections})


def attribute(results, *names):
    return [tuple(cell.attrs.get(name) for name in names) for cell in cells(results)]


def regrets(results):
    return [cell["cumulative_regret"][:].tolist() for cell in cells(results)]


def betas(tmp_path, text):
    results = study(tmp_path, job(time={"kernel": "constant"}, policy={"beta": text}))
    return [beta for (beta,) in attribute(results, "policy_beta")]


def test_ranges_are_numpys(tmp_path):
    found = betas(tmp_path, "geomspace(0.07, 30, 7), LINSPACE( 100,1000/3,4 )")
    expected = [*np.geomspace(0.07, 30, 7), *np.linspace(100, 1000 / 3, 4)]
    np.testing.assert_allclose(found, expected, rtol=1e-13)
    assert (found[0], found[6], found[-1]) == (0.07, 30, 1000 / 3)


def test_ranges_give_the_decimals_that_one_would_type(tmp_path):
    text = "theory, linspace(0.1, 0.5, 5), geomspace(1000, 1, 4), linspace(7, 9, 1)"
    assert betas(tmp_path, text) == ["theory", 0.1, 0.2, 0.3, 0.4, 0.5, 1000, 100, 10, 1, 7]


def test_ranges_of_whole_numbers_and_in_lists(tmp_path):
    text = job(
        study={"n": "geomspace(2, 20, 3)", "replications": 1, "interval": "linspace(1, 3, 2)"},
        time={"kernel": "cosines", "frequencies": "'linspace(0.1, 0.3, 3)'"},
    )
    results = study(tmp_path, text)
    assert attribute(results, "n") == [(2,), (6,), (20,)]
    assert cells(results)[0].attrs["time_frequencies"].tolist() == [0.1, 0.2, 0.3]


def test_a_link_keeps_the_diagonal_of_the_grid(tmp_path):
    policy = {"forget": "reset", "memory": "4, 3, 2"}
    grid = study(tmp_path, job(time=MARKOV, policy=policy))
    policy["memory"] += " with time.epsilon"
    linked = study(tmp_path, job(time=MARKOV, policy=policy), ranks=2)
    pairs = [(0.001, 4), (0.01, 3), (0.03, 2)]
    assert attribute(linked, "time_epsilon", "policy_memory") == pairs
    assert regrets(linked) == regrets(grid)[::4]


LINKS = {
    "within a section, in a chain": (
        {
            "time": {"kernel": "constant"},
            "policy": {
                "beta": "log",
                "c1": '"1, 2 with memory"',
                "c2": "3, 4 WITH policy.c1",
                "forget": "window",
                "memory": "5, 6",
            },
        },
        ["policy_c1", "policy_c2", "policy_memory"],
        [(1, 3, 5), (2, 4, 6)],
    ),
    "in a ring": (
        {
            "time": {
                "kernel": "matern",
                "nu": "1, 2 with lengthscale",
                "lengthscale": "3, 4 with nu",
            }
        },
        ["time_nu", "time_lengthscale"],
        [(1, 3), (2, 4)],
    ),
    "a model follows the truth": (
        {
            "time": MARKOV,
            "time_model": {"kernel": "markov", "epsilon": "0.1, 0.2, 0.3 with time.epsilon"}
            | {"run": "no"},
            "policy": {"model_time": "model"},
        },
        ["time_epsilon", "model_time_epsilon"],
        [(0.001, 0.1), (0.01, 0.2), (0.03, 0.3)],
    ),
    "names of sections, one of them swept": (
        {
            "time": {"kernel": "markov", "epsilon": "0.1, 0.2"},
            "time_a": {"kernel": "rbf", "lengthscale": "1, 2", "run": "no"},
            "time_b with c": {"kernel": "constant", "run": "no"},
            "policy": {"model_time": "a, b with c with time.epsilon"},
        },
        ["time_epsilon", "policy_model_time", "model_time_lengthscale"],
        [(0.1, "a", 1), (0.1, "a", 2), (0.2, "b with c", None)],
    ),
    "terms of a sum": (
        {
            "time": {"kernel": "sum", "terms": "a, b.1"},
            "time_a": {"kernel": "rbf", "lengthscale": "1, 2 with time.b.1.epsilon", "run": "no"},
            "time_b.1": {"kernel": "markov", "epsilon": "0.1, 0.2", "run": "no"},
        },
        ["term_a_lengthscale", "term_b.1_epsilon"],
        [(1, 0.1), (2, 0.2)],
    ),
    "a cell without the other key has every value": (
        {
            "time_a": {"kernel": "markov", "epsilon": "0.1, 0.2"},
            "time_b": {"kernel": "constant"},
            "policy": {"beta": "linspace(1, 2, 2) with time.epsilon"},
        },
        ["time_epsilon", "policy_beta"],
        [(0.1, 1), (0.2, 2), (None, 1), (None, 2)],
    ),
    "pairs that would be refused are never made": (
        {
            "study": {"horizon": "1, 100", "delta": "1/2, 50 with horizon", "replications": 1},
            "time": {"kernel": "constant"},
        },
        ["horizon", "n"],
        [(1, 2), (100, 2)],
    ),
}


@pytest.mark.parametrize(("sections", "names", "expected"), LINKS.values(), ids=LINKS)
def test_links(tmp_path, sections, names, expected):
    assert attribute(study(tmp_path, job(**sections)), *names) == expected


def test_cells_linked_to_the_study_are_paired_and_share_their_objectives(tmp_path):
    text = job(
        study={"n": "4, 6", "replications": 2, "trace": "full", "baseline": "b"},
        time={"kernel": "constant"},
        policy_a={"beta": "1, 2 with study.n"},
        policy_b={"beta": "3, 4 with study.n"},
    )
    results = study(tmp_path, text)
    assert attribute(results, "policy_beta", "n") == [(1, 4), (2, 6), (3, 4), (4, 6)]
    assert results["summary/baseline_cell"][:].tolist() == [2, 3, -1, -1]
    objectives = [cell["objective"] for cell in cells(results)]
    assert objectives[:2] == objectives[2:]


def test_like_is_the_section_written_out(tmp_path):
    base = {"beta": 2, "forget": "window", "memory": "2, 3"}
    liked = job(
        time={"kernel": "constant"},
        policy_c={"like": "B", "acquisition": "greedy"},
        policy_a={**base, "run": "no"},
        policy_b={"memory": 4, "like": "a"},
        policy_d={"like": "a", "forget": "never"},
    )
    written = job(
        time={"kernel": "constant"},
        policy_c={"acquisition": "greedy", "forget": "window", "memory": 4},
        policy_b={**base, "beta": 5, "memory": 4},
        policy_d={"beta": 5},
    )
    ours, theirs = study(tmp_path, liked, "--set=policy.a.beta=5"), study(tmp_path, written)
    names = ["policy", "policy_acquisition", "policy_beta", "policy_forget", "policy_memory"]
    assert attribute(ours, *names) == attribute(theirs, *names)
    assert regrets(ours) == regrets(theirs)


@pytest.mark.parametrize("order", ["parents first", "children first", "shuffled"])
def test_a_chain_of_like_has_one_limit_in_any_order(tmp_path, order):
    for length, status in (64, 0), (65, 2):
        places = np.arange(length)[:: -1 if order == "children first" else 1]
        if order == "shuffled":
            np.random.default_rng(0).shuffle(places)
        chain = {f"policy_p{i}": {"like": f"p{i - 1}", "run": "no"} if i else {} for i in places}
        (tmp_path / "job.cfg").write_text(job(time={"kernel": "constant"}, **chain))
        done = launch(tmp_path, "job.cfg", "--check")
        assert done.returncode == status
    assert "like: expected a chain of at most 64 sections" in done.stderr


def test_like_keeps_an_included_path_and_gives_way_to_a_rival(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/x with y.csv").write_text("0.1\n0.5\n0.9\n")
    (tmp_path / "parts/base.cfg").write_text("[space a]\npoints_file = x with y.csv\nrun = no")
    text = job_text(
        study={"n": 3, "replications": 1, "include": "parts/base.cfg"},
        space_b={"like": "a"},
        space_c={"like": "b", "points": 7},
        time={"kernel": "constant"},
    )
    assert attribute(study(tmp_path, text, ranks=2), "space_points") == [(3,), (7,)]


def test_a_finer_range_extends_a_result_and_the_stored_job_has_only_numbers(tmp_path):
    text = job(
        time={"kernel": "markov", "epsilon": "geomspace(0.003, 0.7, 3)"},
        policy_a={"forget": "reset", "memory": "linspace(5, 1, 3) with time.epsilon"},
        policy_b={"like": "a", "beta": 1},
    )
    (tmp_path / "job.cfg").write_text(text)
    assert launch(tmp_path, "job.cfg").returncode == 0
    finer = [
        "--set=time.epsilon=geomspace(0.003, 0.7, 5)",
        "--set=policy.a.memory=linspace(5, 1, 5) with time.epsilon",
    ]
    done = launch(tmp_path, "job.cfg", *finer, ranks=2)
    assert done.returncode == 0, done.stderr
    assert "continuing job.h5: 10 cells" in done.stderr
    (tmp_path / "job.h5").rename(tmp_path / "result0.h5")
    fresh = study(tmp_path, text, *finer)
    assert regrets(h5py.File(tmp_path / "result0.h5")) == regrets(fresh)
    assert "space(" not in fresh.attrs["job"]
    assert regrets(study(tmp_path, fresh.attrs["job"])) == regrets(fresh)


HEAD = "[study]\nn = 5\n[time]\nkernel = markov\nepsilon = 0.1, 0.2, 0.3\n[policy a]\n"
RANGE = "expected linspace(first, last, count) or geomspace(first, last, count)"
MISTAKES = [
    ("beta = logspace(0, 1, 3)", f"7: beta: {RANGE}"),
    ("beta = linspace(0, 1)", f"7: beta: {RANGE}"),
    ("beta = linspace(0,5, 1, 3)", f"7: beta: {RANGE}"),
    ("beta = linspace(0, 1, 3", f"7: beta: {RANGE}"),
    ("beta = linspace(0, x, 3)", "7: beta: expected a number as an end of linspace, not `x`"),
    ("beta = linspace(0, 1, 0.1)", "7: beta: expected the count of linspace, a whole number"),
    ("beta = linspace(0, 1, 1e9)", "7: beta: expected the count of linspace"),
    ("beta = geomspace(0, 1, 3)", "7: beta: the ends of geomspace must have one sign"),
    ("beta = 0,5, linspace(1, 2, 3)", "7: beta: a comma in"),
    ("beta = linspace(1, 1, 3)", "7: beta: values 1 and 2 of the sweep are the same"),
    ("beta = " + "linspace(1, 2, 1e4), " * 99, "7: beta: expected at most 10000 values"),
    (
        "beta = 1, 2 with time.epsilon",
        "7: beta: expected 3 values, one for each of `time.epsilon` at job.cfg:5, not 2",
    ),
    ("beta = 1 with time.epsilon", "7: beta: expected 3 values"),
    ("beta = 1, 2 with study.n", "7: beta: `study.n` is not swept: it has one value at job.cfg:2"),
    ("beta = 1, 2 with time.nu", "7: beta: `time.nu` is not swept: no section that runs sets it"),
    ("beta = 1, 2 with memory", "7: beta: `memory` is not swept: that section does not set it"),
    ("beta = 1, 2 with beta", "7: beta: expected a link to another key"),
    ("beta = 1, 2 with time.b.epsilon", "7: beta: the job has no section [time b]"),
    ("beta = 1, 2 with epsilon", "7: beta: after `with`: epsilon: not a key of [policy]"),
    ("beta = 1, 2 with time.epsilo", "7: beta: after `with`: epsilo: not a key of [time]; the"),
    ("beta = 1, 2 with", "7: beta: expected a key after `with`"),
    ("response_time = 1, 2, 3 with time.epsilon", "7: response_time: `with` links sweeps"),
    ("like = b", "7: like: the job has no section [policy b]"),
    ("like = a, b\n[policy b]", "7: like: expected one name"),
    ("like = a", "7: like: these go round in a cycle: a is like a"),
    (
        "like = b\n[policy b]\nlike = c\n[policy c]\nlike = b",
        "11: like: these go round in a cycle: b is like c is like b",
    ),
    ("like = b\n[policy b]\nmemory = 3", "9: memory: not used with"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES, ids=[m[0][:40] for m in MISTAKES])
def test_mistakes_get_file_line_and_cause(tmp_path, text, message):
    (tmp_path / "job.cfg").write_text(HEAD + text)
    done = launch(tmp_path, "job.cfg")
    assert done.returncode == 2
    assert f"job.cfg:{message}" in done.stderr


def test_an_override_may_drop_a_link_but_not_what_it_follows(tmp_path):
    text = job(time=MARKOV, policy={"forget": "reset", "memory": "4, 3, 2 with time.epsilon"})
    single = "--set=time.epsilon=0.5"
    assert len(cells(study(tmp_path, text, single, "--set=policy.forget=never"))) == 1
    assert len(cells(study(tmp_path, text, "--set=policy.memory=1, 2"))) == 6
    assert "is not swept: it has one value at --set" in launch(tmp_path, "job.cfg", single).stderr
