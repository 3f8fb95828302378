"""Tables and figures when replications fail, when they are all the same, and in extreme units."""

import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from test_report import report
from tvbo_analysis import compare, comparison, load, plot, tables, tuned

from conftest import result_in
from support.checksums import sum_again
from support.figures import line
from support.printed import printed_rows
from support.runner import ROOT, job_text, launch

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

STEPS, ALL = 10, np.arange(40)
SMALL = {"space": {"points": 12}, "time": {"kernel": "markov", "epsilon": 0.03}}
JOB = job_text(
    study={"n": STEPS, "replications": len(ALL), "noise_variance": "0.01, 0.02"},
    **SMALL,
    policy_tuned={"beta": "20, 90"},
    policy_mine={"beta": 70},
    policy_other={"acquisition": "random"},
)
# These cells make up the first setting. The second setting never has failures.
LOW, HIGH, MINE, OTHER = SETTING = [0, 2, 4, 6]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return result_in(tmp_path_factory.mktemp("failures"), JOB)


def ends_of(path, name="cumulative_regret"):
    with h5py.File(path) as file:
        return np.array([cell[name][:, -1] for cell in file["cells"].values()])


def with_flags(source, folder, failed, pending=None):
    """A copy in which these replications of these cells are not done. A merge summarises it."""
    with h5py.File(shutil.copy(source, folder / "edited.h5"), "r+") as file:
        file.attrs.modify("complete", 0)
        for flag, cells in (2, failed), (0, pending or {}):
            for number, rows in cells.items():
                file[f"cells/{number:04d}/status"][np.sort(rows)] = flag
                sum_again(file[f"cells/{number:04d}"])
    return folder / "job.h5", launch(folder, "--merge", "job.h5", "edited.h5").stdout


def test_a_policy_that_fails_on_the_hard_objectives_wins_nowhere(whole, tmp_path, drawn):
    regrets = ends_of(whole) / STEPS
    easy, hard = np.split(np.argsort(regrets[MINE]), [12])
    path, printed = with_flags(whole, tmp_path, {MINE: hard})
    fair = regrets[:, easy].mean(axis=1)
    with load(path) as results:
        own, judged = results.summary["mean_regret"], compare(results)
        cells = results.select(noise_variance=0.01, policy=["tuned", "mine"])
        (curves,), (sweep,) = plot.average(cells), plot.sweep(cells, "policy_beta")
        verdict, (main, _) = tuned(results), plot.tuned(results)
        without = compare(results.select(policy=["tuned", "other"]))
    assert_allclose(own[[LOW, MINE]], [regrets[LOW].mean(), fair[MINE]])
    assert own[MINE] < own[LOW]
    assert_allclose(judged["regret"][SETTING], fair[SETTING])
    assert list(verdict["best"][:2]) == [True, False]
    assert list(verdict["failed"]) == [0, 28, 0, 0, 0, 0]
    assert_allclose(line(main, "other").get_ydata()[-1], fair[OTHER])
    assert list(judged["failed"]) == [0, 0, 0, 0, 28, 0, 0, 0]
    assert list(judged["compared"]) == [12, 40] * 4
    assert list(without["compared"]) == [40] * 6

    for name, cell in ("tuned, β = 20", LOW), ("mine, β = 70", MINE):
        assert_allclose(line(curves, name).get_ydata()[-1], fair[cell])
    assert_allclose(line(sweep, "tuned").get_ydata(), fair[[LOW, HIGH]])
    assert_allclose(line(sweep, "mine").get_ydata(), fair[MINE])
    assert "Failed replications: 28" in curves.figure.texts[0].get_text()

    assert [row["failed"] for row in printed_rows(printed)] == [*"----", "28", *"---"]
    assert tables.FAILED in printed
    assert tables.DIFFERENCES in printed
    page = report(path, tmp_path, "--max-figures=0")
    assert "28" in page.tables["summary"][MINE]
    assert "28" in page.tables["growth"][MINE]
    assert page.tables["comparison"][1][1].endswith("(28 failed)")
    assert page.tables["comparison"][-1] == ["replications", "12", "40"]
    assert page.text.count(tables.FAILED) == 2
    for name, text in ("summary", " & 28 & "), ("table1", " & 28 & "), ("comparison", "28 failed"):
        assert text in (tmp_path / f"{name}.tex").read_text()


