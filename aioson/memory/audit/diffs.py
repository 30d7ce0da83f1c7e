"""How each event changed a target's text."""

from aioson.events.event import Event
from aioson.projections.documents import content_of
from aioson.projections.family import Family
from aioson.projections.files import MAIN
from aioson.text.targets import is_archived


class Diffs:
    """Give it one target's events in order."""

    def __init__(self) -> None:
        self._versions: dict[str, str] = {}
        self._current: dict[str, str] = {}  # of each tree, or of each learning that was merged
        self._family = Family()

    def of(self, event: Event) -> str | None:
        from difflib import unified_diff

        is_learning = event.target[0] == "learning"
        key = event.subject if is_learning else event.data.get("worktree", MAIN)
        before = self._current.get(key, self._current.get(MAIN, ""))
        after = self._learning_text(event) if is_learning else self._active_text(event)
        if after is None:
            return None
        self._current[key] = after
        lines = unified_diff(
            before.splitlines(), after.splitlines(), "before", "after", lineterm=""
        )
        return "\n".join(lines) or None

    def _active_text(self, event: Event) -> str | None:
        data = event.data
        if (content := content_of(data)) is not None:
            self._versions[data.get("digest", "")] = content.decode("utf-8-sig", "replace")
        is_active = not is_archived(data.get("dest") or data.get("path", ""))
        return self._versions.get(data.get("digest", "")) if is_active else None

    def _learning_text(self, event: Event) -> str | None:
        self._family.apply(event)
        if not (life := self._family.lives.get(event.target[1])):
            return None
        return f"{' '.join(life.state.title.split())}\n{life.evidence or ''}"
