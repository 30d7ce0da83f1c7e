"""How often recall brings the lesson for a task or an error, and how often it keeps silent.

benchmarks/data/README.md describes a set. With --semantic, the model is fetched if it is not here.
"""

import argparse
import io
import json
import tempfile
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from aioson import Memory
from aioson.memory.context import meaning
from aioson.workspace.config import PATH
from aioson.workspace.project import find_project
from benchmarks.relevance import read

DATA = Path(__file__).parent / "data"


class Rates(NamedTuple):
    task: float  # its lesson is among those recalled
    idle: float  # nothing is recalled
    error: float  # its lesson is in the first three


def measure(folder: Path, *, files: bool, semantic: bool, portuguese: bool = False) -> Rates:
    lessons = [it for it in read(folder / "lessons.jsonl") if not it["opposes"]]
    tasks = [(it["id"], task) for it in lessons for task in it["tasks"]]
    if portuguese:
        tasks = [(it["id"], it["task"]) for it in read(folder / "tasks.portuguese.jsonl")]
    idle = read(folder / ("idle.portuguese.jsonl" if portuguese else "idle.jsonl"))
    rows = [
        {"id": it["id"], "files": it["files"] if files else []}
        | it["wordings"]["portuguese" if portuguese else "full"]
        for it in lessons
    ]
    with tempfile.TemporaryDirectory() as root, Memory(root, on_notice=lambda _: None) as memory:
        memory.add_learnings(io.BytesIO("\n".join(map(json.dumps, rows)).encode()))
        if semantic:
            meaning.fetch(find_project(root), None, print)
            for _ in range(5):  # each call embeds some
                memory.recall(task="warm the vectors")
        else:  # as without the extra, even where the model is at hand
            Path(root, PATH).parent.mkdir(exist_ok=True)
            Path(root, PATH).write_text('{"semantic_model": ""}')

        def recalled(**asked: str) -> list[str]:
            return [item.id for item in memory.recall(**asked).items]

        return Rates(
            mean(id in recalled(task=task) for id, task in tasks),
            mean(not recalled(task=it["task"]) for it in idle),
            mean(it["id"] in recalled(error=it["error"])[:3] for it in lessons if it["error"]),
        )


def report(folder: Path, semantic: bool) -> None:
    for portuguese in (False, True)[: 1 + (folder / "tasks.portuguese.jsonl").exists()]:
        for files in (False, True):
            task, idle, error = measure(
                folder, files=files, semantic=semantic, portuguese=portuguese
            )
            print(
                f"{folder.name:<12}{'Portuguese' if portuguese else 'English':<12}"
                f"{'semantic' if semantic else 'words':<10}{'files' if files else 'no files':<10}"
                f"task {task:6.1%}   idle {idle:6.1%}   error {error:6.1%}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, default=[DATA / "shop", DATA / "irrigation"])
    parser.add_argument("--semantic", action="store_true", help="also with the extra")
    arguments = parser.parse_args()
    for folder in arguments.sets:
        for semantic in (False, True)[: 1 + arguments.semantic]:
            report(folder, semantic)
