"""Bit-for-bit comparison of results."""

from collections.abc import Collection

import h5py
from numpy.testing import assert_array_equal

from support.runner import cells


def assert_same(group: h5py.Group, other: h5py.Group, but: Collection[str] = ()) -> None:
    assert set(group) - set(but) == set(other) - set(but)
    for name in set(group) - {"seconds", "seconds_se", *but}:
        assert_array_equal(group[name][()], other[name][()], err_msg=name)


def assert_same_results(results: h5py.File, other: h5py.File) -> None:
    assert results.attrs["complete"] == other.attrs["complete"] == 1
    assert_same(results["summary"], other["summary"])
    for cell, other_cell in zip(cells(results), cells(other), strict=True):
        assert_same(cell, other_cell)
