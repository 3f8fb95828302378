"""What a study compares: its policies, the settings that they face, and the sweeps of each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from .parameters import SECTIONS, UNLIKE_OBJECTIVES, symbol_of, texter

SETTING_SECTIONS = [kind for kind in SECTIONS if kind != "policy"]
Values = dict[str, Any]


@dataclass(frozen=True)
class Design:
    """A key that goes `with` another tells no cells apart, so it is left out where it does."""

    text: Callable[[int, str], str]
    """Writes the value of a key in a cell."""
    policy_keys: list[str]
    """Those that vary and belong to a policy or its model, led by `policy` if it varies."""
    setting_keys: list[str]
    """The others that vary."""
    values: dict[int, Values]
    """For each cell, those of these keys that it uses."""
    swept: dict[int, set[str]]
    """For each cell, the keys that its own sections sweep."""

    def of(self, cell: int, keys: Iterable[str]) -> tuple[Any, ...]:
        """None stands for a key that the cell does not use."""
        return tuple(self.values[cell].get(key) for key in keys)

    def labeller(self, cell: int, keys: Iterable[str]) -> str:
        """Names a cell by some of its keys, such as `broadband, Δ = 0.1`."""
        return ", ".join(
            text if key in SECTIONS + UNLIKE_OBJECTIVES else f"{symbol_of(key)} = {text}"
            for key in keys
            if (text := self.text(cell, key))
        )

    def label(self, cell: int, keys: Iterable[str]) -> str:
        return self.labeller(cell, (key for key in keys if key in self.values[cell]))

    def split(self, cells: Iterable[int], keys: list[str]) -> list[list[int]]:
        """Into the sets that agree in these keys."""
        sets: dict[tuple[Any, ...], list[int]] = {}
        for cell in cells:
            sets.setdefault(self.of(cell, keys), []).append(cell)
        return list(sets.values())

    def varying(self, cells: list[int], keys: Iterable[str]) -> list[str]:
        return [key for key in keys if len(self.split(cells, [key])) > 1]

    def among(self, cells: list[int]) -> "Design":
        """Without the keys in which these cells agree."""
        policy, setting = (self.varying(cells, k) for k in (self.policy_keys, self.setting_keys))
        return replace(self, policy_keys=policy, setting_keys=setting)


def _is_of_policy(parameters: pd.DataFrame, key: str) -> bool:
    """A term is the model's if, in one setting, some policies have it and others do not."""
    if key.startswith("term_"):
        used = parameters[key].notna().groupby([parameters[kind] for kind in SETTING_SECTIONS])
        return bool(used.nunique().max() > 1)
    return key.startswith(("policy", "model_"))


def _varies(rows: list[Values], key: str) -> bool:
    return len({row[key] for row in rows if key in row}) > 1


def _follows(rows: list[Values], key: str, leader: str) -> bool:
    pairs = {(row.get(leader), row[key]) for row in rows if key in row}
    leading = {value for value, _ in pairs}
    return None not in leading and len(leading) == len(pairs)


def _drop_linked(rows: list[Values], keys: list[str], leaders: list[str]) -> None:
    """Of two keys that go with each other, the later is dropped."""
    for key in reversed(keys):
        others = [other for other in leaders if other != key]
        if _varies(rows, key) and any(_follows(rows, key, other) for other in others):
            for row in rows:
                row.pop(key, None)


def design_of(parameters: pd.DataFrame, varied: list[str]) -> Design:
    """Of all the cells of a file."""
    policy = [key for key in varied if _is_of_policy(parameters, key)]
    setting = [key for key in varied if key not in policy]
    values: dict[int, Values] = {cell: {} for cell in parameters.index}
    for key in varied:
        used = parameters[key].dropna()
        for cell, value in zip(used.index, used.tolist(), strict=True):
            values[cell][key] = value
    design = Design(texter(parameters), policy, setting, values, {})
    _drop_linked(list(values.values()), ["space", "time"], ["objective"])
    for cells in design.split(values, SETTING_SECTIONS):
        _drop_linked([values[cell] for cell in cells], setting, setting)
    for cells in design.split(values, SECTIONS):
        rows = [values[cell] for cell in cells]
        _drop_linked(rows, policy, varied)
        swept = {key for key in varied if _varies(rows, key)}
        design.swept.update({cell: swept & values[cell].keys() for cell in cells})
    return design.among(list(values))
