"""The rows of the program's registries, as the build lists them."""

import subprocess
from collections import defaultdict
from typing import NamedTuple

from support.runner import BUILD


class Row(NamedTuple):
    name: str
    traits: list[str]
    lines: str


def read_registries():
    terms, *rows = subprocess.check_output([BUILD / "tests/e2e/registries"], text=True).split("@ ")
    registries = defaultdict(list)
    for row in rows:
        title, lines = row.split("\n", 1)
        key, name, *traits = title.split()
        registries[key].append(Row(name, traits, lines))
    return terms, dict(registries)


TERMS, ROWS = read_registries()
