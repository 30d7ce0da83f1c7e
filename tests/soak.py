"""Sixteen processes of verbs and hooks, with kills, hand edits and a follower; then a team."""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from tests.soak_runs import Runner
from tests.soak_team import soak_team
from tests.support import AIOSON, Folder

WORKERS = 16
RULES = [f"r{number}" for number in range(6)]
EXPECTED_REFUSALS = ("target_not_found",)


def _command(pick, mark):
    """A verb that carries the mark, and the type of event that must then hold it once."""
    rule = f"rule:{pick.choice(RULES)}"
    return pick.choice(
        [
            (("context:load", f"--target={rule}", f"--agent={mark}"), "rule_loaded"),
            (("context:load", "--target=rule:edited", f"--agent={mark}"), "rule_loaded"),
            (
                ("learning:add", f"--title=lesson {pick.randrange(30)}", f"--session={mark}"),
                "learning_",
            ),
            (("memory:archive", f"--id={rule}", f"--reason={mark}"), "archived"),
            (("memory:restore", f"--id={rule}", f"--reason={mark}"), "restored"),
            (
                (
                    "feature:close",
                    f"--slug=f{pick.randrange(9)}",
                    "--verdict=PASS",
                    f"--notes={mark}",
                ),
                "feature_closed",
            ),
            (("notify", "--level=info", "--topic=soak", f"--message={mark}"), "notified"),
            (("memory:search", "lesson", "--surface=all"), None),
            (("context:recall", f"--task=lesson {pick.randrange(30)}", f"--session={mark}"), None),
            (("review",), None),
            (
                pick.choice(
                    [("events:rebuild",), ("doctor",), ("memory:reconcile",), ("events:verify",)]
                ),
                None,
            ),
        ]
    )


def _hook(runner, mark):
    read = {"tool_name": "Read", "tool_input": {"file_path": ".aioson/rules/steady.md"}}
    name, fields, type = runner.pick.choice(
        [
            ("SessionStart", {"source": "startup"}, None),
            ("UserPromptSubmit", {"prompt": "which lesson applies?"}, None),
            ("PostToolUse", {**read, "agent_type": mark}, "rule_loaded"),
        ]
    )
    event = {"hook_event_name": name, "session_id": mark, **fields}
    if not (done := runner.run("hook", stdin=json.dumps(event).encode())):
        return "killed", type, mark
    assert (done.returncode, done.stderr) == (0, b"")
    assert isinstance(json.loads(done.stdout or "{}"), dict)
    return "succeeded", type, mark


def _wait_for_hooks(project, results):
    """A hook that finds the store busy leaves its load to a process of its own."""
    due = {mark for *what, mark in results if what == ["succeeded", "rule_loaded"]}
    deadline, length = time.monotonic() + 90, None
    while time.monotonic() < deadline:
        events, earlier = project.events(), length
        length = len(events)
        if length == earlier and due <= {it.data.get("agent") for it in events}:
            return
        time.sleep(1)


def _work(project, worker, seed, deadline):
    pick, results = random.Random(f"{seed}/{worker}"), []
    runner = Runner(project, pick)
    for number in count():
        if time.monotonic() > deadline:
            break
        if pick.random() < 0.1:
            project.rule("edited", f"by hand {worker} {number}")
        arguments, type = _command(pick, mark := f"mark-{worker}-{number}.")
        if pick.random() < 0.15:
            results.append(_hook(runner, mark))
            continue
        if not (done := runner.run(*arguments, "--json")):
            results.append(("killed", type, mark))
            continue
        reply = json.loads(done.stdout)
        assert reply["ok"] or reply["reason"] in EXPECTED_REFUSALS, (arguments, reply)
        assert not reply.get("distillation_error"), (arguments, reply)
        has_written = reply["ok"] and reply.get("action") != "noop"
        results.append(("succeeded" if has_written else "declined", type, mark))
    return results


def soak(folder, seconds, seed):
    project = Folder(folder / "project")
    project.git("init", "-q")
    for slug in RULES:
        project.rule(slug, f"the text of {slug}")
    project.rule("steady", "never moved")
    with open(folder / "followed.jsonl", "wb") as followed, ThreadPoolExecutor(WORKERS) as pool:
        follower = subprocess.Popen(
            [AIOSON, "events:export", "--follow"], cwd=project.root, stdout=followed
        )
        try:
            deadline = time.monotonic() + seconds
            jobs = [
                pool.submit(_work, project, worker, seed, deadline) for worker in range(WORKERS)
            ]
            results = [result for job in jobs for result in job.result()]
            _wait_for_hooks(project, results)
            project.run("memory:reconcile")
            export = project.run("events:export").stdout
            while (folder / "followed.jsonl").stat().st_size < len(
                export
            ) and time.monotonic() < deadline + 90:
                time.sleep(0.1)
        finally:
            follower.terminate()  # a shell's background job ignores SIGINT
            follower.wait()
    assert (folder / "followed.jsonl").read_bytes() == export
    assert (project / ".git/aioson/events.jsonl").read_bytes() == export
    _check_log(project, results)
    texts = Counter(project.files(".aioson/rules").values())
    assert [texts[f"the text of {slug}".encode()] for slug in RULES] == [1] * len(RULES)
    assert [path for path in project.files() if "draft" in path] == []
    assert not (project / ".aioson/runtime/hook-failures.log").exists()
    project.assert_sound()
    return Counter(outcome for outcome, _, _ in results) + Counter(events=export.count(b"\n"))


def _check_log(project, results):
    marked = Counter()
    for event in project.events():
        data, type = event.data, event.type.removeprefix("aioson.")
        values = [data.get(key) for key in ("agent", "reason", "notes", "message")]
        for value in values + [it["session"] for it in data.get("sessions", ())]:
            marked["learning_" if type.startswith("learning_") else type, value] += 1
    allowed = {"succeeded": (1,), "killed": (0, 1), "declined": (0,)}
    assert [it for it in results if it[1] and marked[it[1:]] not in allowed[it[0]]] == []
    # Only our verbs moved these, so a move that was merely found is one that lost its reason.
    assert project.events("file_moved") == []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=180, help="for each of the two parts")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    os.environ.pop("AIOSON_TEAM_URL", None)  # the hooks would sync with it
    for part in (soak, soak_team):
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{part.__name__} passed:", dict(part(Path(scratch), args.seconds, args.seed)))
