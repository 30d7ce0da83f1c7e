"""The table of verbs. A verb's module is imported only when it runs.

A module has `EXAMPLE`, `arguments(parser)` and `run(core, args) -> Reply`, and its docstring is
its help. It may set `HUMAN_ONLY`, and `project_path(args)` if the project is not `args.path`.
"""

from importlib import import_module
from types import ModuleType

GROUPS = {
    "Everyday": {
        "context:recall": "give an agent the briefing, or what bears on its work",
        "context:load": "record that an agent loaded a rule or brain",
        "memory:search": "search learnings, or with --surface rules and brains",
        "learning:add": "record a lesson",
        "learning:dispute": "say that a learning or a rule is wrong",
        "devlog:process": "record the lessons in devlogs",
        "feature:close": "close a feature, and distil learnings into rules",
        "notify": "record and print a notification",
    },
    "Curate": {
        "review": "go through all that waits for a person",
        "doctor": "say what is stale, orphaned or broken",
        "memory:list": "list rules, brains and learnings with their loads",
        "memory:archive": "archive a rule, brain or learning",
        "memory:restore": "bring an archived one back",
        "memory:reconcile": "record changes that were made by hand or by git",
        "learning:list": "list learnings",
        "learning:show": "show a learning's evidence and sessions",
        "learning:edit": "change a learning's title, evidence or type",
        "learning:promote": "turn a learning into a rule",
        "learning:merge": "unite learnings",
        "learning:distill": "distil now, and find near-duplicates",
    },
    "Team": {
        "team:status": "show who has contributed, and what is unshared",
        "team:sync": "take in, report usage, and publish what is lacking",
    },
    "Audit": {
        "memory:history": "tell one target's life",
        "context:history": "tell what a session was given, and what it did",
        "events:log": "show the tail of the log",
        "events:replay": "show or write out the memory as it was",
        "events:verify": "check the hash chain and the projections",
        "report": "write an HTML report",
    },
    "The log": {
        "events:export": "stream the log as JSON Lines",
        "events:import": "restore a log from an export",
        "events:rebuild": "fold the projections again",
        "events:redact": "remove a secret from the log",
        "events:adopt": "bring in the Node tool's history",
    },
    "Set up": {
        "init": "prepare a project, and set up coding agents",
        "hook": "recall and record on a coding agent's hook events",
        "mcp": "serve the memory to agents over MCP",
        "completion": "print the tab completion for a shell",
    },
}
SUMMARIES = {verb: summary for group in GROUPS.values() for verb, summary in group.items()}
TAGLINE = "An event-sourced memory for projects built with coding agents."


def module(verb: str) -> ModuleType:
    return import_module(f"aioson.commands.{verb.replace(':', '_')}")


def listing() -> str:
    return "\n\n".join(
        "\n".join((f"{name}:", *(f"  {verb:<18}{summary}" for verb, summary in group.items())))
        for name, group in GROUPS.items()
    )


def overview() -> str:
    return (
        f"usage: aioson <verb> [path] [options]\n\n{TAGLINE}\n\n{listing()}\n\n"
        "`aioson <verb> --help` has each verb's options and an example."
    )


def suggestion(typed: str) -> str:
    from difflib import get_close_matches

    close = [verb for verb in SUMMARIES if verb.endswith(f":{typed}")]
    close = close or get_close_matches(typed[:100], SUMMARIES, n=1)
    guess = f"did you mean {' or '.join(close)}?" if close else "`aioson --help` lists them"
    return f"{typed[:100]!r} is not a verb; {guess}"
