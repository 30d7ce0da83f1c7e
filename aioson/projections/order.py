"""The order in which every clone folds the events about a family of learnings. Pure."""

from collections.abc import Iterable

from aioson.events.event import Event


def in_order(events: Iterable[Event]) -> list[Event]:
    """By clock, time and id. Those with no clock come first, each log's in its own order."""
    keys, latest = [], dict[str, str]()
    for event in sorted(events, key=lambda it: (it.origin or it.sequence, it.id)):
        if "clock" in event.data:
            keys.append(((event.data["clock"], event.time, event.id, 0), event))
        else:  # a wrong time must not put it before an earlier one of its log
            time = latest[event.source] = max(event.time, latest.get(event.source, ""))
            keys.append(((0, time, event.source, len(keys)), event))
    return [event for _, event in sorted(keys, key=lambda pair: pair[0])]
