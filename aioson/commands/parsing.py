"""Each verb's parser, and the arguments that several verbs share."""

import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from contextlib import AbstractContextManager, nullcontext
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


def add_common(parser: ArgumentParser, *, json: bool = True, dry_run: bool = False) -> None:
    parser.add_argument(
        "path", nargs="?", default=".", help="the project or a folder in it (default: .)"
    )
    if dry_run:
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would happen, and change nothing"
        )
    if json:
        parser.add_argument("--json", action="store_true", help="print one JSON document")


def add_choice(
    parser: ArgumentParser, flag: str, choices: tuple[str, ...], help: str, **options: Any
) -> None:
    """The operation checks the value, in any letter case; the parser only shows the choices."""
    action: Any = parser.add_argument(flag, metavar="|".join(choices), help=help, **options)
    action.completer = lambda **_: choices


def add_filters(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--after", default="0", metavar="SEQUENCE[:HASH]", help="only events after this one")
    add(
        "--since", metavar="TIME", help="only events at or after this date or time (UTC by default)"
    )
    add("--until", metavar="TIME", help="only events up to this time, or the end of this date")
    add("--type", action="append", default=[], help="such as archived or 'file_*'; repeatable")
    add("--subject", action="append", default=[], help="such as rule:auth or 'rule:*'; repeatable")


def filters(args: Namespace) -> dict[str, Any]:
    return {
        "after": args.after,
        "types": args.type,
        "subjects": args.subject,
        "since": args.since,
        "until": args.until,
    }


def opened(path: str | None) -> AbstractContextManager[Any]:
    """The binary file that `--from` names, if it names one; `-` is standard input."""
    if path is None:
        return nullcontext()
    return nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")
