"""Sixteen processes of mixed verbs, with kills, hand edits, rebuilds and a follower."""

import argparse
import json
import random
import signal
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from tests.support import AIOSON, Folder

WORKERS = 16
RULES = [f"r{number}" for number in range(6)]
KILL_RATE = 0.2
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
            (
                pick.choice(
                    [("events:rebuild",), ("doctor",), ("memory:reconcile",), ("events:verify",)]
                ),
                None,
            ),
        ]
    )


def _work(project, worker, seed, deadline):
    pick, results, usual = random.Random(f"{seed}/{worker}"), [], 1.0
    for number in count():
        if time.monotonic() > deadline:
            break
        if pick.random() < 0.1:
            project.rule("edited", f"by hand {worker} {number}")
        arguments, type = _command(pick, mark := f"mark-{worker}-{number}.")
        started = time.monotonic()
        with project.start(*arguments, "--json") as process:
            try:
                out, err = process.communicate(
                    timeout=pick.uniform(0.3, 1) * usual if pick.random() < KILL_RATE else None
                )
            except subprocess.TimeoutExpired:
                process.kill()
                results.append(("killed", type, mark))
                continue
        usual, reply = time.monotonic() - started, json.loads(out)
        assert reply["ok"] or reply["reason"] in EXPECTED_REFUSALS, (arguments, reply)
        assert b"locked" not in err and not reply.get("distillation_error"), (arguments, err)
        has_written = reply["ok"] and reply.get("action") != "noop"
        results.append(("succeeded" if has_written else "declined", type, mark))
    return results


def soak(folder, seconds, seed):
    project = Folder(folder / "project")
    project.git("init", "-q")
    for slug in RULES:
        project.rule(slug, f"the text of {slug}")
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
            project.run("memory:reconcile")
            export = project.run("events:export").stdout
            while (folder / "followed.jsonl").stat().st_size < len(
                export
            ) and time.monotonic() < deadline + 90:
                time.sleep(0.1)
        finally:
            follower.send_signal(signal.SIGINT)
            follower.wait()
    assert (folder / "followed.jsonl").read_bytes() == export
    assert (project / ".git/aioson/events.jsonl").read_bytes() == export
    _check_log(project, results)
    texts = Counter(project.files(".aioson/rules").values())
    assert [texts[f"the text of {slug}".encode()] for slug in RULES] == [1] * len(RULES)
    assert [path for path in project.files() if "draft" in path] == []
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
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print("passed:", dict(soak(Path(scratch), args.seconds, args.seed)))
