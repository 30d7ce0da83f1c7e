"""What a verb hands back to be rendered."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Reply(NamedTuple):
    result: Any  # a dataclass or a dict for --json; None if the verb wrote its own output
    lines: Iterable[str] = ()
    code: int = 0

    def document(self) -> dict[str, Any]:
        fields = self.result
        if not isinstance(fields, dict):
            fields = {name: getattr(fields, name) for name in fields.__dataclass_fields__}
        shown = {key: value for key, value in fields.items() if key != "dry_run" or value}
        return {"ok": True, **shown}

    def failing(self, reason: str, message: str) -> "Reply":
        """The same reply with exit code 1, for a result that is bad news."""
        return Reply(self.document() | failure(reason, message), self.lines, 1)


def failure(reason: str, message: str) -> dict[str, Any]:
    return {"ok": False, "reason": reason, "message": message}
