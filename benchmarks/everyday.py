"""The everyday verbs as whole processes, beside the floor and the peer."""

import json
import shutil
import sys
from pathlib import Path

from benchmarks.measuring import AIOSON, FLOOR, Job, medians, row, run
from benchmarks.projects import COMMONEST, COMMONEST_CONTENT, RARE, SMALL, Writer

# The most that a verb may take: on the small project of the floor, on the large one of the small.
TARGETS = {
    "context:load": (1.2, 1.3),
    "learning:add": (1.3, 1.3),
    "memory:search, rare word": (1.25, 2),
    "memory:search, commonest word": (1.25, 2),
    "memory:search, commonest noun": (1.25, 2),
    "memory:search, question": (1.25, 2),
    "memory:archive": (1.5, 1.3),
    "memory:restore": (1.5, 1.3),
    "memory:list": (1.5, 0),
    "memory:history": (1.5, 1.3),
    "doctor": (1.5, 2),
    "feature:close": (2, 2),
}


def _verbs(root: Path, size: str, seed: int) -> list[dict[str, Job]]:
    def verb(*arguments: str, stdin: bytes = b"") -> Job:
        def job(number: int) -> None:
            writer = Writer((seed, number))
            values = {"n": number, "question": writer.question(), **writer.lesson()}
            run([AIOSON, *(word.format(**values) for word in arguments)], root, stdin)

        return job

    def read(path: str) -> bytes:
        event = {"hook_event_name": "PostToolUse", "tool_name": "Read", "session_id": "s"}
        event |= {"tool_input": {"file_path": str(root / path)}, "tool_response": "x" * 20_000}
        return json.dumps(event).encode()

    alone = {
        "context:load": verb("context:load", "--target=rule:rule-1", "--agent=dev"),
        "memory:search, rare word": verb("memory:search", RARE),
        "memory:search, commonest word": verb("memory:search", COMMONEST),
        "memory:search, commonest noun": verb("memory:search", COMMONEST_CONTENT),
        "memory:search, question": verb("memory:search", "{question}"),
        "memory:search --surface=all": verb("memory:search", "{question}", "--surface=all"),
        "memory:list": verb("memory:list"),
        "memory:history": verb("memory:history", "--id=rule:rule-3"),
        "memory:reconcile": verb("memory:reconcile"),
        "doctor": verb("doctor"),
        "notify": verb("notify", "--level=info", "--topic=bench", "--message={title}"),
        "events:log": verb("events:log"),
        "devlog:process": verb("devlog:process"),
        "learning:list": verb("learning:list", "--status=for_review"),
        "init": verb("init"),
        "completion": verb("completion", "bash"),
        "hook, a rule": verb("hook", stdin=read(".aioson/rules/rule-4.md")),
        "hook, another file": verb("hook", stdin=read("src/app.py")),
    }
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
        "learning:promote": verb("learning:promote", "--id=a{n}"),
        "memory:archive": verb("memory:archive", "--id=rule:rule-2", "--reason=bench"),
        "memory:restore": verb("memory:restore", "--id=rule:rule-2"),
    }
    groups = [{name: job} for name, job in alone.items()] + [in_order]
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
        {"mulch search": lambda n: run([mulch, "search", Writer((seed, n)).question()], root)},
        {
            "mulch record": lambda n: run(
                [mulch, "record", "dev", writer.words(20, 50), "--type", "convention"], root
            )
        },
    ]


def measure(small: Path, large: Path, scratch: Path, seed: int, rounds: int) -> dict[str, float]:
    baselines: list[dict[str, Job]] = [
        {"bare Python": lambda n: run([sys.executable, "-c", "pass"], small)},
        {"the floor": lambda n: run(FLOOR, small)},
        *_mulch(scratch / "mulch", seed),
    ]
    took = medians(baselines + _verbs(small, "small", seed) + _verbs(large, "large", seed), rounds)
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
    row("hook, another file", hook, "ms", hook / took["bare Python"], "bare Python", 2.5)
    for peer, verb in (
        ("mulch search", "memory:search, question"),
        ("mulch record", "learning:add"),
    ):
        if peer in took:
            row(peer, took[peer], "ms", took[peer] / took[f"small {verb}"], verb.split(",")[0], -2)
    return took
