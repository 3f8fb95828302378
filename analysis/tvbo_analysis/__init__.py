"""Reads the result files of tvbo_mc as xarray data and pandas data frames."""

from .file import ResultFileError
from .results import Results, load

__all__ = ["ResultFileError", "Results", "load"]
