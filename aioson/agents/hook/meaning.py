"""What an agent's event means for the memory. It changes nothing, and imports little."""

import os
import re

from aioson.agents.clients import CLIENTS, TOOLS, Client
from aioson.agents.hook import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Raw = dict[str, Any]

_STARTS = ("SessionStart", "SubagentStart")
_PROMPTS = ("UserPromptSubmit", "BeforeAgent")
_STOPS = ("Stop", "AfterAgent")
_BEFORE_TOOL = ("PreToolUse", "BeforeTool")
_AFTER_TOOL = ("PostToolUse", "PostToolUseFailure", "AfterTool")
_GEMINI_ONLY = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "PreCompress")

_READERS = ("Read", "read_file", "read_many_files", "view")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "write_file", "replace", "create", "edit")
_SHELLS = ("Bash", "PowerShell", "run_shell_command", "bash", "powershell")
_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path")

# Copilot's own events have no name, and keys of their own. The first key that is there tells.
_NAMED_BY_KEY = {
    "stopReason": "Stop",
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "agentName": "SubagentStart",
    "trigger": "PreCompact",
    "source": "SessionStart",
    "prompt": "UserPromptSubmit",
}
_COPILOT_KEYS = {
    "sessionId": "session_id",
    "agentId": "agent_id",
    "agentType": "agent_type",
    "parentAgentId": "parent_agent_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_response",
    "tool_result": "tool_response",
}


class Meaning:
    """Paths are absolute."""

    is_borrowed = False  # it came through another agent's settings
    is_start = False
    is_fresh = False  # the context was emptied
    is_compacting = False  # it is about to be, and no start will follow
    task: str | None = None
    error: str | None = None
    instructions: str | None = None
    arguments: "Raw | None" = None  # of a call to one of our own tools

    def __init__(self, raw: "Raw", client: Client, name: str) -> None:
        self.client, self.name = client, name
        self.cwd = os.path.abspath(raw.get("cwd") or ".")
        self.session: str | None = raw.get("parent_agent_id") or raw.get("session_id")
        self.subagent: str | None = raw.get("agent_id")
        self.agent_type: str | None = raw.get("agent_type")
        self.read: list[str] = []
        self.changed: list[str] = []

    @property
    def role(self) -> str | None:
        is_role = self.agent_type and self.agent_type.lower() not in self.client.subagents
        return self.agent_type if is_role else None

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(self.read + self.changed))

    @property
    def asks(self) -> bool:
        return bool(self.is_start or self.task or self.error or self.read or self.changed)

    @property
    def syncs(self) -> bool:
        """A turn starts or ends, and there is a server."""
        is_edge = self.name in ("SessionStart", *_PROMPTS, *_STOPS)
        return is_edge and bool(os.environ.get("AIOSON_TEAM_URL"))

    def path(self, typed: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, typed.replace("\\", "/")))


def meaning(given: "Raw", client_name: str | None = None) -> Meaning:
    client = CLIENTS.get(client_name or "") or CLIENTS[_sender(given)]
    raw = {_COPILOT_KEYS.get(key, key): value for key, value in given.items()}
    name = raw.get("hook_event_name") or next(
        (name for key, name in _NAMED_BY_KEY.items() if key in given), ""
    )
    event = Meaning(raw, client, name)
    if client.name == "copilot" and not client_name:
        event.is_borrowed = "session_id" in given or "agent_id" in given
    if name in _STARTS:
        event.is_start, event.is_fresh = True, raw.get("source") in ("clear", "compact")
    elif name in _PROMPTS:
        _prompt(event, raw.get("prompt") or "")
    elif name in _BEFORE_TOOL:
        if client.tool_prefix and raw.get("tool_name") in [client.tool_prefix + it for it in TOOLS]:
            event.arguments = _arguments(raw)
    elif name in _AFTER_TOOL and not raw.get("is_interrupt"):
        _tool(event, raw)
    elif name == "InstructionsLoaded" and raw.get("file_path"):
        event.instructions = event.path(raw["file_path"])
    else:
        is_manual = name == "PreCompress" and raw.get("trigger") == "manual"
        event.is_compacting = is_manual or name == "PreCompact"
    return event


def _sender(raw: "Raw") -> str:
    """By the input alone, since one agent inherits the environment of another that starts it."""
    transcript = raw.get("transcript_path")
    if raw.get("hook_event_name") in _GEMINI_ONLY or (
        "timestamp" in raw and transcript is not None
    ):
        return "gemini"
    if raw.keys() & {"sessionId", "timestamp", "tool_result"}:
        return "copilot"
    is_codex = "turn_id" in raw or os.path.basename(transcript or "").startswith("rollout-")
    return "codex" if is_codex else "claude"


def _prompt(event: Meaning, prompt: str) -> None:
    if event.client.name == "gemini":  # it adds what hooks said, and the files that were named
        prompt = re.sub(r"\A(?:\s*<hook_context>[^<]*</hook_context>)+", "", prompt)
        prompt = prompt.partition("\n--- Content from referenced files ---")[0]
    if event.client.name == "copilot" and event.subagent:
        return  # this prompt starts with our own briefing, and nothing marks where that ends
    event.task = prompt.strip() or None
    mentions = re.findall(r'(?<![^\s(])@(?:"([^"\n]{1,500})"|((?:\\ |\S){1,500}))', prompt)
    for quoted, bare in mentions[: shell.MOST_FILES]:
        typed = quoted or re.sub(r"#L[\d-]+$", "", bare.rstrip(".,;:!?)")).replace("\\ ", " ")
        if os.path.isfile(path := event.path(typed)):
            event.read.append(path)


def _arguments(raw: "Raw") -> "Raw":
    given = raw.get("tool_input")
    if isinstance(given, str):
        import json

        given = json.loads(given) if given.startswith("{") else {"command": given}
    return given if isinstance(given, dict) else {}


def _tool(event: Meaning, raw: "Raw") -> None:
    tool, arguments, response = raw.get("tool_name"), _arguments(raw), raw.get("tool_response")
    if tool in _SHELLS:
        _command(event, raw, arguments)
    elif raw.get("error") or (isinstance(response, dict) and response.get("error")):
        return
    elif tool == "apply_patch":
        patch = str(arguments.get("command") or arguments.get("input") or "")
        event.changed = list(map(event.path, shell.patched(patch)))
    elif tool in _READERS or tool in _EDITORS:
        paths = [event.path(arguments[key]) for key in _PATH_KEYS if arguments.get(key)]
        paths += shell.existing(event.cwd, arguments.get("include") or [])
        (event.read if tool in _READERS else event.changed).extend(paths)


def _command(event: Meaning, raw: "Raw", arguments: "Raw") -> None:
    folder, response = event.path(arguments.get("dir_path") or "."), raw.get("tool_response")
    code, output = 0, ""
    if raw.get("error"):
        stated = re.match(r"Exit code (\d+)", output := str(raw["error"]))
        code = int(stated[1]) if stated else 1
    elif event.client.name == "codex":
        code, folder = shell.codex_outcome(
            raw.get("transcript_path"), raw.get("tool_use_id"), folder
        )
        output = str(response or "")
    elif isinstance(response, dict):
        keys = ("llmContent", "textResultForLlm", "text_result_for_llm")
        code, output = shell.outcome("".join(str(response.get(key) or "") for key in keys))
    if not code:
        event.read, event.changed = shell.files(str(arguments.get("command") or ""), folder)
    elif code != shell.INTERRUPTED:
        # A command that fails in silence, as grep does without a match, is only saying no.
        event.error = re.sub(r"\AExit code \d+", "", output).strip() or None
