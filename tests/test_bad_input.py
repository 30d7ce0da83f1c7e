"""Each stated limit from both sides, and seeded fuzzing of what we parse ourselves."""

import io
import json
import random
from contextlib import suppress

import pytest

from aioson.errors import AiosonError
from aioson.text import fields, frontmatter, times
from aioson.text.secrets import mask
from aioson.text.targets import parse_target
from aioson.workspace import devlogs, features
from tests.histories import play
from tests.support import capped, rehashed

KB, MB = 1024, 1024 * 1024
PIECES = (
    *"\"'*()^:+-#_.,/\\|`[]{}<>&%$@!?~= \t\n\r\x00\x1b\u0301\u200d\ufeff\u2028",
    "AND", "OR", "NOT", "NEAR(", "..", "rule:", "---\n", "## Learnings\n", "- ", "[process]", "<!--", "-->",
    "```", "| slug | status |\n", "|---|", "title:", "2026-05-14", "10:30", "ação", "商品", "C++", "İß", "🙂", "a",
)  # fmt: skip


def noise(seed, count, longest=12):
    pick = random.Random(seed)
    return ["".join(pick.choices(PIECES, k=pick.randint(1, longest))) for _ in range(count)]


def batch(size):
    return ",".join(f"s{number}" for number in range(size))


