"""A plug-in is a whole algorithm, in Python and in C: what it sees, and what its calls do."""

import pickle

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support.compare import assert_same
from support.runner import ROOT, cells, compile_c, job_text, launch, study

RBF = {"kernel": "rbf", "lengthscale": 1}


def mine(file="mine.py", **parameters):
    named = {f"parameter.{name}": value for name, value in parameters.items()}
    return {"acquisition": "plugin", "plugin": file, **named}


WINDOW = """
def score(view):
    if view.step > 50:
        view.forget(view.kept[0])
    return view.mean + (2 * view.variance) ** 0.5
"""


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=pytest.mark.long)])
def test_a_window_in_python_has_the_regret_of_the_built_in_one(tmp_path, ranks):
    (tmp_path / "mine.py").write_text(WINDOW)
    job = job_text(
        study={"n": 150, "delta": 0.1, "replications": 4},
        time_smooth=RBF,
        time_rough={"kernel": "markov", "epsilon": 0.01},
        policy_ours={"beta": 2, "forget": "window", "memory": 50},
        policy_mine=mine(),
    )
    found = cells(study(tmp_path, job, ranks=ranks))
    for ours, theirs in found[:2], found[2:]:
        assert_array_equal(theirs["cumulative_regret"], ours["cumulative_regret"])
        assert_array_equal(theirs["kept"], ours["kept"])


def test_forgetting_and_waiting_match_the_built_in_ones_while_learning_on_a_table(tmp_path):
    source = WINDOW.replace("50", "8").replace("    return", "    view.wait(0.7)\n    return")
    (tmp_path / "mine.py").write_text(source)
    values = np.random.default_rng(0).normal(50, 3, (90, 5)).round(2).astype(str)
    values[::3, 1] = values[::4, 2] = "NA"
    np.savetxt(tmp_path / "table.csv", values, "%s", ",", header="a,b,c,d,e", comments="")
    learning = {"learn": "all", "initial_points": 0}
    job = job_text(
        study={"n": 40, "tick": 0.5, "replications": 2, "trace": "yes"},
        objective={"source": "table", "file": "table.csv"},
        space={"points": 5},
        time=RBF,
        policy_ours={"beta": 2, "forget": "window", "memory": 8, "response_time": 0.7} | learning,
        policy_mine=mine() | learning,
    )
    ours, theirs = cells(study(tmp_path, job))
    for name in "choice", "forgotten_at", "learned_variance":
        assert_array_equal(theirs[name], ours[name])


WHOLE = """
import pickle

def start(view):
    view.state = []

def score(view):
    step = view.step
    if step > 10 and step % 3 > 0:
        view.forget(view.kept[7 * step % len(view.kept)])
    if step % 17 == 0:
        view.forget(step)
    if step > 5:
        view.wait(0.03 * (step % 4))

    pair, times = [1, step % 9], [view.time, view.times[-1] / 3 if step > 1 else 0]
    view.record("posterior", view.covariance(pair)[0, 1])
    view.record("prior", view.prior_covariance(pair, times)[0, 1])
    view.record("noise", view.noise_variance)

    names = "time kept choices observations times mean variance noise_variance".split()
    seen = {name: getattr(view, name) for name in names}
    seen["covariance"] = view.covariance(range(9))
    seen["prior"] = view.prior_covariance(pair, times), times
    seen["gram"] = view.prior_covariance(view.choices, view.times)
    view.state.append(seen)
    return view.mean + view.parameters["kappa"] * view.variance**0.5

def finish(view):
    with open("seen.pickle", "wb") as stream:
        pickle.dump((view.points, view.observations, view.state), stream)
"""


