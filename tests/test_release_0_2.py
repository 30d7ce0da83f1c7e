"""A store, its export and its team's files, as release 0.2.0 wrote them. Never change them."""

import gzip
import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import STORE
from tests.team.clones import TEAM, Clone

FIXTURE = Path(__file__).with_name("release_0_2")
EXPORT = (FIXTURE / "events.jsonl").read_bytes()
EVENTS = [json.loads(line) for line in EXPORT.splitlines()]
EXPECTED = json.loads((FIXTURE / "expected.json").read_text("utf-8"))


@pytest.fixture
def clone(tmp_path):
    made = Clone(tmp_path)
    shutil.copytree(FIXTURE / "team", made / TEAM)
    made.write(".aioson/config/team.json", (FIXTURE / "team.json").read_bytes())
    with closing(made.api):
        yield made


def listed(rows):
    return list(map(list, rows))


def assert_knows_what_the_team_knew(clone):
    assert listed(clone.learnings()) == EXPECTED["learnings"]
    assert (clone.api.team_status().digest, clone.skipped()) == (EXPECTED["digest"], [])
    disputed = [it for it in clone.api.review().items if it.kind == "disputed"]
    assert [[it.ids, [one.reason for one in it.disputes]] for it in disputed] == EXPECTED[
        "disputes"
    ]
    assert clone.found("tunnel") == ["staging-needs-the-tunnel"]
    assert clone.found("tabs") == []  # it was withdrawn


@pytest.mark.parametrize("source", ["store", "export"])
def test_it_opens_whole_and_can_be_continued(clone, source):
    if source == "store":
        clone.write(STORE, gzip.decompress((FIXTURE / "events.sqlite.gz").read_bytes()))
    else:
        clone.run("events:import", "--from=-", stdin=EXPORT)
    assert clone.run("events:export").stdout == EXPORT
    query = "SELECT id, event_type, agent_name, created_at FROM execution_events ORDER BY id"
    assert listed(clone.sql(query)) == EXPECTED["executions"]
    assert listed(clone.story("rule:auth")) == EXPECTED["auth"]
    (delivery,) = (it["data"] for it in EVENTS if it["type"] == "aioson.delivered")
    told = clone.json("context:history", "--session=a1")["entries"]
    assert delivery["text"] in [it["text"] for it in told]
    assert_knows_what_the_team_knew(clone)
    clone.run("events:rebuild")
    assert_knows_what_the_team_knew(clone)
    clone.run("learning:add", "--title=Later")
    clone.run("events:verify", f"--expect-head={EVENTS[-1]['hash']}")


def test_the_team_files_alone_give_the_learnings(clone):
    assert_knows_what_the_team_knew(clone)
    clone.run("events:verify")
