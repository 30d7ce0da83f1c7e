"""`feature:close` and `features.md`."""

import pytest

from tests.support import FEATURES, today

HEADER = "| slug | status | started | completed |\n|---|---|---|---|\n"
ROW = "| cart | in_progress | 2026-01-01 | — |\n"


@pytest.mark.parametrize(
    ("verdict", "status"), [("PASS", "done"), ("fail", "qa_failed"), ("Abandoned", "abandoned")]
)
def test_the_verdict_sets_the_row_and_closing_twice_adds_none(project, verdict, status):
    project.write(FEATURES, HEADER + ROW)
    for _ in range(2):
        project.run(
            "feature:close",
            "--feature=cart",
            f"--verdict={verdict}",
            "--notes=n",
            "--residual=r",
            "--force",
            "--no-archive",
            "--no-trim",
        )
    assert project.read(FEATURES) == f"{HEADER}| cart | {status} | 2026-01-01 | {today()} |\n"
    assert [(it.data["notes"], it.data["residual"]) for it in project.events("feature_closed")] == [
        ("n", "r")
    ] * 2
    assert len(project.chain("feature:cart")) == 2 * (status == "done")


@pytest.mark.parametrize(
    "written",
    [
        ("\ufeff# Features\n\n" + HEADER + ROW + "\nProse.").replace("\n", "\r\n").encode(),
        b"caf\xe9\n\n" + (HEADER + ROW).encode(),
        "Status|Completed|SLUG\n-|-|-\nin_progress|—|`cart`".encode(),
        (HEADER + "\n\n|  [Cart](prd.md)  |  in_progress|x|   — |\n").encode(),
        (
            "Note <!-- old\n"
            + HEADER
            + "| cart | paused | x | y |\n-->\n```\n"
            + HEADER
            + "| cart | paused |\n```\n"
            + HEADER
            + ROW
        ).encode(),
    ],
)
def test_every_other_byte_stays(project, written):
    path = project.write(FEATURES, written)
    project.close("cart")
    assert path.read_bytes() == written.replace(b"in_progress", b"done").replace(
        "—".encode(), today().encode()
    )


@pytest.mark.parametrize(
    "after",
    ["", "\nStatus: in_progress | done | paused\n", "\n| a | b |\n|---|---|\n", "<!-- a | b -->\n"],
)
def test_a_new_row_goes_at_the_end_of_the_table(project, after):
    project.write(FEATURES, HEADER + ROW + after)
    assert (
        "did you mean 'cart'" in project.run("feature:close", "--slug=carts", "--verdict=PASS").err
    )
    assert project.read(FEATURES) == f"{HEADER}{ROW}| carts | done | — | {today()} |\n{after}"


@pytest.mark.parametrize(
    ("written", "start"), [(None, "# Features\n\n"), ("Prose <!-- open", "Prose <!-- open\n\n")]
)
def test_a_missing_file_or_table_is_added(project, written, start):
    if written:
        project.write(FEATURES, written)
    project.close("a|b", "a|b")
    assert project.read(FEATURES) == f"{start}{HEADER}| a\\|b | done | — | {today()} |\n"


def test_a_slug_that_the_table_would_misread_is_refused_before_a_store_is_made(project):
    assert project.refusal("feature:close", "--slug=*x*", "--verdict=PASS")[0] == "invalid_slug"
    assert list((project / ".aioson").iterdir()) == []


def test_utf16_is_refused_and_left_alone(project):
    path = project.write(FEATURES, (HEADER + ROW).encode("utf-16"))
    assert "UTF-16" in project.refusal("feature:close", "--slug=cart", "--verdict=PASS")[1]
    assert path.read_bytes() == (HEADER + ROW).encode("utf-16")


@pytest.mark.parametrize(
    ("files", "skipped"),
    [
        ({"prd-f.md": "classification: micro"}, True),
        ({"done/f/prd-f.md": "title: a: b\nClassification: 'MICRO' # tiny"}, True),
        ({"prd-f.md": "title: x", "project.context.md": 'classification: "MICRO"'}, True),
        (
            {"prd-f.md": "classification: SMALL", "project.context.md": "classification: MICRO"},
            False,
        ),
    ],
)
def test_a_micro_feature_skips_the_hook(project, files, skipped):
    for name, header in files.items():
        project.write(
            f".aioson/context/{name}", f"\ufeff---\n{header}\n---\n".replace("\n", "\r\n")
        )
    project.close("f")
    assert project.events("feature_closed")[0].data.get("skipped") == (
        "classification MICRO" if skipped else None
    )
    assert project.chain("feature:f") == ([] if skipped else ["auto_distillation"])


def test_no_distill_skips_the_hook_once(project):
    id = project.learn("Seed last", 3)
    assert project.run("feature:close", "--slug=f", "--verdict=PASS", "--no-distill").err == ""
    assert project.status(id) == "active"
    assert project.close("g").distillation.promoted == [id]


@pytest.mark.parametrize("verdict", ["PAS", "PASSS", "FAILS", "abandon"])
def test_a_verdict_that_is_nearly_right_is_refused(project, verdict):
    assert (
        project.refusal("feature:close", "--slug=f", f"--verdict={verdict}")[0] == "invalid_verdict"
    )
