"""Which files a shell command read or changed, and how it ended. Nothing is run."""

import json
import os
import re

MOST_FILES = 100
INTERRUPTED = 130
_READERS = ("cat", "head", "tail", "sed", "awk", "nl", "tac", "less", "more", "bat", "Get-Content")
_WRAPPERS = ("sudo", "command", "time", "env", "then", "do", "else", "{")
_LONGEST_COMMAND = 20_000
_TRANSCRIPT_TAIL = 1 << 20


def files(command: str, folder: str) -> tuple[list[str], list[str]]:
    """The files that were shown, and those that were written."""
    read: list[str] = []
    changed = [os.path.join(folder, it) for it in patched(command)]
    if not any(it in command for it in (*_READERS, "tee", ">")):
        return read, changed
    for words, targets in _commands(command):
        while words and (words[0] in _WRAPPERS or "=" in words[0]):
            del words[0]
        program, *rest = words or [""]
        program, written = os.path.basename(program), existing(folder, targets)
        if program == "cd" and rest:
            # An agent may report the folder that the command left it in.
            into = os.path.join(folder, os.path.expanduser(rest[-1]))
            folder = into if os.path.isdir(into) else folder
        elif program in ("sh", "bash", "zsh") and len(rest) > 1 and rest[0] in ("-c", "-lc"):
            shown, more = files(rest[1], folder)
            read, written = read + shown, written + more
        elif program == "tee" or (program == "sed" and any(map(_is_in_place, rest))):
            written += existing(folder, rest)
        elif program in _READERS and not targets:
            read += existing(folder, rest)
        changed += written
    return read[:MOST_FILES], changed[:MOST_FILES]


def _is_in_place(word: str) -> bool:
    return bool(re.match(r"-[Enrs]*i|--in-place", word))


def _commands(line: str) -> list[tuple[list[str], list[str]]]:
    """The words of each simple command, and where it sends its output."""
    import shlex

    line = line[:_LONGEST_COMMAND].replace("\\\n", "")
    here_document = r"(?ms)(?<!<)<<-? *['\"]?(\w+)['\"]?([^\n]*)\n.*?(?:^\s*\1$|\Z)"
    line = re.sub(
        r"(?m)(?<!\S)2>(?:&1|>? *[^\s;&|]+)|^ *#.*", "", re.sub(here_document, r"\2", line)
    )
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()<>\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    found: list[tuple[list[str], list[str]]] = [([], [])]
    try:
        for word in lexer:
            if word in (">", ">>", "&>"):
                found[-1][1].append(next(lexer, ""))
            elif word and not word.strip(";&|()\n"):
                found.append(([], []))
            else:
                found[-1][0].append(word)
    except ValueError:  # an open quote: the commands before it stand
        found.pop()
    return found


def existing(folder: str, words: list[str]) -> list[str]:
    """The words that name files, which leaves out options and scripts."""
    paths = []
    for word in words[:MOST_FILES]:
        word = os.path.expanduser(word.removeprefix("$PWD/"))
        names = [word]
        if "*" in word and not os.path.isabs(word):
            from glob import glob

            names = sorted(glob(word, root_dir=folder))[:MOST_FILES]
        paths += [os.path.normpath(os.path.join(folder, it)) for it in names]
    return list(filter(os.path.isfile, paths))


def patched(patch: str) -> list[str]:
    if "*** Begin Patch" not in patch:
        return []
    return re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)", patch)


def outcome(result: str) -> tuple[int, str]:
    """Gemini and Copilot put the exit code at the end of the output."""
    stated = re.search(
        r"(?:\nExit Code: (\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*"
        r"(?:\n</untrusted_context>)?|<[^<\n]* with exit code (\d+)>)\s*\Z",
        tail := result[-500:],
    )
    if not stated:
        return 0, ""
    output = result[: len(result) - len(tail) + stated.start()]
    output = output.removeprefix("<untrusted_context>\n").removeprefix("Output: ")
    return int(stated[1] or stated[2]), output.removeprefix("(empty)")


def codex_outcome(transcript: str | None, call: str | None, folder: str) -> tuple[int, str]:
    """Codex gives a hook neither the exit code nor the folder, but its transcript has both."""
    try:
        with open(transcript or "", "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL))
            lines = file.read().splitlines()
        for line in reversed(lines):
            if b'"CommandExecution"' in line and f'"{call}"'.encode() in line:
                item = json.loads(line)["payload"]["item"]
                if "%" in (folder := item["cwd"].removeprefix("file://")):
                    from urllib.parse import unquote

                    folder = unquote(folder)
                return int(item["exit_code"] or 0), folder
    except (OSError, ValueError, LookupError):
        pass  # the format is Codex's own, and may change
    return 0, folder
