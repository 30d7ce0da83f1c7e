"""The everyday verbs as whole processes, beside the floor and the peer."""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from benchmarks.measuring import AIOSON, FLOOR, Job, medians, row, run
from benchmarks.projects import COMMONEST, COMMONEST_CONTENT, RARE, SMALL, Writer

# The most that a verb may take: on the small project of the floor, on the large one of the small.
TARGETS = {
    "context:load": (1.2, 1.3),
    "learning:add": (1.4, 2),
    "memory:search, rare word": (1.25, 1.5),
    "memory:search, commonest word": (1.25, 1.5),
    "memory:search, commonest noun": (1.25, 1.5),
    "memory:search, question": (1.25, 1.5),
    "memory:archive": (1.5, 1.3),
    "memory:restore": (1.5, 1.3),
    "memory:list --limit": (1.5, 1.5),
    "learning:list --limit": (0, 1.5),
    "review, the first item": (0, 1.5),
    "memory:history": (1.5, 1.3),
    "doctor": (1.5, 2),
    "feature:close": (2, 2),
    "hook, briefing": (0, 1.5),
    "hook, prompt": (0, 0),
    "hook, prompt of 200 words": (0, 2),
    "hook, anchored file": (0, 1.5),
    "hook, error": (0, 1.5),
    "hook, prompt by meaning": (6, 0),
}
_NO_HOOK_FAILED = """import aioson
(check,) = (it for it in aioson.Memory().doctor().checks if it.id == "aioson:hook")
assert check.ok, check.detail"""
PEERS = {
    "mulch search": ("memory:search, question", "hook, prompt"),
    "mulch record": ("learning:add",),
    "mulch prime": ("hook, briefing",),
}


def _verbs(
    root: Path, size: str, seed: int, cache: Path | None, *, changing: bool
) -> list[dict[str, Job]]:
    def verb(*arguments: str) -> Job:
        def job(number: int) -> None:
            writer = Writer((seed, number))
            values = {"n": number, "question": writer.question(), **writer.lesson()}
            run([AIOSON, *(word.format(**values) for word in arguments)], root)

        return job

    def hook(name: str, details: Callable[[Writer], dict[str, object]], **env: object) -> Job:
        """Each call is a new session, which has been told nothing."""

        def job(number: int) -> None:
            event = {"hook_event_name": name, "session_id": str(uuid4()), "cwd": str(root)}
            run(
                [AIOSON, "hook"],
                root,
                json.dumps(event | details(Writer((seed, number)))).encode(),
                **env,
            )

        return job

    def read(path: str) -> Job:
        call = {"tool_name": "Read", "tool_input": {"file_path": str(root / path)}}
        return hook("PostToolUse", lambda _: {**call, "tool_response": "x" * 20_000})

    def failure(writer: Writer) -> dict[str, object]:
        lines = (f"Error: {writer.words(6, 12)}" for _ in range(30))
        return {"tool_name": "Bash", "error": "\n".join(["Exit code 1", *lines])}

    def prompt(writer: Writer) -> dict[str, object]:
        return {"prompt": writer.question()}

    alone = {
        "context:load": verb("context:load", "--target=rule:rule-1", "--agent=dev"),
        "memory:search, rare word": verb("memory:search", RARE),
        "memory:search, commonest word": verb("memory:search", COMMONEST),
        "memory:search, commonest noun": verb("memory:search", COMMONEST_CONTENT),
        "memory:search, question": verb("memory:search", "{question}"),
        "memory:search --surface=all": verb("memory:search", "{question}", "--surface=all"),
        "memory:list --limit": verb("memory:list", "--limit=20"),
        "review, the first item": verb("review", "--limit=1"),
        "team:status": verb("team:status"),
        "context:history": verb("context:history"),
        "memory:history": verb("memory:history", "--id=rule:rule-3"),
        "memory:reconcile": verb("memory:reconcile"),
        "doctor": verb("doctor"),
        "notify": verb("notify", "--level=info", "--topic=bench", "--message={title}"),
        "events:log": verb("events:log"),
        "devlog:process": verb("devlog:process"),
        "learning:list --limit": verb("learning:list", "--limit=20"),
        "completion": verb("completion", "bash"),
        "hook, a rule": read(".aioson/rules/rule-4.md"),
        "hook, anchored file": read("src/module_1.py"),
        "hook, another file": read("src/app.py"),
        "hook, briefing": hook("SessionStart", lambda _: {"source": "startup"}),
        "hook, prompt": hook("UserPromptSubmit", prompt),
        "hook, prompt of 200 words": hook(
            "UserPromptSubmit", lambda it: {"prompt": it.words(200, 200)}
        ),
        "hook, error": hook("PostToolUseFailure", failure),
    }
    if cache:
        alone["hook, prompt by meaning"] = hook("UserPromptSubmit", prompt, XDG_CACHE_HOME=cache)
    in_order = {
        "learning:add": verb(
            "learning:add", "--title={title}", "--evidence={evidence}", "--id=a{n}"
        ),
        "learning:add, by an agent": verb(
            "learning:add", "--agent=dev", "--title={evidence}", "--id=b{n}"
        ),
        "feature:close": verb("feature:close", "--slug=bench-{n}", "--verdict=PASS"),
        "learning:show": verb("learning:show", "--id=a{n}"),
        "learning:edit": verb("learning:edit", "--id=a{n}", "--type=quality"),
        "learning:merge": verb("learning:merge", "--id=b{n}", "--into=a{n}"),
        "learning:dispute": verb("learning:dispute", "--id=a{n}", "--reason={title}"),
        "learning:promote": verb("learning:promote", "--id=a{n}"),
        "memory:archive": verb("memory:archive", "--id=rule:rule-2", "--reason=bench"),
        "memory:restore": verb("memory:restore", "--id=rule:rule-2"),
    }
    groups = [in_order] if changing else [{name: job} for name, job in alone.items()]
    return [{f"{size} {name}": job for name, job in group.items()} for group in groups]


