"""The checks and limits on each value that a user gives us."""

import re
import unicodedata
from collections.abc import Callable, Collection

from aioson.errors import InvalidInput
from aioson.text.secrets import mask

KB = 1024
MAX_CHARACTERS = {"query": 500, "title": 500, "slug": 500}
MAX_BYTES = {"evidence": 64 * KB}
MAX_OTHER_BYTES = 4 * KB
MAX_LIMIT = 1000
MAX_FILE_BYTES = 4 * KB * KB
MAX_LINE_BYTES = 32 * KB * KB

Notice = Callable[[str], None]


def invalid(message: str) -> InvalidInput:
    return InvalidInput("invalid_argument", message)


def limited(field: str, value: object) -> str:
    """`value`, if it is Unicode text within the field's limit."""
    if not isinstance(value, str):
        raise invalid(f"the {field} must be text, not {type(value).__name__}")
    try:
        size, unit = len(value.encode()), "bytes"
    except UnicodeEncodeError:
        raise invalid(f"the {field} is not valid UTF-8") from None
    limit = MAX_BYTES.get(field, MAX_OTHER_BYTES)
    named = f"{limit // KB} KB ({limit} bytes)"
    if field in MAX_CHARACTERS:
        size, unit, limit = len(value), "characters", MAX_CHARACTERS[field]
        named = f"{limit} characters"
    if size > limit:
        raise InvalidInput(
            f"{field}_too_long", f"the {field} has {size} {unit}; the limit is {named}"
        )
    return value


def optional_text(field: str, value: object, notice: Notice) -> str | None:
    """Free text with its credentials masked, or None if it is blank."""
    if value is None or not (text := limited(field, value)).strip():
        return None
    masked = mask(text)
    if masked != text:
        notice(f"masked a secret in the {field}; it was not stored")
    return masked


def text(field: str, value: object, notice: Notice) -> str:
    given = optional_text(field, value, notice)
    if given is None:
        raise InvalidInput(f"missing_{field}", f"the {field} is missing or empty")
    return given


def name(field: str, value: object) -> str:
    """One line that identifies something, such as a session or a topic."""
    given = unicodedata.normalize("NFC", limited(field, value).strip())
    if not given:
        raise InvalidInput(f"missing_{field}", f"the {field} is missing or empty")
    if not given.isprintable() and re.search("[\x00-\x1f\x7f-\x9f]", given):
        raise invalid(f"the {field} {given!r} holds a control character")
    return given


def public(given: str, field: str) -> str:
    """For a name that is about to be stored. Masking would merge names, and ids cannot change."""
    if mask(given) != given:
        raise InvalidInput("secret_in_name", f"the {field} looks like a credential; use another")
    return given


def session(value: object) -> str | None:
    return None if value is None or value == "" else public(name("session", value), "session")


def agent(value: object) -> str:
    return public(name("agent", name("agent", value).removeprefix("@")), "agent")


def slug(value: object, type: str = "") -> str:
    """A relative path that cannot leave its folder. It may come as we print it: `type:slug`."""
    given = name("slug", value).replace("\\", "/")
    given = given.removeprefix(f"{type}:") if type else given
    parts = [part for part in given.split("/") if part not in ("", ".")]
    has_drive = given[1:3] == ":/"
    if not parts or given.startswith("/") or has_drive or ".." in parts:
        raise InvalidInput("invalid_slug", f"the slug {given!r} would leave its folder")
    return given if (clean := "/".join(parts)) == given else slug(clean)


def feature(value: object) -> str | None:
    return None if value is None or value == "" else public(slug(value, "feature"), "feature")


def limit(value: int) -> None:
    if type(value) is not int or not 1 <= value <= MAX_LIMIT:
        raise InvalidInput("invalid_limit", f"the limit must be from 1 to {MAX_LIMIT}, not {value}")


def choice(field: str, value: object, choices: Collection[str]) -> str:
    given = limited(field, value).strip().lower().replace("-", "_").replace(" ", "_")
    other_number = {"kind": given.removesuffix("s"), "surface": f"{given}s"}
    other_number["type"] = other_number["kind"]
    for candidate in (given, other_number.get(field)):
        if candidate and candidate in choices:
            return candidate
    raise InvalidInput(
        f"invalid_{field}", f"the {field} {value!r} is not one of: {', '.join(choices)}"
    )
