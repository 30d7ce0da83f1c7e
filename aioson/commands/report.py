"""Write one self-contained HTML page: timeline, loads, reviews, findings and the head."""

from argparse import ArgumentParser, Namespace

from aioson.commands import parsing
from aioson.commands.reply import Reply
from aioson.memory.reporting import report
from aioson.memory.session import Session

EXAMPLE = "aioson report --out=report.html"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", default="report.html", metavar="FILE", help="(default: report.html)"
    )
    parsing.add_common(parser)


def run(session: Session, args: Namespace) -> Reply:
    written = report(session, args.out)
    return Reply(written, [f"wrote {written.path}"])