@pytest.mark.parametrize("engine", ["dense", "recursive"])
def test_the_view_is_the_textbooks_in_the_objectives_units_and_the_same_in_c(tmp_path, engine):
    (tmp_path / "mine.py").write_text(WHOLE)
    compile_c(ROOT / "tests/e2e/whole.c", tmp_path / "mine.so", "-shared", "-fPIC")
    run = {"n": 60, "delta": 0.1, "tick": 0.05, "replications": 1, "trace": "yes", "engine": engine}
    job = job_text(
        study=run,
        objective={"source": "function", "function": "rastrigin"},
        space={"points": 9, "lengthscale": 0.3},
        time=RBF,
        policy_python=mine(kappa=2),
        policy_c=mine("mine.so", kappa=2),
    )
    cell, in_c = cells(study(tmp_path, job))
    assert_same(cell, in_c)
    points, observations, steps = pickle.loads((tmp_path / "seen.pickle").read_bytes())
    centre, scale = cell["prior_mean"][0], cell["prior_variance"][()]
    assert scale > 10

    def kernel(x, t, other_x, other_t):
        distances = np.subtract.outer(points[x, 0], points[other_x, 0]) / 0.3
        return scale * np.exp(-(distances**2 + np.subtract.outer(t, other_t) ** 2) / 2)

    ticks = 1 + np.flatnonzero(cell["choice"][0] >= 0)
    gaps = [2 + (step > 5) * np.ceil(0.6 * (step % 4)) for step in range(len(ticks))]
    assert_array_equal(ticks, np.cumsum(gaps))
    x, t, y = cell["choice"][0][ticks - 1], 0.05 * ticks, cell["observation"][0][ticks - 1]
    assert_array_equal(observations, y)
    kept, everywhere = [], np.arange(9)
    for step, seen in enumerate(steps, 1):
        past, now, rows = slice(step - 1), np.full(9, t[step - 1]), np.array(kept, int) - 1
        assert seen["kept"].tolist() == kept
        assert_array_equal(
            [seen[k] for k in ("choices", "times", "observations")], [x[past], t[past], y[past]]
        )
        assert_allclose([seen["time"], seen["noise_variance"]], [now[0], 0.01 * scale])
        cross = kernel(x[rows], t[rows], everywhere, now)
        gram = kernel(x[rows], t[rows], x[rows], t[rows]) + 0.01 * scale * np.eye(len(rows))
        solved = np.linalg.solve(gram, cross)
        covariance = kernel(everywhere, now, everywhere, now) - cross.T @ solved
        assert_allclose(seen["mean"], centre + (y[rows] - centre) @ solved, 0, 1e-6 * scale**0.5)
        assert_allclose(seen["covariance"], covariance, 0, 1e-6 * scale)
        assert_allclose(seen["variance"], covariance.diagonal(), 0, 1e-6 * scale)
        (prior, times), pair = seen["prior"], [1, step % 9]
        assert_allclose(prior, kernel(pair, times, pair, times), 1e-11)
        assert_allclose(seen["gram"], kernel(x[past], t[past], x[past], t[past]), 1e-11)
        leaving = {
            kept[7 * step % len(kept)] if step > 10 and step % 3 else 0,
            step * (step % 17 == 0),
        }
        kept = [number for number in [*kept, step] if number not in leaving]
    assert cell["kept"][0, -1] == len(kept) < len(steps) - 15

    latest = np.searchsorted(ticks, 2 * cell["step"][:], "right") - 1
    assert_array_equal(cell["custom_prior"][0], [steps[i]["prior"][0][0, 1] for i in latest])


LAZY = """
#include <tvbo.h>
static int64_t choose(tvbo_view *view)
{
    view->record(view, "variance", view->variance[0]);
    return view->find_mean(view)[0] > 0;
}
const tvbo_plugin tvbo_acquisition_plugin = {TVBO_PLUGIN_VERSION, .choose = choose, ASK};
"""
# These are the structures of tvbo.h 0.2.0, with something else behind the plug-in's.
OLD = """
#include <stddef.h>
typedef struct { size_t a; void *b; size_t candidates, c; void *d; size_t step; double time;
                 const double *mean, *variance; } view;
static void score(view *v, double *scores)
{
    for (size_t x = 0; x < v->candidates; x++)
        scores[x] = v->mean[x] + __builtin_sqrt(2 * v->variance[x]);
}
const struct { int version; void (*score)(view *, double *); void *rest[3]; long behind; }
    tvbo_acquisition_plugin = {1, score, {0}, -1};
"""


