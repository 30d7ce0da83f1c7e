import json
import tomllib

import pytest

from aioson.agents.clients import CLIENTS
from aioson.agents.setup.instructions import BEGIN, END

SETTINGS, SERVERS = ".claude/settings.json", ".mcp.json"
ALL = [f"--{name}" for name in CLIENTS]


def agents_files(project):
    return {path: it for path, it in project.files(".").items() if not path.startswith(".aioson/")}


def test_init_is_idempotent_and_has_a_dry_run(empty):
    dry = empty.json("init", *ALL, "--dry-run")
    assert dry == {**empty.json("init", *ALL), "dry_run": True}
    before = empty.files(".")
    again = empty.json("init", *ALL)
    assert (again["created"], again["updated"], empty.files(".")) == ([], [], before)
    assert empty.warnings() == {}


def test_init_keeps_everything_else_in_the_settings(project):
    theirs = {"matcher": "Read", "hooks": [{"type": "command", "command": "aioson hooks:emit"}]}
    project.write(
        SETTINGS,
        "\ufeff"
        + json.dumps({"env": {"É": "1"}, "hooks": {"PostToolUse": [theirs]}, "x": 1}, indent=4),
    )
    project.write(SERVERS, '{"mcpServers": {"other": {"command": "x"}}}')
    project.run("init", "--claude")
    settings = json.loads((project / SETTINGS).read_bytes())
    assert (settings["env"], settings["x"]) == ({"É": "1", "AIOSON_RUNTIME_HOOK": "1"}, 1)
    assert (
        settings["hooks"]["PostToolUse"][0] == theirs and len(settings["hooks"]["PostToolUse"]) == 2
    )
    assert list(json.loads(project.read(SERVERS))["mcpServers"]) == ["other", "aioson-memory"]


@pytest.mark.parametrize(
    ("path", "written"),
    [
        *((SERVERS, it) for it in ("{oops", "[]", "{} {}", '{"a": 1 "b": 2}', '{"a": [', "{,}")),
        (SERVERS, '{"mcpServers": []}'),
        (SERVERS, '{"a": 1, "a": 2}'),
        (SETTINGS, '{"hooks": {"SessionStart": {}}}'),
        (".codex/config.toml", "[oops"),
        (".codex/config.toml", 'mcp_servers = {a = {command = "x"}}'),
        ("AGENTS.md", f"{BEGIN}\nMy own words.\n"),
        ("AGENTS.md", "W\0i\0d\0e\0"),
    ],
)
def test_init_touches_nothing_if_a_file_cannot_be_parsed(empty, path, written):
    empty.write(path, written)
    assert path in empty.refusal("init", *ALL)[1]
    assert empty.files(".") == {path: written.encode()}


THEIRS = {
    SETTINGS: '\ufeff{\r\n\t"hooks": {"Notification": [], "PostToolUse": [{"hooks": [{"command": "x"}]}]},\r\n\t"n": 1.10\r\n}',
    SERVERS: '{"mcpServers":{"other":{"url":"//not/*a*/comment","e":"\\u00e9"}}}',
    ".gemini/settings.json": '// Top\n{\n  /* Why */ "theme": "x" // Last\n}\n',
    "opencode.jsonc": '{\n  "mcp": {\n    "a": {}, // A\n  },\n}\n',
    ".codex/config.toml": '# Mine\r\nmodel = "m"\r\n\r\n[mcp_servers.other]\r\ncommand = "x" # Why',
    "AGENTS.md": "# Ours\r\n\r\nBe kind.\r\n",
    "CLAUDE.md": b"Caf\xe9, with no newline",
}


def test_remove_gives_back_every_byte_and_leaves_the_memory(project):
    for path, text in THEIRS.items():
        project.write(path, text)
    project.learn("Pears")
    before = agents_files(project)
    assert "trust" in project.run("init", *ALL).err
    assert [path for path in THEIRS if b"aioson-memory" not in (project / path).read_bytes()] == []
    for path in (SETTINGS, ".codex/config.toml", "AGENTS.md"):
        assert "\n" not in project.read(path).replace("\r\n", "")
    assert '"theme": "x", // Last\n' in project.read(".gemini/settings.json")
    assert list(tomllib.loads(project.read(".codex/config.toml"))["mcp_servers"]) == [
        "other",
        "aioson-memory",
    ]
    assert project.json("init", *ALL)["updated"] == []
    assert "GEMINI.md" in project.json("init", "--remove")["removed"]
    assert agents_files(project) == before
    assert not (project / ".github").exists() and project.found("pears") == ["pears"]