def _mulch(root: Path, seed: int) -> list[dict[str, Job]]:
    if not (mulch := shutil.which("mulch")):
        print("mulch is not on the PATH, so it is not compared")
        return []
    root.mkdir()
    run([mulch, "init"], root)
    run([mulch, "add", "dev"], root)
    writer = Writer(seed)
    shared = {
        "type": "convention",
        "classification": "tactical",
        "recorded_at": "2026-05-14T10:30:00.000Z",
    }
    with open(root / ".mulch/expertise/dev.jsonl", "w") as file:
        for number in range(SMALL.learnings):
            content = ". ".join(writer.lesson().values())
            print(json.dumps({**shared, "content": content, "id": f"mx-{number:06x}"}), file=file)
    return [
        {"mulch prime": lambda n: run([mulch, "prime"], root)},
        {"mulch search": lambda n: run([mulch, "search", Writer((seed, n)).question()], root)},
        {
            "mulch record": lambda n: run(
                [mulch, "record", "dev", writer.words(20, 50), "--type", "convention"], root
            )
        },
    ]


def measure(
    small: Path, large: Path, scratch: Path, seed: int, rounds: int, cache: Path | None
) -> dict[str, float]:
    baselines: list[dict[str, Job]] = [
        {"bare Python": lambda n: run([sys.executable, "-c", "pass"], small)},
        {"the floor": lambda n: run(FLOOR, small)},
        *_mulch(scratch / "mulch", seed),
    ]
    took: dict[str, float] = {}
    for changing in (False, True):  # apart, since the verb after a change of rules reads them all
        projects = {"small": small, "large": large}.items()
        groups = [
            it
            for size, root in projects
            for it in _verbs(root, size, seed, cache, changing=changing)
        ]
        timed = medians(baselines + groups, rounds)
        scale = took.get("the floor", timed["the floor"]) / timed["the floor"]
        took = {name: time * scale for name, time in timed.items()} | took
    for root in (small, large):  # a hook that fails is quick, and says nothing
        run([sys.executable, "-c", _NO_HOOK_FAILED], root)
    for name in (name for group in baselines for name in group):
        row(name, took[name], "ms")
    verbs = [name.removeprefix("small ") for name in took if name.startswith("small ")]
    for verb in verbs:
        on_small, limit = took[f"small {verb}"], TARGETS.get(verb, (0, 0))[0]
        row(f"{verb}, small", on_small, "ms", on_small / took["the floor"], "the floor", limit)
    for verb in verbs:
        on_large, limit = took[f"large {verb}"], TARGETS.get(verb, (0, 0))[1]
        row(f"{verb}, large", on_large, "ms", on_large / took[f"small {verb}"], "small", limit)
    hook = took["small hook, another file"]
    row("hook, another file", hook, "ms", hook / took["bare Python"], "bare Python", 3)
    for peer in filter(took.__contains__, PEERS):
        for verb in PEERS[peer]:
            row(peer, took[peer], "ms", took[peer] / took[f"small {verb}"], verb, -2.5)
    return took
