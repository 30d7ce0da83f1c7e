"""Print the script that gives a shell tab completion for aioson."""

import os
from argparse import ArgumentParser, Namespace

from aioson.commands import parsing, terminal, verbs
from aioson.commands.reply import Reply
from aioson.memory.session import Session

EXAMPLE = 'eval "$(aioson completion bash)"'


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell")
    parser.set_defaults(path=".")


def run(session: Session, args: Namespace) -> Reply:
    from argcomplete.shell_integration import shellcode

    for program in ("aioson", "aioson-memory"):
        terminal.write(shellcode([program], shell=args.shell).encode())
    return Reply(None)


def complete() -> None:
    """Answer the shell and exit. Only the parser of the verb on the line is built."""
    import argcomplete

    typed = os.environ.get("COMP_LINE", "").replace("\\", "").split()
    parser = ArgumentParser(prog="aioson")
    choices = parser.add_subparsers()
    for verb, summary in verbs.SUMMARIES.items():
        parents = [parsing.parser_for(verb)] if verb in typed[1:2] else []
        choices.add_parser(verb, help=summary, parents=parents, add_help=False)
    argcomplete.autocomplete(parser, always_complete_options="long")
