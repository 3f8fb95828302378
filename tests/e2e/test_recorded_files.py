"""Tables, covariances and named points as NumPy and pandas save them, and the domains they give."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support.replay import replay
from support.runner import cells, job_text, launch, study

MARKOV = {"kernel": "markov", "epsilon": 0.1}
TRACED = {"replications": 1, "trace": "full"}
NAMES = ["Ayr", "Dún Laoghaire", "x, y", "NA", "Birr"]


def frame(rows=30, gaps=0.0, names=NAMES):
    random = np.random.default_rng(2)
    values = random.normal(size=(rows, len(names))) @ random.normal(size=(len(names),) * 2) + 20
    values[random.random(values.shape) < gaps] = np.nan
    return pd.DataFrame(values, pd.date_range("2020-01-01", periods=rows, name="date"), names)


def labels_of(cell):
    return list(cell["label"].asstr())


def table_job(train, space=(("domain", "empirical"),), **keys):
    objective = {"source": "table", "file": "table.csv", "train": train, **keys}
    return job_text(study=TRACED, objective=objective, space=dict(space), time=MARKOV)


def run_matrix(folder):
    space = {"domain": "matrix", "file": "k.csv"}
    return cells(study(folder, job_text(study={**TRACED, "n": 20}, space=space, time=MARKOV)))[0]


WRITERS = {
    "pandas": (lambda t, path: t.to_csv(path), {}),
    "index": (lambda t, path: t.reset_index().to_csv(path), {}),
    "no_index": (lambda t, path: t.to_csv(path, index=False), {}),
    "spreadsheet": (
        lambda t, path: t.to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
        {},
    ),
    "marker": (lambda t, path: t.fillna(-9999).to_csv(path, sep="\t"), {"missing": -9999}),
    "turned": (lambda t, path: t.T.to_csv(path), {"transpose": "yes"}),
    "savetxt": (lambda t, path: np.savetxt(path, t, header=";".join(t), encoding="utf-8"), {}),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_table_is_read_to_the_bit_however_it_was_saved(tmp_path, writer):
    table = frame(gaps=0.2)
    table.iloc[17] = np.nan
    write, keys = WRITERS[writer]
    write(table, tmp_path / "table.csv")
    (cell,) = cells(study(tmp_path, table_job(10, **keys)))
    assert_array_equal(cell["objective"][0], table[10:])
    assert labels_of(cell) == NAMES


def test_the_first_and_last_labels_are_printed(tmp_path):
    frame()[::-1].to_csv(tmp_path / "table.csv")
    (tmp_path / "job.cfg").write_text(table_job(10))
    said = launch(tmp_path, "--check", "job.cfg").stderr
    assert "read 30 ticks of 5 series, with 0 gaps; ticks from `2020-01-30` to `2020-01-01`" in said


def test_a_long_table_is_refused_with_a_line_that_pivots_it(tmp_path):
    table = frame()
    long = table.reset_index().melt("date", var_name="town", value_name="heat")
    long.to_csv(tmp_path / "table.csv")
    with pytest.raises(RuntimeError, match=r'index="date", columns="town", values="heat"'):
        study(tmp_path, table_job(10))
    long.pivot(index="date", columns="town", values="heat").to_csv(tmp_path / "table.csv")
    (cell,) = cells(study(tmp_path, table_job(10)))
    assert_array_equal(cell["objective"][0], table[labels_of(cell)][10:])


def test_a_table_that_is_mapped_has_the_same_values_and_hash(tmp_path):
    """It is over 8 MiB, and ends with a page and with no line end."""
    values = frame(40).to_numpy()
    lines = [",".join(map(repr, row)) + " " * 250_000 for row in values.tolist()]
    text = "\n".join(lines).rstrip()
    text = " " * (-len(text) % 65536) + text
    (tmp_path / "table.csv").write_text(text)
    results = study(tmp_path, table_job(10))
    assert_array_equal(cells(results)[0]["objective"][0], values[10:])
    fnv = 0xCBF29CE484222325
    for byte in text.encode():
        fnv = (fnv ^ byte) * 0x100000001B3 & 2**64 - 1
    assert any(f"{fnv:016x}" in str(value) for value in results.attrs.values())


@pytest.mark.parametrize("train", [3, 300])
def test_an_empirical_covariance_is_numpys(tmp_path, train):
    """One series is constant, and three rows are fewer than the series."""
    table = frame(train + 20) + 1e6
    table.iloc[:train, 1] = 1e6 + 0.1
    table.to_csv(tmp_path / "table.csv")
    (cell,) = cells(study(tmp_path, table_job(train)))
    expected = np.cov(table[:train].T)
    assert_allclose(cell["space_covariance"] * cell["prior_variance"][()], expected, 0, 1e-8)
    assert not cell["space_covariance"][1].any()
    replay(cell)


def test_gaps_leave_a_covariance_where_the_pairwise_one_is_none(tmp_path):
    table = frame(gaps=0.25)
    table.to_csv(tmp_path / "table.csv")
    training = table[:12]
    assert np.linalg.eigvalsh(training.cov())[0] < -0.1
    (cell,) = cells(study(tmp_path, table_job(12)))
    found = cell["space_covariance"] * cell["prior_variance"][()]
    filled = training.fillna(training.mean())
    assert_allclose(found.diagonal(), training.var(), 1e-12)
    assert_allclose(found, filled.corr() * np.outer(training.std(), training.std()), 0, 1e-12)
    assert np.linalg.eigvalsh(found)[0] > -1e-12


def test_a_matrix_is_used_as_it_is(tmp_path):
    covariance = frame().cov()
    covariance[::-1].to_csv(tmp_path / "k.csv")
    cell = run_matrix(tmp_path)
    assert_allclose(cell["space_covariance"], covariance, 1e-15)
    assert labels_of(cell) == NAMES
    replay(cell)


def smooth(count=60):
    x = np.linspace(0, 1, count)
    return np.exp(-(np.subtract.outer(x, x) ** 2) / 0.08)


@pytest.mark.parametrize(
    ("form", "spread", "error"),
    [("%.2f", 0, 0.05), ("%.4f", 0, 5e-4), ("%.3g", 4, 0.03), ("%.18e", 4, 1e-12)],
)
def test_a_singular_matrix_survives_being_printed(tmp_path, form, spread, error):
    """The repair may move an entry by up to ten times the rounding."""
    deviations = np.logspace(-spread, spread, 60)
    scale = np.outer(deviations, deviations)
    np.savetxt(tmp_path / "k.csv", smooth() * scale, form)
    saved = np.loadtxt(tmp_path / "k.csv")
    assert np.linalg.eigvalsh(saved / scale)[0] < 0
    found = run_matrix(tmp_path)["space_covariance"][:]
    assert_array_equal(found.diagonal(), saved.diagonal())
    assert_allclose(found / scale, smooth(), 0, error)
    assert np.linalg.eigvalsh(found / scale)[0] > -1e-12


def test_a_matrix_from_single_precision_is_accepted(tmp_path):
    np.savetxt(tmp_path / "k.csv", smooth().astype(np.float32))
    assert_allclose(run_matrix(tmp_path)["space_covariance"], smooth(), 0, 1e-6)


def test_a_negative_eigenvalue_beyond_rounding_is_refused_with_its_size(tmp_path):
    np.savetxt(tmp_path / "k.csv", smooth() - 0.001 * np.eye(60), "%.6f")
    with pytest.raises(RuntimeError, match=r"k.csv: not positive semidefinite: .* from -0.001 to"):
        run_matrix(tmp_path)


SITES = pd.DataFrame(
    {"code": ["Birr", "Ayr", "S3"], "name": list("pqr"), "e": [-40, 35, 210], "n": [5, 90, 60]}
)


@pytest.mark.parametrize("titles", [("code", "name"), ("town", "county"), ("index", "county")])
def test_named_points_in_kilometres_are_matched_to_a_table(tmp_path, titles):
    table = frame(names=["Ayr", "S3", "Birr"])
    table.to_csv(tmp_path / "table.csv")
    SITES.to_csv(tmp_path / "sites.csv", index=False, header=[*titles, "e", "n"])
    space = {"dimension": 2, "points_file": "sites.csv", "lengthscale": 100}
    (cell,) = cells(study(tmp_path, table_job(10, space)))
    points = SITES[["e", "n"]].to_numpy()
    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    assert_allclose(cell["space_covariance"], np.exp(-squares / 2e4), 1e-12)
    assert_array_equal(cell["points"], points)
    assert_array_equal(cell["objective"][0], table[SITES["code"]][10:])
    assert labels_of(cell) == list(SITES["code"])


def test_what_assumes_the_unit_cube_allows_for_points_outside_it(tmp_path):
    SITES.to_csv(tmp_path / "sites.csv", index=False)
    plain = {"study": {**TRACED, "n": 9}, "time": MARKOV}
    space = {"dimension": 2, "points_file": "sites.csv"}
    with pytest.raises(RuntimeError, match=r"sites.csv:2: .* give a `lengthscale`"):
        study(tmp_path, job_text(space=space, **plain))
    space["lengthscale"] = 100
    function = {"source": "function", "function": "ackley"}
    with pytest.raises(RuntimeError, match=r"needs points in \[0, 1\]"):
        study(tmp_path, job_text(space=space, objective=function, **plain))
    shrunk = (SITES[["e", "n"]] + 40) / 250  # the longest side
    shrunk.to_csv(tmp_path / "shrunk.csv", index=False)
    bounds = []
    for file, side in (("sites.csv", 250), ("shrunk.csv", 1)):
        space = {"dimension": 2, "points_file": file, "lengthscale": 0.4 * side}
        policy = {"beta": "lipschitz", "lipschitz": 5 / side}
        job = job_text(space=space, policy=policy, **plain)
        bounds.append(cells(study(tmp_path, job))[0]["upper_bound"][:])
    assert_allclose(*bounds, 1e-6)


def test_a_models_names_must_be_the_tables_where_the_space_has_none(tmp_path):
    table = frame()
    table.to_csv(tmp_path / "table.csv")
    np.savetxt(tmp_path / "bare.csv", np.eye(len(NAMES)))
    job = job_text(
        study=TRACED,
        objective={"source": "table", "file": "table.csv"},
        space={"domain": "matrix", "file": "bare.csv"},
        space_named={"domain": "matrix", "file": "k.csv", "run": "no"},
        time=MARKOV,
        policy={"model_space": "named"},
    )
    table[NAMES[::-1]].corr().to_csv(tmp_path / "k.csv")
    with pytest.raises(RuntimeError, match=f"its candidate 0 is `{NAMES[-1]}`, not `{NAMES[0]}`"):
        study(tmp_path, job)
    table.corr().to_csv(tmp_path / "k.csv")
    assert_allclose(cells(study(tmp_path, job))[0]["model_space_covariance"], table.corr(), 1e-12)
