"""Policies against settings, and which of them cannot be told from the best."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .failures import comparable, final_regrets
from .parameters import symbol_of, texts_of
from .results import Results
from .tables import Bold, Table, estimate_text

LEVEL = 0.05
ROUNDING = 1e-9  # Differences below this share of the regrets are taken for rounding.
COLUMNS = ["regret", "regret_se", "p", "best", "compared"]
UNTESTED = (
    "† Not tested: the difference from the least mean is the same in every replication, or there "
    "is only one. It shows nothing about other data."
)
FAILURES = (
    "What any policy of a column failed is left out for all, so the column says nothing about "
    "those objectives. A policy that fails when its own run goes badly is still flattered."
)
NOT_COMPARED = "A policy with no value has failed too often to be compared."


def p_of_worse(own: "pd.Series[float]", other: "pd.Series[float]") -> float:
    """Of Student's paired, one-sided test that `own` has the greater mean.

    It is 1 if the two are equal throughout, and otherwise NaN if their difference does not vary.
    """
    from scipy.special import stdtr  # Loading SciPy would slow every import of the package.

    gaps = own - other
    rounding = ROUNDING * max(own.abs().max(), other.abs().max())
    if gaps.abs().max() <= rounding:
        return 1
    if gaps.max() - gaps.min() <= rounding:
        return math.nan
    return float(stdtr(len(gaps) - 1, -gaps.mean() * math.sqrt(len(gaps)) / gaps.std()))


def judge(regrets: "dict[int, pd.Series[float]]") -> pd.DataFrame:
    """The cells of one setting, each against the least mean on the replications that all have.

    The data pick that cell, so any ordered pair might have been tested, and the correction counts
    them all. A cell that has no replications is not judged, and takes none from the others.
    """
    shared = pd.DataFrame({cell: own for cell, own in regrets.items() if len(own)}).dropna()
    unjudged: tuple[Any, ...] = math.nan, math.nan, math.nan, False, 0
    rows = dict.fromkeys(regrets, unjudged)
    if len(shared):
        least, tests = shared[shared.mean().idxmin()], max(1, math.perm(shared.shape[1], 2))
        for cell in regrets.keys() & shared.columns:
            own = shared[cell]
            p = float(np.minimum(1, tests * p_of_worse(own, least)))
            rows[cell] = own.mean(), own.sem(), p, p >= LEVEL, len(own)
    return pd.DataFrame(list(rows.values()), list(rows), COLUMNS)


def _headline_regrets(results: Results, number: int) -> "pd.Series[float]":
    """Of each replication: held regret per unit of time, or else regret per step."""
    regrets = final_regrets(results, number)
    return regrets["held_regret" if "held_regret" in regrets else "mean_regret"]


def compare(results: Results) -> pd.DataFrame:
    """A row for each cell that has a replication done or failed.

    It has the varied keys; `regret` and `regret_se` over the `compared` replications, which all
    the cells of its setting have done; the corrected `p` of the test that it is worse than the
    least mean there, or NaN if there is no test; `best`, which is true if that is at least 5%; and
    the number of its replications that `failed`.
    """
    design, narrowed, progress = results.design, comparable(results), results.progress()
    settings = [
        judge({cell: _headline_regrets(narrowed, cell) for cell in cells})
        for cells in design.split(results, design.setting_keys)
    ]
    judged = pd.concat(settings or [judge({})]).assign(failed=progress["failed"])
    started = progress["done"] + progress["failed"] > 0
    return results.parameters.loc[started, results.varied].join(judged).rename_axis("cell")


def _entry(row: "pd.Series[Any]") -> str:
    text = estimate_text(row["regret"], row["regret_se"])
    if text and math.isnan(row["p"]):
        text += " †"
    if row["failed"]:
        text = f"{text} ({row['failed']} failed)".lstrip()
    return Bold(text) if row["best"] else text


@dataclass(frozen=True)
class Comparison:
    table: Table
    notes: list[str]


def comparison_table(results: Results) -> Comparison | None:
    """A row for each policy and a column for each setting; None with only one policy."""
    design = results.design
    settings = design.split(results, design.setting_keys)
    if max(map(len, settings)) < 2:
        return None
    judged = compare(results)
    entries = {cell: _entry(row) for cell, row in judged.iterrows()}
    measure = "Held regret per unit of time" if results.has_tick else "Regret per step"
    head = []
    for key in design.setting_keys:
        texts = dict(zip(results, texts_of(results.parameters, key), strict=True))
        head.append([symbol_of(key), *(texts[cells[0]] for cells in settings)])
    columns = {cell: index for index, cells in enumerate(settings) for cell in cells}
    body = []
    for cells in design.split(results, design.policy_keys):
        row = {columns[cell]: entries.get(cell, "") for cell in cells}
        name = design.label(cells[0], design.policy_keys)
        body.append([name, *(row.get(index, "") for index in range(len(settings)))])
    compared = judged["compared"]
    if judged["failed"].any() or (compared < results.progress()["done"][judged.index]).any():
        counts = (compared.reindex(cells, fill_value=0).max() for cells in settings)
        body.append(["replications compared", *map(str, counts)])
    notes = [
        f"{measure}, ± one standard error, on the replications that all the policies of a column "
        "have done.",
        "Bold marks each column's least mean and those not significantly worse, by one-sided "
        f"paired t-tests at {LEVEL:.0%} with Bonferroni's correction for all the ordered pairs in "
        "the column.",
    ]
    if (judged["p"].isna() & (compared > 0)).any():
        notes.append(UNTESTED)
    if judged["failed"].any():
        notes.append(FAILURES)
    if judged["failed"][compared == 0].any():
        notes.append(NOT_COMPARED)
    return Comparison(Table(head or [["policy", measure.lower()]], body), notes)
