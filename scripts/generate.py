"""Writes every file that is made from the source: man pages, reference, event catalogue, schema."""

import json
import os
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any, get_args, get_origin

from argparse_manpage.manpage import Manpage

from aioson import __version__
from aioson.commands import parsing, verbs
from aioson.events.catalog import TYPES
from aioson.events.chain import ATTRIBUTES, CONTENT_TYPE
from aioson.events.shapes import keys_of

ROOT = Path(__file__).parent.parent
MAN_DATE = "1799020800"  # fixed, so that a page changes only when its verb does
NOTE = "<!-- Made by `make generate`. -->"
JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}


def man_page(parser: ArgumentParser, summary: str) -> str:
    os.environ["SOURCE_DATE_EPOCH"] = MAN_DATE
    command = parser.prog
    parser.usage = parser.usage or " ".join(parser.format_usage().split()[1:])
    parser.prog = command.replace(" ", "-").replace(":", "-")
    about = {
        "project_name": "aioson",
        "version": __version__,
        "description": summary,
        "manual_title": "aioson manual",
    }
    return f"{Manpage(parser, _data=about)}\n"


def man_pages() -> dict[str, str]:
    overview = ArgumentParser(
        prog="aioson",
        usage="aioson <verb> [path] [options]",
        description=f"{verbs.TAGLINE}\n\n{verbs.listing()}",
        epilog="Each verb has its own page, named like aioson-memory-archive(1).",
        formatter_class=RawDescriptionHelpFormatter,
    )
    pages = {"man/aioson.1": man_page(overview, "memory for coding agents")}
    for verb, summary in verbs.SUMMARIES.items():
        pages[f"man/aioson-{verb.replace(':', '-')}.1"] = man_page(
            parsing.parser_for(verb), summary
        )
    return pages


def reference() -> str:
    lines = [
        NOTE,
        "# Verbs",
        "",
        "Rules that hold for every verb are in [the command line](cli.md).",
    ]
    for group, members in verbs.GROUPS.items():
        lines += ["", f"## {group}"]
        for verb in members:
            parser = parsing.parser_for(verb)
            about = (parser.description or "").strip().replace("<", "\\<").replace("*", "\\*")
            lines += ["", f"### {verb}", "", about, "", "```sh", verbs.module(verb).EXAMPLE, "```"]
            lines += ["", "| Argument | Meaning |", "|---|---|"]
            for action in parser._actions[1:]:
                value = action.metavar or (
                    action.dest.upper() if action.option_strings else action.dest
                )
                flags = ", ".join(action.option_strings)
                form = flags if action.nargs == 0 else f"{flags}={value}".lstrip("=")
                required = " (required)" * bool(action.required)
                if action.help != SUPPRESS:
                    lines.append(
                        "| `{}` | {}{} |".format(form.replace("|", "\\|"), action.help, required)
                    )
    return "\n".join(lines) + "\n"


def shape_schema(shape: Any) -> dict[str, Any]:
    if get_origin(shape) is list:
        return {"type": "array", "items": shape_schema(get_args(shape)[0])}
    if shape in JSON_TYPES:
        return {"type": JSON_TYPES[shape]}
    keys = keys_of(shape)
    return {
        "type": "object",
        "required": [key for key, (_, is_required) in keys.items() if is_required],
        "properties": {key: shape_schema(inner) for key, (inner, _) in keys.items()},
    }


def schema() -> str:
    patterns = ATTRIBUTES | {"datahash": ATTRIBUTES["hash"]}
    properties = {name: {"type": "string", "pattern": f"^{it}$"} for name, it in patterns.items()}
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "One line of aioson's event stream",
        "type": "object",
        "required": [*ATTRIBUTES, "data"],
        "additionalProperties": False,
        "properties": properties
        | {"datacontenttype": {"const": CONTENT_TYPE}, "data": {"type": "object"}},
    }
    types = [
        json.dumps(
            {
                "if": {"properties": {"type": {"const": type}}},
                "then": {
                    "description": type.meaning,
                    "properties": {"data": shape_schema(type.shape)},
                },
            }
        )
        for type in TYPES.values()
    ]
    listed = ",\n    ".join(types)
    return f'{json.dumps(head, indent=2)[:-2]},\n  "allOf": [\n    {listed}\n  ]\n}}\n'


def catalogue() -> str:
    lines = [NOTE, "# Event types", ""]
    lines += [
        "A key with `?` may be absent, and a reader must allow keys and types that are not listed.",
        "[The event stream](event-stream.md) has the envelope and the keys that types share.",
        "",
        "| Type | Subject | Meaning | Keys of `data` |",
        "|---|---|---|---|",
    ]
    for type, known in TYPES.items():
        subjects = ", ".join(f"`{it}`" for it in known.subjects.split(", "))
        keys = ", ".join(
            f"`{key}{'?' * (not is_required)}`"
            for key, (_, is_required) in sorted(
                keys_of(known.shape).items(), key=lambda it: not it[1][1]
            )
        )
        lines.append(f"| `{type}` | {subjects} | {known.meaning} | {keys} |")
    return "\n".join(lines) + "\n"


def generated() -> dict[str, str]:
    docs = {"docs/reference.md": reference(), "docs/event-types.md": catalogue()}
    return {**man_pages(), **docs, "aioson/events/schema.json": schema()}


if __name__ == "__main__":
    for path, text in generated().items():
        (ROOT / path).write_bytes(text.encode())
