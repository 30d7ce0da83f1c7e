"""Our one marked block in a file of instructions."""

import re

BEGIN, END = "<!-- aioson-memory:begin -->", "<!-- aioson-memory:end -->"
_BLOCK = f"""{BEGIN}
## Project memory

- If you were given no briefing from the memory, call `memory_recall` for one, and again with each
  `task`, with the `files` that you will change, and with any `error`.
- Look up more with `memory_search`, and read a rule or a note in full with `context_load`.
- When you learn what a later session should know, call `learning_add` with the evidence.
- If a note or a rule is wrong, call `learning_dispute`. Do not add to it.
- Without these tools, run `aioson-memory` with `context:recall`, `memory:search`,
  `context:load --print` or `learning:add`.
{END}
"""


def with_block(text: str, wanted: bool) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    block = _BLOCK.replace("\n", newline) if wanted else ""
    if BEGIN not in text and END not in text:
        return text + newline * bool(text and block) + block
    found = re.search(rf"(?s){BEGIN}.*{END}(?:\r?\n)?", text)
    if not found or (text.count(BEGIN), text.count(END)) != (1, 1):
        raise ValueError(f"it must have one {BEGIN} and then one {END}")
    before, after = text[: found.start()], text[found.end() :]
    if not wanted and (not after or before.endswith(newline * 2)):
        before = before.removesuffix(newline)
    return before + block + after


def imports(text: str, path: str) -> bool:
    """Claude Code and Gemini read a file that is named with `@`, unless that is in code."""
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)
    return bool(re.search(rf"(?<!\S)@(?:\./)?{re.escape(path)}(?!\w)", prose))
