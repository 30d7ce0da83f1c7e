"""Times as we store them (UTC, milliseconds, `Z`), and as people type them."""

import re
from datetime import UTC, date, datetime, time, timedelta

from aioson.errors import InvalidInput

_TYPED = (
    r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})"
    r"(?:(?:T|,? +)(\d{1,2})(:\d\d(?::\d\d(?:[.,]\d+)?)?) *(AM|PM)? *"
    r"(?:Z|UTC|GMT)? *([+-]\d\d?(?::?\d\d)?)?)?"
)
_DAYS_AGO = {"TODAY": 0, "YESTERDAY": 1}


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now() -> str:
    return stamp(datetime.now(UTC))


def today() -> str:
    return now()[:10]


def share(start: str, end: str, moment: str) -> float:
    """How far `moment` is from `start` to `end`, from 0 to 1."""
    if not start < moment < end:
        return float(moment >= end)
    first, last, middle = map(datetime.fromisoformat, (start, end, moment))
    return (middle - first) / (last - first)


def parse(typed: str, *, end_of_day: bool = False) -> str:
    """A bare date is the start or the end of that UTC day; a time with no zone is UTC."""
    given = typed.strip().upper()
    whole_day = time.max if end_of_day else time.min
    if given == "NOW":
        return now()
    if given in _DAYS_AGO:
        day = date.fromisoformat(today()) - timedelta(_DAYS_AGO[given])
        return stamp(datetime.combine(day, whole_day, UTC))
    try:
        found = re.fullmatch(_TYPED, given, re.ASCII)
        if not found:
            raise ValueError("unknown form")
        day = _day(typed, *found.group(1, 2, 3))
        clock = _clock(*found.group(4, 5, 6, 7)) if found[4] else whole_day
        return stamp(datetime.combine(day, clock, clock.tzinfo or UTC))
    except (ValueError, OverflowError) as error:
        raise InvalidInput(
            "invalid_time",
            f"cannot read the time {typed!r} ({error}); write 2026-05-14, "
            "'2026-05-14 10:30' (UTC) or '2026-05-14 10:30 -03:00'",
        ) from None


def _day(typed: str, first: str, second: str, third: str) -> date:
    if len(first) == 4:
        return date(int(first), int(second), int(third))
    month, day = sorted((int(first), int(second)))
    if len(third) != 4 or month != day <= 12:
        raise InvalidInput(
            "ambiguous_time",
            f"{typed!r} is ambiguous: day and month could be either way round; write YYYY-MM-DD",
        )
    return date(int(third), month, day)


def _clock(hour: str, rest: str, half: str | None, offset: str | None) -> time:
    hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
    zone = re.sub(r"^([+-])(\d)(?=$|:|\d\d$)", r"\g<1>0\2", offset or "")
    return time.fromisoformat(f"{hours:02}{rest}{zone}")
