"""The wheel, installed outside the checkout."""

import subprocess
import sys

from tests.support import REPOSITORY


def test_the_wheel_holds_all_that_it_needs(project, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, REPOSITORY], check=True, capture_output=True)
    (wheel,), site = tmp_path.glob("*.whl"), tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site]
    subprocess.run([*install, wheel], check=True, capture_output=True)
    for path in (
        "aioson/py.typed",
        "aioson/events/schema.json",
        "share/man/man1/aioson-memory-archive.1",
    ):
        assert (site / path).is_file()
    options = {"cwd": project.root, "env": {"PYTHONPATH": str(site)}, "text": True}
    where = subprocess.check_output(
        [sys.executable, "-c", "import aioson; print(aioson.__file__)"], **options
    )
    assert where.startswith(str(site))
    for program in (
        [site / "bin/aioson"],
        [site / "bin/aioson-memory"],
        [sys.executable, "-m", "aioson"],
    ):
        assert subprocess.check_output([*program, "report"], **options).startswith("wrote ")
