"""A store and its export in format 1, with every event type. Never change these files."""

import gzip
import json
from pathlib import Path

import pytest

from tests.support import STORE

FIXTURE = Path(__file__).with_name("format_1")
EXPORT = (FIXTURE / "events.jsonl").read_bytes()
EXPECTED = json.loads((FIXTURE / "expected.json").read_text())


@pytest.mark.parametrize("source", ["store", "export"])
def test_format_1_opens_whole_and_can_be_continued(empty, source):
    if source == "store":
        empty.write(STORE, gzip.decompress((FIXTURE / "events.sqlite.gz").read_bytes()))
    else:
        empty.run("events:import", "--from=-", stdin=EXPORT)
    assert empty.run("events:export").stdout == EXPORT
    assert empty.json("learning:list")["total"] > 0
    for query, rows in EXPECTED["tables"].items():
        assert list(map(list, empty.sql(query))) == rows
    empty.run("events:replay", "--into=then")
    assert {path: content.hex() for path, content in empty.files("then").items()} == EXPECTED[
        "files"
    ]
    empty.run("learning:add", "--title=Later")
    empty.run("events:verify", f"--expect-head={json.loads(EXPORT.splitlines()[-1])['hash']}")
