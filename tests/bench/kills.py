"""Kills many live runs, and checks that every finished study equals an unbroken one."""

import argparse
import tempfile
from pathlib import Path

from support.kills import survive_kills

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--kills", type=int, default=200)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    studies = survive_kills(Path(folder), options.kills, options.seed)
print(f"{options.kills} kills in {studies} studies: every file was true, and every study the same")
