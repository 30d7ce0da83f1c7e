"""Finds the place in the log that a time stands for, although clocks are sometimes wrong.

Events that follow each other closely are one sitting, and each sitting has one vote. The clock
is trusted in the longest series of sittings that never goes back in time.
"""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from math import isnan, nan
from sqlite3 import Connection

from aioson.errors import InvalidInput
from aioson.events import log

_SITTING_GAP_SECONDS = 300


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def _stamps(db: Connection) -> Sequence[float]:
    stamps, has_own = array("d"), False
    for event in log.events(db):
        # History that was adopted late keeps its old times, but arrived in its place here.
        is_adopted = "adopted" in event.data
        stamps.append(nan if is_adopted and has_own else _seconds(event.time))
        has_own = has_own or not is_adopted
    return stamps


def _longest_rise(values: Sequence[float]) -> list[int]:
    """The places of a longest series that never falls; of several, the one that ends lowest."""
    ends, places, previous = array("d"), array("q"), array("q")
    for place, value in enumerate(values):
        length = bisect_right(ends, value)
        previous.append(places[length - 1] if length else -1)
        ends[length : length + 1] = array("d", [value])
        places[length : length + 1] = array("q", [place])
    series = list(places[-1:])
    while series and previous[series[-1]] >= 0:
        series.append(previous[series[-1]])
    return series[::-1]


def _trusted_sittings(stamps: Sequence[float], latest: float) -> list[int]:
    """Where each one starts."""
    starts = [
        place
        for place, stamp in enumerate(stamps)
        if stamp <= latest and not (place and 0 <= stamp - stamps[place - 1] < _SITTING_GAP_SECONDS)
    ]
    forwards = [starts[it] for it in _longest_rise([stamps[place] for place in starts])]
    backwards = [starts[~it] for it in _longest_rise([-stamps[it] for it in reversed(starts)])]
    # Where votes are even, the wrong clock is the one that stretches history.
    return min(
        backwards[::-1], forwards, key=lambda it: stamps[it[-1]] - stamps[it[0]] if it else 0
    )


def sequence_at(db: Connection, time: str, now: str) -> int:
    """The last event that had happened at `time`."""
    stamps, moment = _stamps(db), _seconds(time)
    trusted = _trusted_sittings(stamps, _seconds(now)) or [0]
    last = next((place for place in reversed(trusted) if stamps[place] <= moment), None)
    if last is None:
        raise InvalidInput("before_the_log", f"{time} is before the log began")
    if time >= now:
        return len(stamps)
    for place in range(last + 1, len(stamps)):
        if not isnan(stamps[place]):
            if stamps[place] > moment:
                break
            last = place
    return last + 1
