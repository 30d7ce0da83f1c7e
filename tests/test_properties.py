"""What holds after any history."""

import pytest

from tests.histories import play, steps_of
from tests.support import FEATURES, Folder


@pytest.mark.parametrize("seed", range(25))
def test_tables_chains_and_the_disk_agree_with_the_log(project, seed):
    play(project, seed, steps=70)
    project.assert_sound()
    live = project.tables()
    with project.memory() as memory:
        memory.rebuild()
        assert memory.reconcile().changes == []
        listed = {(it.type, it.slug): it.status for it in memory.list_items()}
    assert project.tables() == live
    assert project.sql(
        "SELECT DISTINCT sum(end_at IS NULL) FROM evolution_log GROUP BY target_type, target_id"
    ) == [(1,)]
    for type, slug, what in project.sql(
        "SELECT target_type, target_id, event_type FROM evolution_log WHERE end_at IS NULL"
    ):
        if type != "feature" and what != "merged":
            assert (listed.get((type, slug)) == "archived") == (what == "archived"), (type, slug)
            assert ((type, slug) not in listed) == (what == "deleted"), (type, slug)
    assert project.events("distillation_failed") == []


@pytest.mark.parametrize("seed", range(4))
def test_replay_gives_each_moment_back_with_its_bytes(project, tmp_path, seed):
    moments = {}
    for memory in steps_of(project, seed, steps=40):
        memory.reconcile()
        files = {path: content for path, content in project.files().items() if path != FEATURES}
        moments[memory.tail(1)[0].sequence] = memory.list_items(), files
    with project.memory() as memory:
        for sequence, (items, files) in moments.items():
            then = Folder(tmp_path / str(sequence))
            assert memory.replay(sequence).items == items
            assert memory.replay(sequence, into=then.root).items == items
            assert then.files() == files
    then.assert_sound()