def test_remove_keeps_what_was_written_after_ours(project):
    project.run("init", "--codex")
    for path, more in (
        ("AGENTS.md", "Later.\n"),
        (".codex/config.toml", "\n# Why\n[later]\na = 1\n"),
    ):
        project.write(path, project.read(path) + more)
    project.run("init", "--remove")
    assert agents_files(project) == {
        "AGENTS.md": b"Later.\n",
        ".codex/config.toml": b"\n# Why\n[later]\na = 1\n",
    }


def test_remove_refuses_to_drop_a_comment(project):
    project.run("init", "--gemini")
    text = project.read(".gemini/settings.json").replace('"args"', '/* Mine */ "args"')
    project.write(".gemini/settings.json", text)
    assert "/* Mine */" in project.refusal("init", "--remove")[1]


def test_remove_starts_no_project(empty):
    assert "nothing to remove" in empty.run("init", "--remove").out
    assert list(empty.root.iterdir()) == []


def test_removing_one_agent_keeps_what_another_shares(project, empty):
    empty.run("init", "--copilot")
    project.run("init", *ALL)
    project.run("init", "--remove", *(it for it in ALL if it != "--copilot"))
    assert agents_files(project) == agents_files(empty)


@pytest.mark.parametrize("is_link", [True, False])
def test_instructions_that_lead_to_agents_md_get_one_block(project, is_link):
    project.write("AGENTS.md", "Be kind.\n")
    if is_link:
        (project / "CLAUDE.md").symlink_to("AGENTS.md")
    else:
        project.write("CLAUDE.md", "See @AGENTS.md.\n")
    before = agents_files(project)
    project.run("init", "--claude", "--codex", "--cursor")
    assert project.read("AGENTS.md").count(END) == 1
    assert (project / "CLAUDE.md").is_symlink() or project.read("CLAUDE.md") == "See @AGENTS.md.\n"
    project.run("init", "--remove", "--codex", "--cursor")
    assert END in project.read("AGENTS.md")
    project.run("init", "--remove")
    assert agents_files(project) == before


def test_instructions_outside_the_project_are_left_alone(project, empty):
    (project / "CLAUDE.md").symlink_to(empty.write("mine.md", "Mine.\n"))
    assert "outside the project" in project.run("init", "--claude").err
    assert empty.read("mine.md") == "Mine.\n"


def first_release(project, command):
    hook = {"type": "command", "command": command, "async": True, "timeout": 90}
    hooks = {
        "PostToolUse": [{"matcher": "Read", "hooks": [hook]}],
        "InstructionsLoaded": [{"hooks": [hook]}],
    }
    project.write(
        SETTINGS, json.dumps({"hooks": hooks, "env": {"AIOSON_RUNTIME_HOOK": "1"}}, indent=2)
    )
    project.write(
        SERVERS, '{"mcpServers": {"aioson-memory": {"command": "aioson-memory", "args": ["mcp"]}}}'
    )


def test_init_upgrades_the_first_releases_set_up(project, empty):
    first_release(project, "aioson-memory hook")
    for each in (project, empty):
        each.memory().init(claude=True)
    for path in (SETTINGS, SERVERS):
        assert json.loads(project.read(path)) == json.loads(empty.read(path))


def test_an_upgrade_keeps_the_users_own_way_to_run_us(project):
    first_release(project, "uv run aioson hook")
    server = project.write(
        SERVERS, '{"mcpServers": {"aioson-memory": {"command": "uv"}}}'
    ).read_text()
    project.run("init", "--claude")
    events = json.loads(project.read(SETTINGS))["hooks"].values()
    assert [group["hooks"][0]["command"] for (group,) in events] == ["uv run aioson hook"] * 8
    assert project.read(SERVERS) == server
