"""What the wheel carries."""

import shutil
import subprocess
import sys
import zipfile

from support.runner import ROOT


def test_the_wheel_carries_the_projects_licence(tmp_path):
    leftovers = shutil.ignore_patterns("build", "dist", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT / "analysis", tmp_path / "analysis", ignore=leftovers)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True)
    (path,) = source.glob("dist/*.whl")
    with zipfile.ZipFile(path) as wheel:
        (name,) = (name for name in wheel.namelist() if name.endswith("/LICENSE"))
        licence = wheel.read(name).decode()
    assert licence == (ROOT / "LICENSE").read_text().partition("\nNote on binaries")[0]
