"""The SDK's client against a real server process, started as `init --claude` says."""

import asyncio
import json
import os

from mcp import Client, StdioServerParameters


def serve(project, conversation):
    project.run("init", "--claude")
    server = json.loads(project.read(".mcp.json"))["mcpServers"]["aioson-memory"]

    async def main():
        parameters = StdioServerParameters(
            **server, cwd=project / "aioson-logs", env=dict(os.environ)
        )
        async with Client(parameters) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            return await conversation(client, call)

    return asyncio.run(main())


def test_the_tools_are_typed_honest_and_for_agents_only(project):
    async def conversation(client, call):
        return (await client.list_tools()).tools

    tools = serve(project, conversation)
    assert {it.name: it.annotations.read_only_hint for it in tools} == {
        "memory_search": False,
        "context_load": False,
        "learning_add": False,
        "memory_list": True,
        "memory_history": True,
    }
    assert all(it.output_schema["properties"] and it.description for it in tools)


def test_a_conversation(project):
    project.rule("a", "\ufeffThe rule.")
    project.brain("b", n1="The node.")

    async def conversation(client, call):
        assert (await call("context_load", target="rule:a", agent="qa"))["text"] == "The rule."
        assert "The node." in (await call("context_load", target="brain:n1"))["text"]
        assert (await call("context_load", target="rule:none"))["found"] is False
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

    serve(project, conversation)
    assert serve(project, lambda client, call: call("learning_add", title="Pears"))["sessions"] == 2
