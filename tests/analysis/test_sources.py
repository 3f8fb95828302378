"""The summary and the report, on objectives that are no draw from the prior."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tvbo_analysis import load, tables
from tvbo_analysis.cli import main as report
from tvbo_analysis.figures import topics
from tvbo_analysis.figures.grouping import along_sweep, by_policy

from support.figures import line, plots
from support.printed import printed_rows
from support.runner import ROOT, job_text, launch

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

MARKOV = {"kernel": "markov", "epsilon": 0.1}
NAMES = ["north", "$x^2$", "south", "_east"]
FEW = "--set=study.replications=4"


def write_table(path, empty_rows=()):
    """Gives the 20 rows that follow the 10 for training."""
    table = pd.DataFrame(np.random.default_rng(1).normal(50, 9, (30, 4)), columns=NAMES)
    table.iloc[[12, 29], 2] = table.iloc[list(empty_rows)] = np.nan
    table.to_csv(path, index=False, na_rep="NA")
    return table[10:].to_numpy()


def table_job(files, space=None, **keys):
    return job_text(
        study={"replications": 5, "trace": "full", **keys},
        objective={"source": "table", "file": files, "train": 10},
        space=space or {"domain": "empirical"},
        time=MARKOV,
        policy={"beta": "1, 4"},
    )


def test_the_yardsticks_are_summarised_printed_and_drawn(run, drawn, tmp_path):
    write_table(tmp_path / "t.csv")
    path = run(table_job("t.csv", n=12))
    with load(path) as results:
        f, row = results.read(1)["objective"].to_numpy(), results.summary.loc[1]
        shown = tables.summary_table(results).loc[1]
        panels = {
            name: drawn(results, name).axes[0] for name in ("average", "regret-log", "sweep1")
        }
    regrets = np.nanmax(f, axis=2, keepdims=True) - f
    uniform = np.nanmean(regrets, axis=2, keepdims=True)
    fixed = np.where(np.isnan(regrets), uniform, regrets).mean(axis=1).min(axis=1)
    _, printed = printed_rows(launch(tmp_path, "--status", path).stdout)
    for name, title, label, values in [
        ("fixed_regret", "best fixed", "best fixed candidate", fixed),
        ("uniform_regret", "uniform", "uniform choice", uniform.mean(axis=(1, 2))),
    ]:
        mean, error = values.mean(), values.std(ddof=1) / np.sqrt(5)
        assert_allclose([row[name], row[f"{name}_se"]], [mean, error])
        assert printed[f"{title} choice"] == f"{mean:.3g}"
        assert shown[title] == tables.estimate_text(mean, error)
        assert_allclose(line(panels["average"], label).get_ydata(), mean)
        assert_allclose(line(panels["sweep1"], label).get_ydata(), mean)
        assert_allclose(line(panels["regret-log"], label).get_xydata()[-1], [12, 12 * mean])


def test_a_trace_shows_gaps_and_names(run, drawn, tmp_path):
    played = write_table(tmp_path / "t.csv", empty_rows=[15])
    with load(run(table_job("t.csv"))) as results:
        (axes,) = plots(drawn(results.select(cell=0), "trace"))
    image = axes.collections[0].get_array().reshape(4, 20).T
    assert_allclose(image.filled(np.nan), played)
    assert [label.get_text() for label in axes.get_yticklabels()] == NAMES
    filled = np.delete(np.arange(20), 5)
    best = np.column_stack([filled + 1, np.nanargmax(played[filled], axis=1)])
    assert_array_equal(line(axes, "maximiser").get_xydata(), best)


def test_names_come_with_the_prior_mean_even_without_a_trace(run, tmp_path):
    write_table(tmp_path / "t.csv")
    with load(run(table_job("t.csv", trace="no"))) as results:
        means = results.read(0).set_index(candidate="label")["prior_mean"]
        assert_allclose(means.loc["south"], pd.read_csv(tmp_path / "t.csv")["south"][:10].mean())


def test_empty_rows_give_a_tick_to_one_table_and_the_other_is_still_drawn(run, drawn, tmp_path):
    write_table(tmp_path / "full.csv")
    write_table(tmp_path / "holes.csv", empty_rows=[15, 16])
    path = run(table_job("full.csv, holes.csv"))
    with load(path) as results:
        full, holes = drawn(results, "sweep1").axes
        summary = results.summary
        assert (results.varied, len(drawn(results, "pairs").axes)) == (
            ["objective_file", "policy_beta"],
            2,
        )
    assert (full.get_title(), holes.get_title()) == ("full.csv", "holes.csv")
    assert_allclose(full.get_lines()[-1].get_ydata(), summary["mean_regret"][:2])
    (only,) = holes.get_lines()  # Its yardsticks are per row with a value, unlike held regret.
    assert_allclose(only.get_ydata(), summary["held_regret"][2:])
    assert report([str(path), "-o", str(tmp_path / "report"), "--max-figures=0"]) == 0


def test_two_objectives_never_share_a_panel_and_only_a_draw_has_a_class(run):
    job = job_text(
        study={"n": 10, "replications": 2},
        objective_draw={},
        objective_jump={"changes": 5},
        objective_test={"source": "function", "function": "ackley, schwefel, rastrigin"},
        space={"points": 8},
        time={"kernel": "rbf", "lengthscale": "1, 2"},
    )
    with load(run(job)) as results:
        for cells in results, results.select(objective="test"):
            for group in by_policy(cells) + along_sweep(cells, "time_lengthscale"):
                rows = cells.parameters.loc[group.cells]
                assert len(rows[["objective", "objective_function"]].drop_duplicates()) == 1
        assert list(results.from_prior()) == [0, 1]
        assert {t.name for t in topics(results)} == {
            "average",
            "regret-log",
            "regret-linear",
            "sweep1",
        }
        summary, growth = tables.summary_table(results), tables.growth_table(results)
        for column in "class", "floor", "upper":
            assert list(summary[column] != "") == [True] * 2 + [False] * 8
        assert list(growth["cell"]) == ["0", "1"]


@pytest.mark.parametrize(("clock", "expected"), [({}, [4, 7]), ({"tick": 0.25}, [2, 3.5])])
def test_changes_are_marked_on_an_axis_of_steps_or_of_time(run, drawn, clock, expected):
    keys = {"n": 10, "delta": 0.5, "replications": 2, "trace": "full", **clock}
    job = job_text(
        study=keys, objective={"changes": "2, 3.5, 99"}, space={"points": 8}, time=MARKOV
    )
    with load(run(job)) as results:
        for topic, places in ("regret-linear", expected), ("trace", [2, 3.5]):
            lines = drawn(results, topic).axes[0].get_lines()
            marks = [one for one in lines if "change" in (one.get_gid(), one.get_label())]
            assert [mark.get_xdata()[0] for mark in marks] == places


def test_a_map_covers_named_points_far_outside_the_unit_square(run, drawn, tmp_path):
    played = write_table(tmp_path / "t.csv")
    points = np.array([[0, 0], [300, 20], [40, 200], [250, 180]]) + np.array([5e8, -7e8])
    sites = pd.DataFrame(points, pd.Index(NAMES, name="name"), ["x", "y"])
    sites.to_csv(tmp_path / "sites.csv")
    space = {"dimension": 2, "points_file": "sites.csv", "lengthscale": 100}
    with load(run(table_job("t.csv", space))) as results:
        _, visits, last = plots(drawn(results.select(cell=0), "maps"))
    image, (left, right, bottom, top) = last.images[0].get_array(), last.images[0].get_extent()
    shares = (points - [left, bottom]) / [right - left, top - bottom]
    columns, rows = (shares * len(image)).astype(int).T
    assert_allclose(image[rows, columns].filled(np.nan), played[-1])
    assert [text.get_text() for text in visits.texts] == NAMES


@pytest.mark.parametrize(
    ("job", "winner"),
    [("sensors", "varying"), ("functions", "varying"), ("sudden-change", "trigger")],
)
def test_each_job_shows_static_gp_ucb_losing_and_claims_no_theory(run, tmp_path, job, winner):
    path = run(ROOT / f"jobs/{job}.cfg", FEW)
    with load(path) as results:
        regrets = results.summary.set_index("policy")["mean_regret"]
        assert np.all(regrets[["static"]].to_numpy() > regrets[[winner]].to_numpy())
    assert report([str(path), "-o", str(tmp_path / "report"), "--max-figures=0"]) == 0
    shown = (tmp_path / "report/index.html").read_text("utf-8").partition('id="job"')[0]
    shown += launch(tmp_path, "--status", path).stdout
    for claim in "Table 1", "Thm", "broadband", "low-rank", "floor", "upper", "Bounds", "xponent":
        assert claim not in shown
    assert not (tmp_path / "report/table1.tex").exists()
