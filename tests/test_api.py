import subprocess
import sys

import pytest

from aioson import AiosonError, Memory
from aioson.errors import HumanOnly, NotFound


def test_importing_the_package_imports_nothing_else():
    code = "import sys; known = set(sys.modules); import aioson; print(set(sys.modules) - known)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'aioson'}\n"


def test_failures_are_typed_and_nothing_is_printed(project, capfd, monkeypatch):
    project.rule("a")
    notices = []
    with Memory(project.root, on_notice=notices.append) as memory:
        with pytest.raises(NotFound) as raised:
            memory.archive("rule:b", "why")
        assert isinstance(raised.value, AiosonError) and raised.value.reason == "target_not_found"
        assert memory.archive("rule:a", "why").action == "archived"
        monkeypatch.setenv("AIOSON_RUNTIME_HOOK", "1")
        for method, arguments in (
            ("archive", 2),
            ("restore", 1),
            ("promote", 1),
            ("edit_learning", 1),
            ("merge_learnings", 2),
            ("redact", 2),
        ):
            with pytest.raises(HumanOnly):
                getattr(memory, method)(*["x"] * arguments)
    assert (notices, capfd.readouterr()) == (['⚠ [memory] archiving rule "a": why'], ("", ""))


def test_one_may_write_while_iterating(project):
    project.learn("One")
    with project.memory() as memory:
        for row in memory.export_learnings():
            memory.add_learning(row["title"] + " more")
        for event in memory.events(types="learning_added"):
            memory.notify("info", "seen", event.subject)
    assert len(project.events("notified")) == 2


def test_a_long_lived_memory_outlives_git_clean(repository):
    with repository.memory() as memory:
        memory.add_learning("One")
        repository.git("clean", "-xdfq")
        memory.add_learning("Two")
    assert repository.json("learning:list")["total"] == 2
