"""How often search finds the passage that a question was written for.

A set is a folder with docs.jsonl ({id, title, text}) and queries.jsonl ({text, relevant: [id]}).
The baseline is plain FTS5: Porter stemming, and the question's words joined by OR.
"""

import argparse
import io
import json
import re
import sqlite3
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aioson import Memory

Ranker = Callable[[str], list[str]]


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def ours(memory: Memory, docs: list[dict[str, Any]]) -> Ranker:
    rows = ({"id": doc["id"], "title": doc["title"], "evidence": doc["text"]} for doc in docs)
    memory.add_learnings(io.BytesIO("\n".join(map(json.dumps, rows)).encode()))

    def rank(question: str) -> list[str]:
        found = memory.search(question[:500])
        return [hit.id for hit in found.results + found.closest]

    return rank


def baseline(docs: list[dict[str, Any]]) -> Ranker:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE docs USING fts5(id UNINDEXED, title, text, tokenize=porter)")
    db.executemany("INSERT INTO docs VALUES (:id, :title, :text)", docs)

    def rank(question: str) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        rows = db.execute("SELECT id FROM docs(?) ORDER BY rank LIMIT 5", (match,))
        return [id for (id,) in rows]

    return rank


def score(rank: Ranker, queries: list[dict[str, Any]]) -> tuple[float, float]:
    """The share of questions answered first, and in the top five."""
    hits = [[id in query["relevant"] for id in rank(query["text"])] for query in queries]
    return sum(any(row[:1]) for row in hits) / len(hits), sum(map(any, hits)) / len(hits)


def evaluate(folder: Path) -> dict[str, tuple[float, float]]:
    docs, queries = read(folder / "docs.jsonl"), read(folder / "queries.jsonl")
    with tempfile.TemporaryDirectory() as project, Memory(project) as memory:
        rankers = {"aioson": ours(memory, docs), "plain FTS5": baseline(docs)}
        return {name: score(rank, queries) for name, rank in rankers.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    for folder in parser.parse_args().sets:
        for name, (first, top_five) in evaluate(folder).items():
            print(f"{folder.name:<16}{name:<12}first {first:6.1%}   top five {top_five:6.1%}")
