"""Record that an agent loaded a rule or a brain. It prints nothing by default.

The target need not exist. If it does, the log keeps the version that was loaded.
"""

from argparse import ArgumentParser, Namespace

from aioson.commands import flags
from aioson.commands.reply import Reply
from aioson.memory.context.load import Loaded, load
from aioson.memory.core.core import Core
from aioson.text import fields

EXAMPLE = "aioson context:load --target=rule:auth --agent=dev --batch=money,logging --verbose"


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--target", required=True, metavar="rule|brain:SLUG", help="what was loaded")
    add("--agent", required=True, metavar="NAME", help="who loaded it, such as dev or qa")
    add(
        "--batch",
        action="append",
        default=[],
        metavar="A,B,C",
        help="more slugs of the same type (up to 1,000)",
    )
    add("--feature", metavar="SLUG", help="the feature being worked on")
    add("--session", metavar="ID", help="the agent's session")
    add("--print", action="store_true", help="print the text too; also takes a learning")
    add("--verbose", action="store_true", help="confirm each event")
    flags.add_common(parser)


def run(core: Core, args: Namespace) -> Reply:
    if args.print:
        return _print(core, args)
    loaded = load(
        core,
        args.target,
        args.agent,
        batch=",".join(args.batch),
        feature=args.feature,
        session_id=args.session,
    )
    lines = [f"{loaded.event}: {slug} (agent {loaded.agent})" for slug in loaded.targets]
    return Reply(loaded, lines if args.verbose else ())


def _print(core: Core, args: Namespace) -> Reply:
    from aioson.memory.context.read import read, record_given

    more = [slug for slug in ",".join(args.batch).split(",") if slug.strip()]
    type, _, slug = args.target.partition(":")
    first = [] if more and not slug and type in ("rule", "brain") else [read(core, args.target)]
    type = first[0][0].type if first else type
    texts = dict([*first, *(read(core, f"{type}:{slug}") for slug in more)])
    for target, text in texts.items():
        record_given(core, target, text, args.agent, feature=args.feature, session_id=args.session)
    text, slugs = "\n\n".join(texts.values()), [it.slug for it in texts]
    loaded = Loaded(f"{type}_loaded", slugs[0], fields.agent(args.agent), slugs)
    return Reply({**vars(loaded), "text": text}, text.rstrip().replace("\r\n", "\n").split("\n"))
