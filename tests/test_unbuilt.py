import shutil
import subprocess
import sys

from support import ROOT


def test_an_unbuilt_clone_that_hides_the_installed_copy_says_so(tmp_path):
    shutil.copytree(
        ROOT / "recordio", tmp_path / "recordio", ignore=shutil.ignore_patterns("*.so", "__pycache__")
    )
    command = [sys.executable, "-c", "import recordio; recordio.Dataset"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert f"ImportError: {tmp_path}/recordio is recordio's source, which is not built" in result.stderr