LIMITS = {
    "query": (500, "500", lambda n: ("memory:search", ("é b " * n)[:n])),
    "slug": (500, "500", lambda n: ("context:load", "--agent=a", f"--target=rule:{'é' * n}")),
    "title": (500, "500", lambda n: ("learning:add", f"--title={'語' * n}")),
    "reason": (4 * KB, "4 KB", lambda n: ("memory:archive", "--id=rule:a", f"--reason={'x' * n}")),
    "message": (
        4 * KB,
        "4 KB",
        lambda n: ("notify", "--level=info", "--topic=t", f"--message={'x' * n}"),
    ),
    "evidence": (
        64 * KB,
        "64 KB",
        lambda n: ("learning:add", "--title=t", f"--evidence={'x' * n}"),
    ),
    "batch": (
        1000,
        "1000",
        lambda n: ("context:load", "--agent=a", "--target=rule", f"--batch={batch(n)}"),
    ),
    "limit": (1000, "1000", lambda n: ("memory:search", "x", f"--limit={n}")),
    "payload": (
        4096 - 65,
        "4096",
        lambda n: ("context:load", "--target=rule:a", f"--agent={'x' * n}"),
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_holds_from_both_sides(project, name):
    limit, named, arguments = LIMITS[name]
    project.rule("a")
    assert named in project.refusal(*arguments(limit + 1), preexec_fn=capped())[1]
    assert not (project / ".aioson/runtime").exists()
    project.run(*arguments(limit), preexec_fn=capped())


def test_a_devlog_of_4_mb_is_read_and_a_larger_one_is_reported(project):
    for name, size in (("at", 4 * MB), ("over", 4 * MB + 1)):
        text = f"## Learnings\n- {name}\n\n## Log\n" + "some more words\n" * (size // 16)
        project.write(f"aioson-logs/devlog-{name}.md", text[:size])
    done = project.json("devlog:process", preexec_fn=capped())
    assert done["added"] == ["at"] and "4 MB" in done["failed"][0]["message"]


def test_a_line_of_32_mb_is_read_and_a_longer_one_is_not(project):
    line = b'{"title": "t"}'.ljust(32 * MB)
    project.run("learning:add", "--from=-", stdin=line + b"\r\n", preexec_fn=capped())
    for verb in ("learning:add", "events:import"):
        assert (
            "32 MB" in project.refusal(verb, "--from=-", stdin=line + b" ", preexec_fn=capped())[1]
        )


@pytest.mark.parametrize("filler", [b"word ", b"\x01", "語".encode()])
def test_a_rule_of_4_mb_is_indexed_and_a_larger_one_still_archives(project, empty, filler):
    for slug, size in (("at", 4 * MB), ("over", 4 * MB + 1)):
        project.rule(slug, (b"needle " + filler * (size // len(filler)))[:size])
    done = project.run("memory:search", "needle", "--surface=rules", "--json", preexec_fn=capped())
    assert [hit["id"] for hit in json.loads(done.out)["results"]] == ["at"] and "4 MB" in done.err
    assert (
        project / project.json("memory:archive", "--id=rule:over", "--reason=r")["dest"]
    ).stat().st_size == 4 * MB + 1
    empty.run(
        "events:import", "--from=-", stdin=project.run("events:export").stdout, preexec_fn=capped()
    )


@pytest.mark.parametrize(
    "piece",
    [
        "<!-- ",
        "`",
        "```",
        "[",
        "> ",
        "- ",
        "|",
        "---\n",
        "\n",
        "://a:",
        "-----BEGIN PRIVATE KEY-----",
        "sk-",
        "eyJ",
        ".",
        " ",
        "*",
        "# ",
        "=======\n",
        "<<<<<<< a\n",
        "- domain:\n  ",
    ],
)
def test_repeated_markup_does_not_take_quadratic_time(project, piece):
    flood = piece * (400 * KB // len(piece))
    project.write(
        "aioson-logs/devlog-1.md",
        f"{flood}\n## {flood}x\n## Learnings\n- Title\n  - {flood[: 60 * KB]}\n- {flood}x",
    )
    project.write(features.PATH, flood)
    project.rule("a", flood)
    project.write(".aioson/context/a.json", json.dumps({"title": "t", "evidence": flood}))
    project.run("feature:close", "--slug=f", "--verdict=PASS", preexec_fn=capped())


def test_any_query_is_text_and_finds_a_learning_that_says_it(project):
    with project.memory() as memory:
        for number, text in enumerate(noise(1, 400)):
            with suppress(AiosonError):
                memory.add_learning(f"x {text}", id=f"n{number}")
            try:
                found = memory.search(text, limit=1000)
            except AiosonError as error:
                assert error.reason in ("query_unparseable", "missing_query"), text
            else:
                assert not any(it.isalnum() for it in text) or f"n{number}" in [
                    hit.id for hit in found.results
                ], text
    project.assert_sound()


def test_any_target_stays_in_its_folder_and_normalises_once():
    for text in noise(2, 5000, 5):
        with suppress(AiosonError):
            target = parse_target(f"rule:{text}")
            assert fields.slug(target.slug) == target.slug
            assert not {"..", ""} & set(target.path.split("/")), text


def test_any_table_gains_the_row_and_only_once():
    for text in noise(3, 3000, 25):
        closed = features.with_closed(text, "slug-x", "done", "2026-05-14")
        assert [
            row.cell("status") for row in features.features(closed) if row.cell("slug") == "slug-x"
        ] == ["done"], text
        assert features.with_closed(closed, "slug-x", "done", "2026-05-14") == closed


def test_any_devlog_frontmatter_or_time_is_read_or_refused():
    for text in noise(4, 1500, 25):
        assert all(it.title for it in devlogs.parse_devlog(f"## Learnings\n- {text}").bullets)
        assert len(devlogs.parse_note(f"---\ntitle: {text}\n---\n# {text}").bullets) <= 1
        title = f"<{text}>"
        assert frontmatter.split(frontmatter.render({"title": title}), ["title"])[0] == {
            "title": title
        }
        assert mask(mask(text)) == mask(text)
        with suppress(AiosonError):
            assert times.parse(text).endswith("Z")


def test_any_stream_with_a_good_chain_is_imported_whole_or_refused(project, tmp_path):
    play(project, seed=2, steps=40)
    lines, pick = project.run("events:export").stdout.splitlines(), random.Random(5)
    values = (None, 1, -1, "", "x", "../x", [], [1], {}, True, "rule:a")
    for number in range(120):
        events = [json.loads(line) for line in lines]
        for event in pick.sample(events, 2):
            part = pick.choice((event["data"], event["data"], event))
            key = pick.choice(sorted(part.keys() - {"data"}) or ["x"])
            part[key] = pick.choice(values) if part is not event else pick.choice(events)[key]
        stream = b"\n".join(json.dumps(it).encode() for it in rehashed(events))
        copy = type(project)(tmp_path / str(number))
        with copy.memory() as memory:
            try:
                assert memory.import_events(io.BytesIO(stream)).added == len(events)
            except AiosonError as error:
                assert error.reason == "broken_chain" and not copy.events()
                continue
            assert memory.verify().ok
            with suppress(AiosonError):
                memory.replay(into=copy / "then")
