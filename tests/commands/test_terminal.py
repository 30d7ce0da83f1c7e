"""What happens on a real terminal."""

import shutil
import subprocess
import sys

import pytest
from wcwidth import wcswidth

from tests.support import AIOSON, Terminal

SETUP = {
    "bash": ("--norc", 'eval "$(aioson completion bash)"'),
    "zsh": ("-f", 'autoload -U compinit; compinit -u -D; eval "$(aioson completion zsh)"'),
}


@pytest.mark.parametrize("shell", SETUP)
def test_tab_completes_past_the_colon(empty, shell):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    terminal = Terminal(empty, shell, SETUP[shell][0], "-i")
    terminal.type(f"{SETUP[shell][1]}; echo $((6 * 7))-ready\n")
    terminal.read("42-ready")
    terminal.type("aioson memory:sea\tpears --surf\tru\t --js\t\n")
    shown = terminal.read("}\r\n")
    terminal.process.kill()
    assert '{"ok":true,"query":"pears"' in shown


@pytest.mark.skipif(not shutil.which("fish"), reason="needs fish")
def test_fish_completes():
    script = "aioson completion fish | source; complete -C 'aioson-memory memory:ar'"
    assert subprocess.check_output(["fish", "-c", script], text=True).startswith("memory:archive\t")


def test_colour_only_on_a_terminal_and_never_with_no_color(project):
    assert "\x1b[32m[OK]\x1b[0m" in Terminal(project, AIOSON, "doctor").read()
    assert (
        "\x1b"
        not in Terminal(project, AIOSON, "doctor", NO_COLOR="1").read() + project.run("doctor").out
    )


def test_long_work_shows_progress_only_on_a_terminal(project):
    with project.memory() as memory:
        memory.load("rule", "dev", batch=map(str, range(1000)))
    at_once = "from aioson.commands import terminal; terminal._PROGRESS_AFTER_SECONDS = 0"
    command = [
        sys.executable,
        "-c",
        f"{at_once}; from aioson.cli import run; run(['events:rebuild'])",
    ]
    assert "rebuilding:" in Terminal(project, *command).read()
    assert subprocess.run(command, cwd=project.root, capture_output=True).stderr == b""


def test_tables_line_up_with_wide_characters(project):
    for title in ("日本語の商品名", "plain", "ação"):
        project.learn(title)
    lines = project.run("learning:list").out.splitlines()[1:]
    assert len({wcswidth(line.partition("active")[0]) for line in lines}) == 1
