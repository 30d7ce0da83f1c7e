import pytest

from tests.support import CONFIG, capped

DEVLOG = """---
agent: qa
summary: "before --- after"
feature: cart
session_key: s-1
---

## Summary
- Not a lesson

## Learnings from today
<!-- - [process] Commented out -->
- [gotcha] Dates shift
  at midnight
  - the courier counts in UTC
    - always
* **[Domain]** Orders close at noon <!-- and
- [process] this is inside the comment
-->
1. No tag, and `<!-- code -->`
- None

```
- [process] In a code block
```

## Next
- Not a lesson either
"""
LESSONS = [
    (
        "quality",
        "gotcha",
        "Dates shift at midnight",
        "- the courier counts in UTC\n  - always",
        "cart",
    ),
    ("domain", None, "Orders close at noon", None, "cart"),
    ("process", None, "No tag, and `<!-- code -->`", None, "cart"),
]


def learnings(project, columns="title, frequency"):
    return project.sql(f"SELECT {columns} FROM project_learnings ORDER BY id")


@pytest.mark.parametrize(
    "saved",
    [
        DEVLOG,
        DEVLOG.replace(" ", "\u00a0").replace("\n", " \n"),
        "\ufeff" + DEVLOG.replace("\n", "\r\n"),
        "\n\n"
        + DEVLOG.replace("\n##", "\n\n\n##")
        .replace("agent:", "\nAgent:")
        .replace("Learnings", "LEARNINGS"),
    ],
)
def test_a_devlog_is_read_however_it_was_saved(project, saved):
    path = project.write("aioson-logs/devlog-qa.md", saved)
    project.run("devlog:process")
    assert learnings(project, "type, kind, title, evidence, feature_slug") == LESSONS
    assert set(project.sql("SELECT session, agent, source FROM learning_sessions")) == {
        ("s-1", "qa", "aioson-logs/devlog-qa.md")
    }
    assert path.read_bytes() == saved.encode()


def test_placeholders_are_no_lessons_and_other_ways_to_give_a_type_are_read(project):
    bullets = (
        "None this session.",
        "No new learnings",
        "**Gotcha:** One",
        "(preference) Two",
        "Domain:\n  - Three\n    - why",
    )
    project.devlog("1", *bullets, "Nothing runs before the migrations")
    project.write("aioson-logs/devlog-2.md", "## Notes on lessons\n- Four\n")
    assert "'## Notes on lessons' was passed over" in project.run("devlog:process").err
    assert learnings(project, "type, title, evidence") == [
        ("quality", "One", None),
        ("preference", "Two", None),
        ("domain", "Three", "- why"),
        ("process", "Nothing runs before the migrations", None),
    ]


def test_a_devlog_counts_once_however_often_it_is_repeated_edited_or_renamed(project):
    project.devlog("1", "One", "one.", "ONE", header="feature: project")
    project.run("devlog:process")
    before = project.events()
    project.run("devlog:process")
    assert project.events() == before
    path = project.devlog("1", "One", "Two", header="session_key: late")
    assert project.json("devlog:process")["added"] == ["two"]
    path.rename(path.with_name("devlog-renamed.md"))
    project.run("devlog:process")
    assert learnings(project, "title, frequency, feature_slug") == [
        ("One", 1, None),
        ("Two", 1, None),
    ]


@pytest.mark.parametrize("key", ["session_key", "feature"])
def test_devlogs_that_reuse_one_name_are_different_sessions(project, key):
    for value in "abc":
        project.devlog("dev", "One", header=f"{key}: {value}")
        project.run("devlog:process")
    assert learnings(project) == [("One", 3)]


def test_a_close_picks_up_devlogs_even_those_that_the_node_tool_marked(project):
    for name in "123":
        project.devlog(name, "Seed last", header="processed_at: 2026-01-01T00:00:00.000Z")
    assert project.close("f").distillation.promoted == ["seed-last"]


def test_what_cannot_be_read_is_reported_and_the_rest_goes_on(project):
    project.write("aioson-logs/devlog-1.md", b"## Learnings\n- caf\xe9\n")
    (project / "aioson-logs/devlog-2.md").mkdir()
    project.devlog("3", "x" * 501, "Good")
    failed = {it["path"][-4]: it["message"] for it in project.json("devlog:process")["failed"]}
    assert "UTF-8" in failed["1"] and "not a file" in failed["2"] and "line 6" in failed["3"]
    assert learnings(project) == [("Good", 1)]


def test_the_node_tools_notes_add_lessons_and_evidence_but_no_second_sighting(project):
    project.devlog("1", "[gotcha] Known")
    for name, id in (("Known", "learning-1"), ("New", "learning-2")):
        text = f"---\nlearning_id: {id}\ntype: resolution\n---\n\n# {name}\n\n# {name}\n\nWhy {name}.\n"
        project.write(f".aioson/learnings/recipes/{name}.md", text)
    project.write(".aioson/learnings/INDEX.md", "# Index\n")
    project.run("devlog:process")
    assert learnings(project, "learning_id, kind, evidence, frequency") == [
        ("known", "gotcha", "Why Known.", 1),
        ("learning-2", "resolution", "Why New.", 1),
    ]


@pytest.mark.parametrize(
    "heading",
    ["Lessons learned", "Key Learnings", "3. Lessons:", "💡 What I learned today", "Lições aprendidas"],
)  # fmt: skip
def test_the_headings_that_agents_write_are_read(project, heading):
    text = f"## {heading}\n- One\n## Lessons page redesign\n- No\n## Machine learning\n- No\n"
    project.write("aioson-logs/devlog-1.md", text)
    assert project.json("devlog:process")["added"] == ["one"]


def test_a_bullet_of_dots_takes_no_longer_than_its_length(project):
    project.devlog("1", "." * 400_000 + "x")
    assert "limit" in project.json("devlog:process", preexec_fn=capped(10))["failed"][0]["message"]


def test_each_close_that_times_out_keeps_what_it_did(project):
    for number in range(5):
        project.devlog(str(number), f"Lesson {number}")
    project.write(CONFIG, '{"timeout_ms": 1}')
    read = [0]
    while read[-1] < 5:
        project.run("feature:close", "--slug=f", "--verdict=PASS", failing=True)
        read.append(len(project.events("devlog_processed")))
        assert read[-1] > read[-2]
    assert len(read) > 2