@pytest.mark.parametrize(
    ("failed", "pending", "kept", "left_out"),
    [
        pytest.param({HIGH: ALL[:9], MINE: ALL[30:]}, {}, ALL[9:30], [], id="in two cells"),
        pytest.param({MINE: ALL, OTHER: ALL[:5]}, {}, ALL[5:], [MINE], id="always"),
        pytest.param({LOW: ALL}, {}, ALL, [LOW], id="always, in the best value"),
        pytest.param({MINE: ALL[3:]}, {}, ALL, [MINE], id="nearly always"),
        pytest.param({MINE: ALL[4:]}, {}, ALL[:4], [], id="all but a tenth"),
        pytest.param({MINE: ALL[:22], OTHER: ALL[22:]}, {}, ALL[:22], [MINE], id="disjoint"),
        pytest.param(dict.fromkeys(SETTING, ALL[3:]), {}, ALL[:3], [], id="the same in all"),
        pytest.param({MINE: ALL[:4]}, {MINE: ALL[12:]}, ALL[4:12], [], id="in a shorter cell"),
        pytest.param({MINE: ALL[:4]}, {OTHER: ALL[12:]}, ALL[4:], [], id="in a longer cell"),
        pytest.param({}, {OTHER: ALL}, ALL, [OTHER], id="none, and a cell not begun"),
    ],
)
def test_the_program_and_the_package_leave_out_the_same(
    whole, tmp_path, failed, pending, kept, left_out
):
    regrets = ends_of(whole) / STEPS
    path, _ = with_flags(whole, tmp_path, failed, pending)
    with load(path) as results:
        summary, judged, verdict = results.summary, compare(results), tuned(results)
        (main,) = plot.tuned(results.select(noise_variance=0.01))
    values = [cell for cell in (LOW, HIGH) if cell not in left_out]
    picks = [
        min(values, key=lambda cell: regrets[cell, kept[kept % 2 != half]].mean())
        for half in (0, 1)
    ]
    baseline = np.where(ALL % 2, regrets[picks[1]], regrets[picks[0]])
    rows = {c: np.setdiff1d(kept, pending.get(c, [])) for c in SETTING if c not in left_out}
    common = min(rows.values(), key=len)
    for cell, own in rows.items():
        assert_allclose(judged["regret"][cell], regrets[cell, common].mean())
        if picks != [cell, cell]:
            found = summary.loc[cell, ["pairs", "regret_difference"]].astype(float)
            assert_allclose(found, [len(own), (regrets[cell] - baseline)[own].mean()])
    assert summary["regret_difference"][left_out].isna().all()
    assert judged["regret"].reindex(left_out).isna().all()
    verdict = verdict[verdict["noise_variance"] == 0.01].dropna(subset="value")
    assert_allclose([one.get_ydata()[-1] for one in main.lines], verdict["value"])
    assert summary["pairs"][MINE + 1] == judged["compared"][MINE + 1] == len(ALL)


def test_a_policy_that_alone_has_begun_is_not_called_the_best(whole, tmp_path):
    path, _ = with_flags(whole, tmp_path, {}, dict.fromkeys([HIGH, MINE, OTHER], ALL))
    page = report(path, tmp_path, "--max-figures=0")
    assert [row[1][0] for row in page.tables["comparison"][:3]] == ["0", "–", "–"]
    assert (tmp_path / "comparison.tex").read_text().count("textbf") == 1  # in the other setting
    assert comparison.UNFINISHED in page.text
    assert "Only 1 of the 2 settings are ranked" in page.text


