"""Turn a learning into a rule, whatever its type or sessions. For people only.

It also writes the rule again for a promoted learning whose rule this tree lacks.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags, terminal
from aioson.commands.reply import Reply
from aioson.memory.core.core import Core
from aioson.memory.learnings.promote import promote

EXAMPLE = "aioson learning:promote --id=orders-close-at-noon"
HUMAN_ONLY = True


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--id", required=True, help="the learning")
    parser.add_argument(
        "--as", dest="rule", metavar="SLUG", help="the rule's name (default: the id)"
    )
    parser.add_argument("--reason", metavar="TEXT", help="why; it is kept in the log")
    flags.add_common(parser, dry_run=True)


def run(core: Core, args: Namespace) -> Reply:
    done = promote(core, args.id, rule=args.rule, reason=args.reason, dry_run=args.dry_run)
    what = "promoted to" if done.action == "promoted" else "is already stated by"
    return Reply(done, [f"{terminal.dry(args.dry_run)}{done.id} {what} {done.promoted_to}"])
