"""The docs' examples run, and what is generated is up to date."""

import re
import shutil
import subprocess
import sys

import pytest

from aioson.commands.verbs import SUMMARIES, module
from scripts.generate import generated
from tests.support import REPOSITORY, Folder

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture
def shop(tmp_path):
    return Folder(shutil.copytree(REPOSITORY / "examples/shop", tmp_path / "shop"))


def examples(page):
    """Each command with what it must print: `...` stands for anything."""
    for language, block in BLOCK.findall(page.read_text()):
        if language == "python":
            printed = re.findall(r"print\(.*  # (.*)", block)
            yield f"'{sys.executable}' - <<'END'\n{block}END", "\n".join(printed)
        else:
            yield from (
                part.split("\n", 1) for part in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
            )


@pytest.mark.parametrize("page", [it for it in PAGES if list(examples(it))], ids=lambda it: it.name)
def test_the_examples_print_what_the_page_says(shop, page):
    commands, expected = zip(*examples(page), strict=True)
    script = "exec 2>&1\n" + "".join(f"{command}\necho '<end>'\n" for command in commands)
    printed = subprocess.check_output(["bash", "-c", script], cwd=shop.root, text=True).split(
        "<end>\n"
    )
    for command, wanted, got in zip(commands, expected, printed[:-1], strict=True):
        pattern = ".*".join(map(re.escape, wanted.strip().split("...")))
        assert re.fullmatch(pattern, got.strip(), re.DOTALL), f"{command}\n{got}"


def test_each_verbs_example_runs(shop):
    shop.rule("auth")
    shop.learn("Migrate before seeding")
    shop.write("secret.txt", "opensesame")
    shop.write("event.json", "{}")
    shop.write(".aioson/runtime/aios.sqlite", "")
    for verb in SUMMARIES:
        done = subprocess.run(
            ["bash", "-c", module(verb).EXAMPLE], cwd=shop.root, input=b"", capture_output=True
        )
        assert done.returncode == 0, (verb, done.stderr)


def test_the_demo_goes_from_devlogs_to_a_second_clone():
    shown = subprocess.check_output(["sh", REPOSITORY / "examples/demo.sh"], text=True)
    verbs = re.findall(r"^\$ aioson (\S+)", shown, re.MULTILINE)
    assert (verbs[0], verbs[-1]) == ("devlog:process", "learning:show")
    assert "(promoted, process)" in shown.rpartition("git clone")[2]
    assert "1 promoted" in shown and "[WARN]" not in shown


def test_generated_files_are_up_to_date():
    made = generated()
    stale = [
        path for path, text in made.items() if (REPOSITORY / path).read_bytes() != text.encode()
    ]
    assert stale == [], "run `make generate`"
    assert {f"man/{it.name}" for it in (REPOSITORY / "man").iterdir()} <= made.keys()


def test_every_method_and_check_is_documented(project):
    methods = [name for name in dir(project.memory()) if not name.startswith("_")]
    checks = [check["id"] for check in project.json("doctor")["checks"]]
    for page, wanted in (("python.md", methods), ("learning-loop.md", checks)):
        text = (REPOSITORY / "docs" / page).read_text()
        assert [name for name in wanted if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
