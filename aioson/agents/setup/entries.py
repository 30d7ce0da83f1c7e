"""Our hooks and our server in an agent's settings. Each function gives a file's new text."""

import json
import re
import tomllib
from typing import Any

from aioson.agents.clients import PROGRAM, Claude, Client
from aioson.agents.setup import jsonc
from aioson.memory.core.actors import GUARD

Settings = dict[str, Any]

OUR_HOOK = r"""aioson(-memory)?(\.exe)?\\?["']? hook\b(?!:)"""


def with_hooks(text: str, client: Client, wanted: bool) -> str:
    def change(settings: Settings) -> None:
        before = json.dumps(settings)
        if client.is_flat and wanted:
            settings.setdefault("version", 1)
        _set_hooks(settings, client, wanted)
        if isinstance(client, Claude):
            _set(settings, "env", GUARD, "1" if wanted else None)
        if client.is_flat and list(settings) == ["version"] and json.dumps(settings) != before:
            settings.clear()

    return jsonc.edited(text, change)


def with_server(text: str, client: Client, wanted: bool) -> str:
    def change(settings: Settings) -> None:
        present = _member(settings, client.servers_key, {}).get(PROGRAM)
        if not wanted or present in (None, Client.server):  # one that the user changed stays
            _set(settings, client.servers_key, PROGRAM, client.server if wanted else None)

    if client.servers_file.endswith(".toml"):
        return _with_table(text, client, wanted)
    return jsonc.edited(text, change)


def _member(parent: Settings, key: str, empty: Any) -> Any:
    if type(found := parent.get(key, empty)) is not type(empty):
        raise ValueError(f"`{key}` is not {'a list' if empty == [] else 'an object'}")
    return found


def _set(settings: Settings, group: str, key: str, value: object) -> None:
    """An empty value takes the key out, and with it a group that held nothing else."""
    members = _member(settings, group, {})
    if value:
        settings[group] = {**members, key: value}
    elif key in members:
        del members[key]
        if not members:
            del settings[group]


def _command(hook: Any) -> str:
    """Empty, unless the hook is ours."""
    command = str(hook.get("command") or hook.get("bash")) if isinstance(hook, dict) else ""
    return command if re.search(OUR_HOOK, command) else ""


def _hooks_in(group: Any) -> list[Any]:
    inner = group.get("hooks") if isinstance(group, dict) else None
    return inner if isinstance(inner, list) else [group]


def _set_hooks(settings: Settings, client: Client, wanted: bool) -> None:
    events = _member(settings, "hooks", {})
    lists = {event: groups for event, groups in events.items() if isinstance(groups, list)}
    commands = (_command(it) for each in lists.values() for at in each for it in _hooks_in(at))
    # A user who runs us in another way, as with `uv run`, keeps that way.
    custom = next((it for it in commands if it and not it.startswith(PROGRAM)), None)
    ours = {event: _group(client, matcher, custom) for event, matcher in client.events if wanted}
    for event in {**lists, **ours}:
        groups, kept = _member(events, event, []), []
        for group in groups:
            others = [it for it in _hooks_in(group) if not _command(it)]
            if others == _hooks_in(group) or (group == ours.get(event) and group not in kept):
                kept.append(group)
            elif others:
                kept.append({**group, "hooks": others})
        if event in ours and ours[event] not in kept:
            kept.append(ours[event])
        if kept != groups:
            _set(settings, "hooks", event, kept)


def _group(client: Client, matcher: str, custom: str | None) -> Settings:
    # Copilot runs Claude Code's hooks too, so theirs does not say who calls.
    flag = "" if isinstance(client, Claude) else f" --client={client.name}"
    command = custom or f"{PROGRAM} hook{flag} 2>/dev/null || true"  # we may not be installed
    when = {"matcher": matcher} if matcher else {}
    if client.is_flat:
        return {"type": "command", **when, "bash": command, **client.hook_options}
    return {**when, "hooks": [{"type": "command", "command": command, **client.hook_options}]}


def _with_table(text: str, client: Client, wanted: bool) -> str:
    """Changes lines of TOML, and then checks that nothing else has changed its meaning."""
    key, newline = client.servers_key, "\r\n" if "\r\n" in text else "\n"
    expected = tomllib.loads(text)
    if (PROGRAM in _member(expected, key, {})) == wanted:
        return text
    _set(expected, key, PROGRAM, client.server if wanted else None)
    if wanted:
        values = (f"{name} = {json.dumps(value)}" for name, value in client.server.items())
        text += newline * bool(text) + newline.join((f"[{key}.{PROGRAM}]", *values, ""))
    else:
        header = rf"""^\[{key}\.["']?{PROGRAM}["']?(?:\.[^\]\n]+)?\].*\n?"""
        body = r"(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#\[].*\n?)*"
        table = header + body
        text = re.sub(rf"(?m)\r?\n{table}\Z|(?:^\r?\n)?{table}", "", text)
    try:
        if {key: {}, **tomllib.loads(text)} == {key: {}, **expected}:
            return text
    except tomllib.TOMLDecodeError:
        pass
    raise ValueError(f"`{key}` is not written as tables such as [{key}.NAME]")