def test_only_what_is_asked_for_is_computed_and_an_old_plugin_gets_everything(tmp_path):
    sources = {
        "lazy": LAZY.replace("ASK", ".on_demand = 1"),
        "eager": LAZY.replace("ASK", ""),
        "old": OLD,
    }
    for name, source in sources.items():
        (tmp_path / f"{name}.c").write_text(source)
        compile_c(tmp_path / f"{name}.c", tmp_path / f"{name}.so", "-shared", "-fPIC")
    policies = {f"policy_{name}": mine(f"{name}.so") for name in sources}
    job = job_text(study={"n": 30, "replications": 2}, time=RBF, **policies, policy={"beta": 2})
    lazy, eager, old, ucb = cells(study(tmp_path, job))
    assert_array_equal(lazy["custom_variance"], 0)
    assert eager["custom_variance"][:].min() > 0
    assert_array_equal(lazy["cumulative_regret"], eager["cumulative_regret"])
    assert_array_equal(old["cumulative_regret"], ucb["cumulative_regret"])


def test_an_objective_in_python_is_the_built_in_function(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\n"
        "def evaluate(points, time, parameters):\n"
        "    x = 2 * np.array([points[:, 0], np.full(len(points), time / 30)]) - 1\n"
        "    return (x**2 + parameters['a'] * (1 - np.cos(2 * np.pi * x))).sum(0)\n"
    )
    job = job_text(
        study={"n": 30, "replications": 2, "trace": "yes"},
        objective_ours={"source": "function", "function": "rastrigin", "bounds": "-1, 1"},
        objective_mine={
            "source": "plugin",
            "plugin": "mine.py",
            "parameter.a": 10,
            "goal": "minimum",
        },
        space={"points": 20},
        time=RBF,
    )
    ours, theirs = cells(study(tmp_path, job, ranks=2))
    assert_array_equal(theirs["choice"], ours["choice"])
    assert_allclose(theirs["observation"], ours["observation"], 0, 1e-12)


ON_THE_CUBE = """
import pickle

def start(view):
    view.state = []

def choose(view):
    points = view.random.random((3, 2))
    if view.step > 20:
        view.forget(view.kept[len(view.kept) // 2])
    seen = view.kept - 1, points, *view.predict(points), view.covariance(points)
    prior = view.prior_covariance(view.locations, view.times)
    view.state.append((*seen, view.covariance([0, 5]), prior))
    if view.step == 30 and view.parameters["case"]:
        mistakes = {1: [0.5, 1.5], 2: [float("nan"), 0], 3: [0.5]}
        return mistakes.get(view.parameters["case"]) or view.choices
    return 5 if view.step % 4 == 0 else points[0]

def finish(view):
    with open(f"seen{view.parameters['case']:.0f}.pickle", "wb") as stream:
        pickle.dump((view.points, view.locations, view.observations, view.state), stream)
"""


