"""The report, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from aioson.memory.audit.report import MAX_LEARNINGS
from tests.support import jsonl

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "</script><img src=x onerror='document.title=1'>\"{{ 7*7 }}"


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_the_page_shows_filters_and_keeps_text_as_text(project):
    project.rule("sessão")
    project.rule("<b>old")
    project.learn(MARKUP, 3, type="domain", evidence=MARKUP)
    project.run("context:load", "--target=rule:sessão", "--agent=dev", "--feature=cart")
    project.run("memory:archive", "--id=rule:<b>old", f"--reason={MARKUP}")
    project.close("cart")
    project.run("context:load", "--target=rule:typo", "--agent=dev")
    written = project.json("report", "--out=out/r.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((project / "out/r.html").as_uri())
        assert len(requests) == 1 and page.locator("img").count() == 0
        assert page.inner_text("#head") == written["head"] == project.events()[-1].hash
        assert MARKUP in page.text_content("#reviews") and "typo" in page.text_content("#doctor")
        assert (
            page.locator("#timeline .row", has_text="rule:<b>old")
            .locator("i.active + i.archived")
            .count()
            == 1
        )
        page.fill("#filter", "SESSAO cart")
        assert [
            " ".join(it.split())
            for it in page.locator(".row:not([hidden], [data-keep])").all_text_contents()
        ] == ["rule:sessão 1: cart 1"]
        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2


def test_a_large_project_gives_a_bounded_page_that_says_so(project):
    project.run(
        "learning:add", "--from=-", stdin=jsonl({"title": f"lesson {n}"} for n in range(1000))
    )
    project.run("report")
    assert f"Showing {MAX_LEARNINGS} of 1,000 targets" in project.read("report.html")


def test_only_a_page_is_overwritten(project):
    rule = project.rule("a")
    assert project.refusal("report", f"--out={rule}")[0] == "destination_exists"
