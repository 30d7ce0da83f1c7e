"""The SDK's client against a real server process."""

import asyncio
import sqlite3
import subprocess
from contextlib import closing

import pytest

from aioson.agents.clients import TOOLS
from tests.support import STORE, jsonl


def test_the_tools_are_typed_honest_and_for_agents_only(project):
    async def conversation(client, call):
        return (await client.list_tools()).tools

    tools = project.serve(conversation)
    assert {it.name: it.annotations.read_only_hint for it in tools} == {
        "memory_recall": False,
        "memory_search": False,
        "context_load": False,
        "learning_add": False,
        "learning_dispute": False,
        "memory_list": True,
        "memory_history": True,
    }
    assert tuple(it.name for it in tools) == TOOLS
    assert all(it.output_schema["properties"] and it.description for it in tools)


def test_a_conversation(project):
    project.rule("a", "\ufeffThe rule.")
    project.brain("b", n1="The node.")

    async def conversation(client, call):
        assert (await call("context_load", target="rule:a", agent="qa"))["text"] == "The rule."
        assert "The node." in (await call("context_load", target="brain:n1"))["text"]
        assert "target_not_found" in await call("context_load", target="rule:none")
        assert "would leave its folder" in await call("context_load", target="rule:../../x")
        for feature in "fg":
            assert (await call("learning_add", title="Pears", feature=feature))["sessions"] == 1
        project.run("learning:add", "--title=Plums")
        assert [it["id"] for it in (await call("memory_search", query="plums"))["results"]] == [
            "plums"
        ]
        assert project.sql("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]
        page = await call("memory_list", type="learning", limit=1, offset=1)
        assert ([it["slug"] for it in page["items"]], page["total"]) == (["plums"], 2)
        assert [it["agent"] for it in (await call("memory_history", id="rule:a"))["loads"]] == [
            "qa"
        ]

    project.serve(conversation)
    assert project.serve(lambda client, call: call("learning_add", title="Pears"))["sessions"] == 2


def test_an_unknown_argument_is_refused_and_an_absent_one_may_be_null(project):
    async def conversation(client, call):
        assert "'details'" in await call("learning_add", title="Pears", details="They ripen.")
        assert project.events() == []
        absent = dict.fromkeys(("evidence", "id", "feature", "agent"))
        added = await call("learning_add", title="Pears", type="Quality", **absent)
        assert added["outcome"] == "added"
        found = await call("memory_search", query="pears", limit=None, surface="", match="ANY")
        assert found["total"] == 1
        assert (await call("memory_list", type="Learnings", limit="5", offset=None))["total"] == 1

    project.serve(conversation)


def test_whatever_a_search_names_can_be_loaded_and_its_history_told(project):
    project.rule("team/money", "Cents only.")
    project.brain("shop/cart", n1="Cents in the cart.")
    project.learn("Round cents once", evidence="all of\n\nthe evidence")

    async def conversation(client, call):
        hits = (await call("memory_search", query="cents"))["results"]
        assert sorted(it["type"] for it in hits) == ["brain", "learning", "rule"]
        for hit in hits:
            for name in filter(None, (hit["id"], f"{hit['type']}:{hit['id']}", hit["path"])):
                assert "ents" in (await call("context_load", target=name))["text"], name
        learning = await call("context_load", target="round-cents-once")
        assert learning["text"] == "Round cents once\n\nall of\n\nthe evidence"
        for name in (
            "team/money",
            "rule:team/money.md",
            str(project / ".aioson/rules/team/money.md"),
        ):
            assert (await call("memory_history", id=name))["slug"] == "team/money"

    project.serve(conversation)


def test_an_archived_misspelt_or_garbled_rule_is_an_error_and_no_load(project):
    for slug in ("money", "old"):
        project.rule(slug)
    project.rule("wide", "Text".encode("utf-16"))
    project.run("memory:archive", "--id=rule:old", "--reason=r")

    async def conversation(client, call):
        for name in ("rule:mony", "mony"):
            assert "Did you mean rule:money?" in await call("context_load", target=name)
        assert "is archived" in await call("context_load", target="rule:old")
        assert "UTF-8" in await call("context_load", target="rule:wide")

    project.serve(conversation)
    assert project.events("rule_loaded") == []


def test_a_long_reply_comes_in_pages_that_add_up_to_the_whole(project):
    brain = project.brain("big", **{f"n{n}": f'"quoted" ação {n} ' * 20 for n in range(500)})
    rows = [{"title": "Seen", "session": f"s{n}", "evidence": f"{n} " * 900} for n in range(150)]
    rows += [{"title": f"Seen {n} " + "long " * 90} for n in range(150)]
    project.run("learning:add", "--from=-", stdin=jsonl(rows))

    async def conversation(client, call):
        async def whole(tool, key, **arguments):
            parts, offset = [], 0
            while offset is not None:
                page = await call(tool, offset=offset, **arguments)
                parts, offset = [*parts, *page[key]], page["next_offset"]
            return parts

        assert "".join(await whole("context_load", "text", target="big")) == brain.read_text()
        assert len(await whole("memory_history", "entries", id="seen", diff=True)) == 150
        hits = await whole("memory_search", "results", query="seen", limit=1000)
        assert len({it["id"] for it in hits}) == len(hits) == 151
        assert len(await whole("memory_list", "items", limit=1000)) == 152

    project.serve(conversation)
    assert len(project.events("brain_loaded")) == 1


def test_a_call_that_waits_for_the_lock_stalls_nothing_and_writes_nothing_once_cancelled(project):
    project.learn("Pears")

    async def conversation(client, call):
        with closing(sqlite3.connect(project / STORE)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            adding = asyncio.create_task(call("learning_add", title="Cancelled"))
            await asyncio.sleep(0.3)
            assert (await call("memory_list"))["total"] == 1 and not adding.done()
            adding.cancel()
            await asyncio.sleep(0.3)
            await call("memory_list")
        await call("learning_add", title="Later")
        await asyncio.sleep(0.3)

    project.serve(conversation)
    assert project.sql("SELECT learning_id FROM project_learnings ORDER BY id") == [
        ("pears",),
        ("later",),
    ]


@pytest.mark.parametrize("is_started", [True, False])
def test_a_project_that_is_renamed_under_the_server_is_not_made_again(project, is_started):
    async def conversation(client, call):
        if is_started:
            await call("learning_add", title="Before")
        project.root.rename(project.root.with_name("renamed"))
        assert "moved or deleted" in await call("learning_add", title="After")
        assert "moved or deleted" in await call("memory_search", query="before")

    project.serve(conversation)
    assert not project.root.exists()


def test_the_server_refuses_the_home_folder(own_home):
    done = subprocess.run(["aioson", "mcp"], cwd=own_home, input=b"", capture_output=True)
    assert (done.returncode, b"no project" in done.stderr) == (1, True)
    assert not (own_home / ".aioson").exists()


def test_recall_tells_a_session_once_and_a_lesson_can_be_anchored(project):
    async def conversation(client, call):
        await call("learning_add", title="Pears ripen late", files=["src/a.py"])
        first = await call("memory_recall", files="src/a.py")
        assert [it["id"] for it in first["items"]] == ["pears-ripen-late"]
        again = await call("memory_recall", files=["src/a.py"])
        assert (again["text"], again["already_told"]) == ("", 1)
        assert (await call("memory_recall", files=["src/a.py"], fresh=True))["text"]
        return first["text"]

    assert project.serve(conversation) == project.events("*delivered")[0].data["text"]
    assert project.events("learning_*")[0].data["actor"] == "agent:mcp"


def test_a_briefing_goes_whole_however_many_items_it_has(project):
    for number in range(400):
        project.rule(f"r{number}", '""""""')
    reply = project.serve(lambda client, call: call("memory_recall"))
    delivered = project.events("*delivered")[0].data
    assert reply["text"] == delivered["text"] and len(reply["items"]) < len(delivered["items"])


def test_each_call_names_its_session_through_the_hook_or_the_request(project):
    async def conversation(client, call):
        for session in ("before", "after"):
            await call("learning_add", title="Pears", _caller={"session": session})
        await client.call_tool("learning_add", {"title": "Pears"}, meta={"sessionId": "thread"})
        await call("learning_add", title="Pears")

    project.serve(conversation, env={"COPILOT_AGENT_SESSION_ID": "starter"})
    sessions = [it["session"] for it in project.json("context:history")["sessions"]]
    assert sessions == ["starter", "thread", "after", "before"]


def test_the_server_follows_into_a_worktree_but_not_into_another_project(repository, empty):
    side = repository.worktree()
    side.rule("auth", "The tree's own.")
    empty.rule("auth", "A stranger's.")

    async def conversation(client, call):
        callers = [{"session": "s", "cwd": str(it)} for it in (side / ".aioson", empty.root)]
        return [(await call("context_load", target="auth", _caller=it))["text"] for it in callers]

    assert repository.serve(conversation) == ["The tree's own.", "Check the audience.\n"]
