"""Search the memory, ranked by BM25. Words and whole questions both work.

Results hold every word of the query. If there are fewer than the limit, the closest
entries that hold some of the words follow. Quote a query of several words.
"""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator

from aioson.commands import flags
from aioson.commands.reply import Reply, failure
from aioson.errors import InvalidInput, NotFound
from aioson.memory.context.search import Found, Hit, search
from aioson.memory.core.core import Core
from aioson.text.escaping import shell_word
from aioson.text.vocabulary import MATCHES, SURFACES

EXAMPLE = 'aioson memory:search "refresh token" --surface=all'


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("words", nargs="?", metavar="query", help="up to 500 characters")
    add("--query", metavar="TEXT", help="another way to give the query")
    add("--limit", type=int, default=5, metavar="N", help="results, from 1 to 1,000 (default: 5)")
    flags.add_choice(
        parser,
        "--surface",
        SURFACES,
        "where to look (default: learnings)",
        default="learnings",
    )
    flags.add_choice(parser, "--match", MATCHES, "every word, or any (default: all)", default="all")
    add("--session", metavar="ID", help="the agent's session")
    add("--include-archived", action="store_true", help="look at archived entries too")
    flags.add_common(parser)
    add("more", nargs="*", help=SUPPRESS)


def run(core: Core, args: Namespace) -> Reply:
    query = args.words if args.query is None else args.query
    try:
        found = search(
            core,
            query,
            limit=args.limit,
            surface=args.surface,
            include_archived=args.include_archived,
            match=args.match,
            session_id=args.session,
        )
    except InvalidInput as error:
        if error.reason != "query_unparseable":
            raise
        # Scripts written for the Node tool expect exit code 0 here.
        answer = failure(error.reason, error.message)
        return Reply(answer, [f'0 results for "{query}" (query_unparseable: {error.message})'])
    return Reply(found, _lines(found))


def project_path(args: Namespace) -> str | None:
    given = [word for word in (args.words, args.path, *args.more) if word is not None]
    if not (paths := given if args.query is not None else given[1:]):
        return None
    path, *extra = paths
    if extra or not os.path.exists(path):
        whole = " ".join(word for word in (args.query, *given) if word not in (None, "."))
        raise NotFound(
            "path_not_found",
            f"{path!r} is not a path that exists, or words follow it. If it is part of the query, "
            f"put the query in quotes: aioson memory:search {shell_word(whole)}",
        )
    return str(path)


def _lines(found: Found) -> Iterator[str]:
    yield f'{found.total} results for "{found.query}"'
    for number, hit in enumerate(found.results + found.closest, 1):
        if number == found.total + 1:
            yield from ("", "Closest matches")
        status = hit.status + ", disputed" * hit.disputed
        yield from ("", f"[{number}] {hit.id}  ({status})", f"    {_gist(hit)}", _origin(hit))


def _gist(hit: Hit) -> str:
    title = " ".join(hit.title.split())
    is_shown = title == hit.id or title in hit.snippet or hit.snippet.strip("…") in title
    return hit.snippet if is_shown else f"{title} — {hit.snippet}"


def _origin(hit: Hit) -> str:
    if hit.type == "learning":
        return f"    Evidence: {hit.sessions} sessions"
    return f"    {hit.type.capitalize()}: {hit.path}"
