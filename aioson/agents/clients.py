"""How each coding agent differs, as data. The hook reads this, so it imports nothing."""

# The Node tool may own the name `aioson` on the PATH.
PROGRAM = "aioson-memory"
TOOLS = (
    "memory_recall",
    "memory_search",
    "context_load",
    "learning_add",
    "learning_dispute",
    "memory_list",
    "memory_history",
)
CALLER = "_caller"  # the argument in which the hook tells the server who calls, and from where

_SERVER = {"command": PROGRAM, "args": ["mcp"]}


class Client:
    name: str
    title: str
    instructions = "AGENTS.md"
    advice = ""  # what is left for the user to do

    servers_file: str
    servers_key = "mcpServers"
    server: dict[str, object] = {**_SERVER}
    tool_prefix = ""  # of our tools' names, where the hook must tell them the session
    arguments_key = ""  # under which a hook hands back a tool's arguments

    hooks_file = ""
    events: tuple[tuple[str, str], ...] = ()  # each with its matcher
    hook_options: dict[str, object] = {"timeout": 10}
    is_flat = False  # neither its hooks nor their replies are nested as Claude Code's are
    after_tool_budget = 8000  # characters
    subagents: tuple[str, ...] = ()  # the built-in types, which are no roles


class Claude(Client):
    name, title = "claude", "Claude Code"
    instructions = "CLAUDE.md"
    servers_file, server = ".mcp.json", {**_SERVER, "alwaysLoad": True}
    tool_prefix, arguments_key = f"mcp__{PROGRAM}__", "updatedInput"
    hooks_file = ".claude/settings.json"
    events = (
        ("SessionStart", ""),
        ("SubagentStart", ""),
        ("UserPromptSubmit", ""),
        ("PreToolUse", f"{tool_prefix}.*"),
        ("PostToolUse", "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell"),
        ("PostToolUseFailure", "Bash|PowerShell"),
        ("InstructionsLoaded", ""),
        ("Stop", ""),
    )
    subagents = (
        "general-purpose",
        "explore",
        "plan",
        "fork",
        "claude",
        "claude-code-guide",
        "statusline-setup",
    )


class Codex(Client):
    name, title = "codex", "Codex"
    advice = "Codex skips hooks until you trust them: trust the project, then review /hooks there"
    servers_file, servers_key = ".codex/config.toml", "mcp_servers"
    hooks_file = ".codex/hooks.json"
    events = (
        ("SessionStart", ""),
        ("SubagentStart", ""),
        ("UserPromptSubmit", ""),
        ("PostToolUse", "Bash|apply_patch"),
        ("Stop", ""),
    )
    # In tokens of four bytes. The default of 2,500 would cut a briefing that is not in ASCII.
    hook_options = {"timeout": 10, "additionalContextLimit": 8000}
    subagents = ("default", "explorer", "worker")


class Gemini(Client):
    name, title = "gemini", "Gemini CLI"
    instructions = "GEMINI.md"
    servers_file = hooks_file = ".gemini/settings.json"
    tool_prefix, arguments_key = f"mcp_{PROGRAM}_", "tool_input"
    events = (
        ("SessionStart", ""),
        ("BeforeAgent", ""),
        ("BeforeTool", f"{tool_prefix}.*"),
        ("AfterTool", "read_file|read_many_files|write_file|replace|run_shell_command"),
        ("AfterAgent", ""),
        ("PreCompress", "manual"),  # `auto` fires before every request, and mostly does nothing
    )
    hook_options = {"timeout": 10_000}


class Copilot(Client):
    name, title = "copilot", "Copilot CLI"
    servers_file, server = Claude.servers_file, Claude.server
    tool_prefix, arguments_key = f"{PROGRAM}-", "modifiedArgs"
    hooks_file = f".github/hooks/{PROGRAM}.json"
    events = (
        ("sessionStart", ""),
        ("subagentStart", ""),
        ("userPromptSubmitted", ""),
        ("preToolUse", f"{tool_prefix}.*"),
        ("postToolUse", "view|create|edit|apply_patch|bash|powershell"),
        ("postToolUseFailure", "bash|powershell"),
        ("preCompact", ""),
        ("agentStop", ""),
    )
    hook_options = {"timeoutSec": 10}
    is_flat = True
    after_tool_budget = 5000  # it cuts the text at 10 KB
    subagents = ("general-purpose", "explore", "task", "code-review", "research", "rubber-duck")


class Cursor(Client):
    name, title = "cursor", "Cursor"
    servers_file, server = ".cursor/mcp.json", {"type": "stdio", **_SERVER}


class OpenCode(Client):
    name, title = "opencode", "OpenCode"
    servers_file, servers_key = "opencode.json", "mcp"
    server = {"type": "local", "command": [PROGRAM, "mcp"]}


CLIENTS: dict[str, Client] = {
    it.name: it() for it in (Claude, Codex, Gemini, Copilot, Cursor, OpenCode)
}
