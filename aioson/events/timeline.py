"""Finds the place in the log that a time stands for, although clocks are sometimes wrong."""

from array import array
from bisect import bisect_right
from sqlite3 import Connection

from aioson.errors import InvalidInput

_PUNCTUATION = str.maketrans("", "", "-T:.Z")
_UNTRUSTED = -1


def _number(time: str) -> int:
    return int(time.translate(_PUNCTUATION))


def _stamps(db: Connection) -> "array[int]":
    stamps, has_own = array("q"), False
    for time, adopted in db.execute(
        "SELECT json_extract(line, '$.time'), json_extract(line, '$.data.adopted')"
        " FROM (SELECT CAST(state AS TEXT) AS line FROM stored_events ORDER BY rowid)"
    ):
        # History that was adopted late keeps its old times, but arrived in its place here.
        stamps.append(_UNTRUSTED if adopted and has_own else _number(time))
        has_own = has_own or not adopted
    return stamps


def _trusted(stamps: "array[int]", latest: int) -> "array[int]":
    """The places of the longest run of stamps that never goes backwards, last place first."""
    ends, places, previous = array("q"), array("q"), array("q", [_UNTRUSTED]) * len(stamps)
    for place, stamp in enumerate(stamps):
        if _UNTRUSTED < stamp <= latest:
            length = bisect_right(ends, stamp)
            previous[place] = places[length - 1] if length else _UNTRUSTED
            ends[length : length + 1] = array("q", [stamp])
            places[length : length + 1] = array("q", [place])
    run = places[-1:]
    while run and previous[run[-1]] != _UNTRUSTED:
        run.append(previous[run[-1]])
    return run


def sequence_at(db: Connection, time: str, now: str) -> int:
    """The last event that had happened at `time`."""
    stamps, moment = _stamps(db), _number(time)
    trusted = _trusted(stamps, _number(now)) or _trusted(stamps, max(stamps))
    if time >= now and stamps[trusted[0]] <= moment:
        return len(stamps)
    last = next((place for place in trusted if stamps[place] <= moment), None)
    if last is None:
        raise InvalidInput("before_the_log", f"{time} is before the log began")
    while last + 1 < len(stamps) and _UNTRUSTED < stamps[last + 1] <= moment:
        last += 1
    return last + 1
