import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.tools import CORPUS

ROOT = CORPUS.parent


def test_a_wheel_has_every_module_and_works_outside_the_checkout(tmp_path):
    copy, site = tmp_path / "copy", tmp_path / "site"
    for name in ("glslopt", "passes"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    expected = {path.relative_to(copy / "glslopt") for path in copy.glob("glslopt/**/*.*")}
    expected |= {path.relative_to(copy) for path in copy.glob("passes/**/*.py")}
    install = ["pip", "install", "-q", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([sys.executable, "-m", *install, "--target", site, copy], check=True)

    assert {path.relative_to(site / "glslopt") for path in site.glob("glslopt/**/*.*")} == expected
    assert Path("py.typed") in expected and not (site / "passes").exists()
    script = "import glslopt, sys; print(glslopt.passes.__file__, 'numpy' in sys.modules)"
    environment = {**os.environ, "PYTHONPATH": str(site)}
    found = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert found.split() == [str(site / "glslopt" / "passes" / "__init__.py"), "False"]
