"""Write one self-contained HTML page: timeline, loads, reviews, findings and the head."""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags
from aioson.commands.reply import Reply
from aioson.memory.audit.report import report
from aioson.memory.core.core import Core

EXAMPLE = "aioson report --out=report.html"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", default="report.html", metavar="FILE", help="(default: report.html)"
    )
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    written = report(core, args.out)
    return Reply(written, [f"wrote {written.path}"])
