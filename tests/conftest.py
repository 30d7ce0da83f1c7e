import os
import sys
from pathlib import Path

import pytest

from aioson.memory.core.actors import MARKERS

pytest.register_assert_rewrite("tests.support", "tests.soak", "tests.soak_team")

from tests.support import Folder  # noqa: E402


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Curator\nemail = curator@example.com\n[init]\ndefaultBranch = main\n"
    )
    for name in list(os.environ):
        if name.startswith(
            ("GIT_", "XDG_", "AIOSON_RUNTIME", "AIOSON_TEAM_URL", "PG", "NO_COLOR", *MARKERS)
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # or else each `init` would fetch the model
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return home


@pytest.fixture
def empty(tmp_path):
    return Folder(tmp_path / "empty")


@pytest.fixture
def project(tmp_path):
    folder = Folder(tmp_path / "my project")
    (folder / ".aioson").mkdir()
    return folder


@pytest.fixture
def repository(project):
    project.git("init", "-q")
    project.rule("auth", "Check the audience.\n")
    project.commit()
    return project


@pytest.fixture
def clock(monkeypatch):
    """Sets the time that this process's operations see; None is the real time again."""
    from aioson.text import times

    real = times.now
    return lambda time: monkeypatch.setattr(
        times, "now", (lambda: times.parse(time)) if time else real
    )
