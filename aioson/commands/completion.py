"""Print the script that gives a shell tab completion for aioson."""

from argparse import ArgumentParser, Namespace

from aioson.commands import terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core

EXAMPLE = 'eval "$(aioson completion bash)"'


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell")
    parser.set_defaults(path=".")


def run(core: Core, args: Namespace) -> Reply:
    from argcomplete.shell_integration import shellcode

    for program in ("aioson", "aioson-memory"):
        terminal.write(shellcode([program], shell=args.shell).encode())
    return Reply(None)
