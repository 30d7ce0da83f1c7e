"""Runs one verb: parses, calls, renders, and gives the exit code."""

import argparse
import gc
import os
from contextlib import closing, suppress

from aioson.commands import parsing, terminal, verbs
from aioson.commands.reply import Reply, failure
from aioson.errors import AiosonError, InvalidInput, explained
from aioson.text.escaping import json_bytes

INTERRUPTED = 130
_COLLECT_EVERY = 100_000  # allocations: more than an everyday verb makes


def run(arguments: list[str]) -> int:
    if "_ARGCOMPLETE" in os.environ:
        parsing.complete()
    # Our texts are English, and argparse's search for translations is 4% of a load.
    vars(argparse)["_"] = str
    gc.set_threshold(_COLLECT_EVERY)
    gc.enable()
    try:
        try:
            with explained("the store"):
                return _render(_dispatch(arguments), "--json" in arguments)
        except AiosonError as error:
            return _fail(error, arguments)
        except BrokenPipeError:
            return 0
        except Exception as error:
            cause = f"this is a fault in aioson: {type(error).__name__}: {error}"
            return _fail(AiosonError("internal_error", cause), arguments)
    except KeyboardInterrupt:
        return INTERRUPTED


def _dispatch(arguments: list[str]) -> Reply:
    verb = next((word for word in arguments if word != "--json"), "--help")
    rest = list(arguments)
    with suppress(ValueError):
        rest.remove(verb)
    if verb == "help" and rest:
        verb, rest = rest[0], ["--help"]
    if verb in ("-h", "--help", "help"):
        return Reply({"verbs": verbs.SUMMARIES}, verbs.overview().splitlines())
    if verb in ("-V", "--version"):
        from aioson.version import VERSION

        return Reply({"version": VERSION}, [f"aioson {VERSION}"])
    if verb not in verbs.SUMMARIES:
        raise InvalidInput("unknown_verb", verbs.suggestion(verb))
    parser = parsing.parser_for(verb)
    if parsing.wants_help(rest):
        return Reply({"help": (text := parser.format_help())}, text.splitlines())
    if getattr(verbs.module(verb), "HUMAN_ONLY", False):  # before anything else can be refused
        from aioson.memory.core.actors import require_human

        require_human(verb)
    return _call(verb, parsing.parse(parser, rest))


def _call(verb: str, args: argparse.Namespace) -> Reply:
    from aioson.memory.wiring import open_project

    module = verbs.module(verb)
    path = module.project_path(args) if hasattr(module, "project_path") else args.path
    with closing(open_project(path, terminal.notice, terminal.progress)) as core:
        reply: Reply = module.run(core, args)
    return reply


def _render(reply: Reply, as_json: bool) -> int:
    with suppress(BrokenPipeError):
        if as_json and reply.result is not None:
            terminal.write(json_bytes(reply.document()) + b"\n")
        else:
            terminal.write_lines(reply.lines)
    return reply.code


def _fail(error: AiosonError, arguments: list[str]) -> int:
    with suppress(OSError):
        if "--json" in arguments:
            terminal.write(json_bytes(failure(error.reason, error.message)) + b"\n")
            return 1
    terminal.notice(f"error: {error.message}")
    return 1
