"""How each event changed a target's text."""

from aioson.events import catalog
from aioson.events.event import Event
from aioson.projections.documents import content_of
from aioson.projections.family import Family
from aioson.projections.files import MAIN
from aioson.text import evidence
from aioson.text.targets import is_archived


class Diffs:
    """Give it one target's events in order."""

    def __init__(self) -> None:
        self._versions: dict[str, str] = {}
        self._current: dict[str, str] = {}  # of each tree
        self._family = Family()

    def of(self, event: Event) -> str | None:
        from difflib import unified_diff

        if event.target[0] == "learning":
            before, after = self._learning_texts(event)
        elif (text := self._active_text(event)) is not None:
            tree = event.data.get("worktree", MAIN)
            before = self._current.get(tree, self._current.get(MAIN, ""))
            after = self._current[tree] = text
        else:
            return None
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

    def _learning_texts(self, event: Event) -> tuple[str, str]:
        """A sighting only adds, so its diff leaves out all that came before."""
        id = event.target[1]
        if event.type == catalog.LEARNING_SEEN and (life := self._family.lives.get(id)):
            known = len(life.paragraphs)
            self._family.apply(event)
            return "", evidence.joined(it.text for it in life.paragraphs[known:]) or ""
        before = self._learning_text(id)
        self._family.apply(event)
        return before, self._learning_text(id) or before

    def _learning_text(self, id: str) -> str:
        life = self._family.lives.get(id)
        return f"{' '.join(life.state.title.split())}\n{life.evidence or ''}" if life else ""
