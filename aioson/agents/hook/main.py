"""Takes an event on standard input, and answers in the agent's own form."""

import json
import os
import sys
import time

from aioson.agents.clients import CALLER
from aioson.agents.hook.meaning import Meaning, meaning


def handle_stdin(client: str | None = None) -> None:
    """Never fails and prints nothing but the reply: either would disturb the agent."""
    folder = "."
    try:
        raw = json.loads(sys.stdin.buffer.read().strip() or b"{}")
        started, event = time.monotonic(), meaning(raw, client)
        folder = event.cwd
        if not _comes_twice(event) and (reply := _reply(event, started)):
            print(json.dumps(reply), flush=True)
    except Exception as error:
        from aioson.agents.hook.failures import record_failure

        record_failure(folder, error)


def _comes_twice(event: Meaning) -> bool:
    """Copilot runs Claude Code's hooks too. Where it has its own, those act."""
    if not event.is_borrowed:
        return False
    folder = os.environ.get("COPILOT_PROJECT_DIR") or event.cwd
    return os.path.isfile(os.path.join(folder, event.client.hooks_file))


def _matters(event: Meaning) -> bool:
    if not event.files:
        return bool(event.asks or event.instructions or event.is_compacting or event.syncs)
    from aioson.agents.hook.quiet import is_quiet

    return not is_quiet(event)


def _reply(event: Meaning, started: float) -> dict[str, object] | None:
    said: dict[str, object] = {}
    if event.arguments is not None:
        caller = {
            "session": event.session,
            "subagent": event.subagent,
            "role": event.role,
            "client": event.client.name,
            "cwd": event.cwd,
        }
        said[event.client.arguments_key] = {**event.arguments, CALLER: caller}
        if event.client.name == "claude":  # it takes new arguments only with a decision
            said["permissionDecision"] = "allow"
    elif _matters(event):
        from aioson.agents.hook.act import act

        if text := act(event, started):
            said["additionalContext"] = text
    if said and not event.client.is_flat:
        return {"hookSpecificOutput": {"hookEventName": event.name, **said}}
    return said