def test_each_clock_is_a_setting_and_a_difference_across_two_heeds_both(run, tmp_path):
    study = {"horizon": 4, "tick": 0.5, "delta": "0.5, 1", "replications": 12}
    source = run(job_text(study=study, **SMALL, policy_first={}, policy_second={"beta": 9}))
    held = ends_of(source, "held_regret") / 4
    path, _ = with_flags(source, tmp_path, {2: ALL[:3], 3: ALL[10:12]})
    with load(path) as results:
        differences = results.summary["held_regret_difference"]
        (axes,) = plot.held_rate(results.select(delta=1))
    gaps = (held[1] - held[0])[3:10], (held[2] - held[0])[3:], (held[3] - held[1])[:10]
    assert_allclose(differences[1:], [gap.mean() for gap in gaps])
    assert_allclose(axes.lines[0].get_ydata()[-1], held[1, :10].mean())


def test_replications_that_are_all_the_same_are_not_tested(run, tmp_path):
    job = job_text(
        study={"noise_variance": 0, "replications": 7},
        objective={"source": "table", "file": ROOT / "configs/data/sensors.csv", "train": 432},
        space={"domain": "empirical"},
        time=SMALL["time"],
        policy_a={"beta": 3.9, "model_noise_variance": 0.01},
        policy_b={"beta": 4, "model_noise_variance": 0.01},
    )
    path = run(job)
    assert np.ptp(ends_of(path), axis=1).tolist() == [0, 0]
    with load(path) as results:
        judged = tuned(results).sort_values("value")
    assert judged[["best", "contender", "tested"]].to_numpy().tolist() == [[1, 1, 1], [0, 0, 0]]
    page = report(path, tmp_path, "--max-figures=0")
    entries = [page.tables["comparison"][row][1] for row in judged.index]
    assert entries == [f"{judged['value'].min():.3g}", f"{judged['value'].max():.3g} †"]
    assert comparison.UNTESTED in page.text
    assert r"$^\dagger$ Not tested" in (tmp_path / "comparison.tex").read_text()
    assert tables.CONSTANT in page.text
    assert tables.CONSTANT in launch(tmp_path, "--status", path).stdout


@pytest.mark.parametrize("unit", [1e-10, 1e-7, 1e25])
def test_extreme_regrets_have_the_terminals_digits_and_an_exponent(run, tmp_path, unit):
    np.savetxt(tmp_path / "t.csv", unit * np.random.default_rng(3).random((30, 4)), delimiter=",")
    job = job_text(
        study={"replications": 9},
        objective={"source": "table", "file": "t.csv", "header": "no"},
        space={"points": 4},
        time={"kernel": "constant"},
        policy_random={"acquisition": "random"},
        policy_ucb={},
    )
    path = run(job)
    regrets = ends_of(path)[0] / 30
    printed = printed_rows(launch(tmp_path, "--status", path).stdout)[0]["regret per step"]
    value, error = map(float, printed.split(" ± "))
    assert_allclose([value, error], [regrets.mean(), stats.sem(regrets)], 0, 0.05 * error)
    shown = report(path, tmp_path, "--max-figures=0").tables["comparison"][0][1]
    numbers = shown.replace("×10", "e").translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
    assert list(map(float, numbers.split(" ± "))) == [value, error]
    for name in "summary", "comparison":
        assert printed.partition("e")[0] + r"$\times$10$^" in (tmp_path / f"{name}.tex").read_text()


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (3e-11, 2e-12, "3.00×10⁻¹¹ ± 2.0×10⁻¹²"),
        (-1e25, np.nan, "−1×10²⁵"),
        (1.23456e25, 3e21, "1.23456×10²⁵ ± 3.0×10²¹"),
        (2e-6, 3e-11, "2.000000×10⁻⁶ ± 3.0×10⁻¹¹"),
        (0.435, 2e-17, "0.435"),
        (-5000, 0, "−5000"),
        (0, 0, "0"),
    ],
)
def test_an_estimate_keeps_the_digits_that_its_error_allows(value, error, text):
    assert tables.estimate_text(value, error) == text