@pytest.mark.parametrize("engine", ["dense", "recursive"])
def test_under_a_continuous_search_it_sees_and_chooses_any_point(tmp_path, engine):
    (tmp_path / "mine.py").write_text(ON_THE_CUBE)
    job = job_text(
        study={"n": 30, "delta": 0.1, "replications": 1, "trace": "yes", "engine": engine},
        objective={"source": "function", "function": "hartmann3"},
        space={"dimension": 2, "points": 16, "lengthscale": 0.8, "search": "continuous"},
        time=RBF,
        policy={**mine(case="0, 1, 2, 3, 4"), "initial_points": 2},
    )
    (tmp_path / "job.cfg").write_text(job)
    messages = launch(tmp_path, "job.cfg").stderr
    causes = [
        "coordinate 1.5",
        "coordinate nan",
        "shape (1,), not 2 coordinates",
        "use `locations`",
    ]
    assert all(cause in messages for cause in causes), messages

    cell = cells(h5py.File(tmp_path / "job.h5"))[0]
    candidates, x, y, steps = pickle.loads((tmp_path / "seen0.pickle").read_bytes())
    assert_array_equal(cell["location"][0], x)
    centre, scale, t = cell["prior_mean"][0], cell["prior_variance"][()], 0.1 * np.arange(1, 31)

    def kernel(a, b):
        return scale * np.exp(-0.5 * (((a[:, None] - b) / [0.8, 0.8, 1]) ** 2).sum(2))

    past = np.column_stack([x, t])
    for i, (rows, points, mean, variance, covariance, of_candidates, prior) in enumerate(steps, 2):
        assert_array_equal(x[i], candidates[5] if i % 4 == 3 else points[0])
        now = np.column_stack([[*points, *candidates[[0, 5]]], np.full(5, t[i])])
        cross = kernel(past[rows], now)
        gram = kernel(past[rows], past[rows]) + 0.01 * scale * np.eye(len(rows))
        solved = np.linalg.solve(gram, cross)
        expected = kernel(now, now) - cross.T @ solved
        assert_allclose(mean, centre + (y[rows] - centre) @ solved[:, :3], 0, 1e-6 * scale**0.5)
        assert_allclose(variance, expected.diagonal()[:3], 0, 1e-6 * scale)
        assert_allclose(covariance, expected[:3, :3], 0, 1e-6 * scale)
        assert_allclose(of_candidates, expected[3:, 3:], 0, 1e-6 * scale)
        assert_allclose(prior, kernel(past[:i], past[:i]), 1e-11)


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (-1e9, 1), (0, 1e-12), (1e15, 1e7)])
def test_ucb_as_a_plugin_chooses_alike_in_any_units(tmp_path, offset, scale):
    (tmp_path / "mine.py").write_text("def score(v): return v.mean + (2 * v.variance) ** 0.5")
    noise = np.random.default_rng(0).normal(size=(120, 8))
    table = np.sin(np.arange(120)[:, None] / 15 + np.arange(8)) + 0.2 * noise
    job = job_text(
        study={"replications": 4, "trace": "yes"},
        objective={"source": "table", "file": "table.csv", "train": 40},
        space={"domain": "empirical"},
        time={"kernel": "matern", "nu": 1.5, "lengthscale": 10},
        policy_ours={"beta": 2},
        policy_mine=mine(),
    )
    np.savetxt(tmp_path / "table.csv", table)
    plain, _ = cells(study(tmp_path, job))
    np.savetxt(tmp_path / "table.csv", offset + scale * table)
    for cell in cells(study(tmp_path, job)):
        assert_array_equal(cell["choice"], plain["choice"])


# The scores of five candidates, and those of them that are tied.
TIES = {
    "[1, 1 - 1e-10, 1 - 1e-8, 0.6, 0.7]": {0, 1},
    "1e-6 * np.array([1, 1 - 1e-7, 1 - 1e-5, 0.6, 0.7])": {0, 1},
    "1 + 1e-11 * np.arange(5)": {4},
    "1e9 + np.array([0, 1e-3, 1e-3, -1, -2])": {1, 2},
    "1e9 + np.array([0, 1, -1e300, -1e300, -1e300])": {1},
    "np.ma.array([1e9, 1e9 + 1, 2e9, 0, 0], mask=[0, 0, 1, 0, 0])": {1},
    "[-1e-300, -2e-300, -np.inf, -1, -1.7e308]": {0},
    "[-1.7e308, -1.6e308, -np.inf, -np.inf, -np.inf]": {1},
    "[0.3, 0.1 + 0.2, 0.7 - 0.4, 0.3, 0.3]": {0, 1, 2, 3, 4},
    "[0, 0, -1e-30, -1, 0]": {0, 1, 4},
    "[np.inf, 1e308, np.inf, 0, -np.inf]": {0, 2},
    "[-np.inf] * 5": {0, 1, 2, 3, 4},
}


def test_ties_go_by_the_spread_of_the_scores_whatever_their_size(tmp_path):
    source = f"import numpy as np\nSCORES = [{', '.join(TIES)}]\n"
    source += "def score(view): return SCORES[(view.step - 1) % len(SCORES)]"
    (tmp_path / "mine.py").write_text(source)
    run = {"n": 60 * len(TIES), "replications": 1, "trace": "yes"}
    (cell,) = cells(
        study(tmp_path, job_text(study=run, space={"points": 5}, time=RBF, policy=mine()))
    )
    chosen = map(set, cell["choice"][0].reshape(-1, len(TIES)).T)
    assert dict(zip(TIES, chosen, strict=True)) == TIES
