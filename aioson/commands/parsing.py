"""Each verb's parser."""

import os
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from functools import partial
from typing import Any, NoReturn

from aioson.commands import verbs
from aioson.errors import InvalidInput

_SHIELD = "\0"  # no argument can hold one
# Without a width, argparse imports shutil to ask the terminal, on every run.
_FORMATTER: Any = partial(RawDescriptionHelpFormatter, width=88, max_help_position=26)


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        cause = message.replace(_SHIELD, "").replace("\\x00", "")
        raise InvalidInput("invalid_argument", f"{cause}; see `{self.prog} --help`")


def parser_for(verb: str) -> Parser:
    module = verbs.module(verb)
    parser = Parser(
        prog=f"aioson {verb}",
        description=module.__doc__,
        epilog="example:\n" + "\n".join(f"  {line}" for line in module.EXAMPLE.splitlines()),
        formatter_class=_FORMATTER,
        allow_abbrev=False,
    )
    module.arguments(parser)
    return parser


def wants_help(arguments: list[str]) -> bool:
    flags = arguments[: arguments.index("--")] if "--" in arguments else arguments
    return "-h" in flags or "--help" in flags


def parse(parser: Parser, arguments: list[str]) -> Namespace:
    """What only starts like a flag (`-x`, `---`) is a value, as is all that follows `--`."""
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    words = [_SHIELD + word if _is_dashed_text(word) else word for word in arguments[:cut]]
    parser.usage = ""  # or argparse lays the usage out first, for errors that we word ourselves
    args = parser.parse_intermixed_args(words + [_SHIELD + word for word in arguments[cut + 1 :]])
    return Namespace(**{name: _unshielded(value) for name, value in vars(args).items()})


def _is_dashed_text(word: str) -> bool:
    is_flag = word.startswith("--") and word[2:3].isalpha()
    return word.startswith("-") and not is_flag and not word[1:].isdigit()


def _unshielded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_unshielded, value))
    return value.removeprefix(_SHIELD) if isinstance(value, str) else value


def complete() -> None:
    """Answer the shell and exit. Only the parser of the verb on the line is built."""
    import argcomplete

    typed = os.environ.get("COMP_LINE", "").replace("\\", "").split()
    parser = ArgumentParser(prog="aioson")
    choices = parser.add_subparsers()
    for verb, summary in verbs.SUMMARIES.items():
        parents = [parser_for(verb)] if verb in typed[1:2] else []
        choices.add_parser(verb, help=summary, parents=parents, add_help=False)
    argcomplete.autocomplete(parser, always_complete_options="long")
