"""Three clones that share through files and PostgreSQL, while their verbs are killed."""

import json
import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from unittest.mock import patch

from benchmarks import postgres
from tests.soak_runs import Runner
from tests.team.clones import CopyTeam

WORKERS = 2  # in each clone


@contextmanager
def _server():
    """Never the server that the caller's environment names."""
    with patch.dict(os.environ, HF_HUB_OFFLINE="1"):
        os.environ.pop("AIOSON_TEAM_URL", None)
        if reason := postgres.lacking():
            print(f"sharing through files alone: {reason}")
            yield None
        else:
            with postgres.running() as server:
                os.environ["AIOSON_TEAM_URL"] = server.database().url()
                yield server


def _command(pick, mark):
    shared = f"lesson {pick.randrange(8)}"
    return pick.choice(
        [
            ("learning:add", f"--title={shared}", f"--session={mark}"),
            ("learning:add", f"--title=only {mark}", f"--session={mark}"),
            ("learning:add", f"--title={shared}", f"--session={mark}", f"--evidence=seen {mark}"),
            ("context:recall", f"--task={shared}", f"--session={mark}"),
            ("context:load", "--target=rule:auth", "--agent=dev"),
            ("feature:close", f"--slug=f{pick.randrange(4)}", "--verdict=PASS"),
            pick.choice([("review",), ("team:status",), ("events:rebuild",)]),
            ("team:sync",),
            ("team:sync",),
        ]
    )


def _work(clone, name, seed, deadline):
    pick, results = random.Random(f"{seed}/{name}"), []
    runner = Runner(clone, pick)
    for number in count():
        if time.monotonic() > deadline:
            break
        arguments = _command(pick, mark := f"mark-{name}-{number}")
        done = runner.run(*arguments, "--json")
        if done:
            reply = json.loads(done.stdout)
            assert reply["ok"] and not reply.get("distillation_error"), (arguments, reply)
        results.append(("succeeded" if done else "killed", arguments[0], mark))
    return results


def _carry(pick, clones):
    """As git does, it writes in place, so a verb may meet half a file."""
    source, dest = pick.sample(clones, 2)
    for path in (source / ".aioson/team").rglob("*.jsonl"):
        name = path.relative_to(source.root)
        if pick.random() < 0.5 and not (dest / name).exists():
            content = path.read_bytes()
            dest.write(name, content[: len(content) // 2])
            time.sleep(0.01)
            dest.write(name, content)


def soak_team(folder, seconds, seed):
    with _server() as server, CopyTeam(folder) as team, ThreadPoolExecutor(3 * WORKERS) as pool:
        clones, pick = [team.join(name) for name in "ABC"], random.Random(seed)
        deadline = time.monotonic() + seconds
        jobs = [
            pool.submit(_work, clone, f"{clone.root.name}{worker}", seed, deadline)
            for clone in clones
            for worker in range(WORKERS)
        ]
        while time.monotonic() < deadline:
            _carry(pick, clones)
            time.sleep(0.3)
        results = [result for job in jobs for result in job.result()]
        for clone in clones * 2:
            clone.run("team:sync")
        assert team.agreed()
        for clone in clones:
            _check_lessons(clone, results)
            if server:
                clone.run("events:verify", "--team")
        if server:
            _check_each_carrier_alone(team, results)
    return Counter(outcome for outcome, _, _ in results)


def _check_lessons(clone, results):
    seen = Counter(session for (session,) in clone.sql("SELECT session FROM learning_sessions"))
    allowed = {"succeeded": (1,), "killed": (0, 1)}
    adds = [it for it in results if it[1] == "learning:add"]
    assert adds and [it for it in adds if seen[it[2]] not in allowed[it[0]]] == []


def _check_each_carrier_alone(team, results):
    """With both in use, one could hide what the other lost."""
    by_files, by_server = team.join("D"), team.join("E")
    for path in by_server.team_files():
        (by_server / path).unlink()
    by_server.run("team:sync")
    for clone in (by_files, by_server):
        assert clone.state() == team.clones[0].state()
        _check_lessons(clone, results)
