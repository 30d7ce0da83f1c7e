"""Who runs this process. dulwich reads git's files; their order and conditions are git's."""

import getpass
import os
from collections.abc import Callable
from contextlib import suppress

import orjson

from aioson.text.digests import sha256
from aioson.workspace.git import Checkout
from aioson.workspace.project import user_cache

_KEYS = ("author.name", "author.email", "user.name", "user.email")
_MOST_REMEMBERED = 50


def account() -> str | None:
    with suppress(OSError, KeyError, ImportError):  # a container's user may have no name
        return _text(getpass.getuser())
    return None


def git_user(checkout: Checkout | None) -> str | None:
    """The author that a commit made here would have."""
    settings = _remembered(checkout) | _from_environment()
    name, email = (
        os.environ.get(f"GIT_AUTHOR_{key.upper()}")
        or settings.get(f"author.{key}")
        or settings.get(f"user.{key}")
        for key in ("name", "email")
    )
    email = email or os.environ.get("EMAIL")
    return _text(f"{name} <{email}>") if name and email else None


def _text(raw: str) -> str:
    return os.fsencode(raw).decode(errors="replace")


def _files(checkout: Checkout | None) -> list[str]:
    """Each one overrides those before it."""
    get = os.environ.get
    xdg = os.path.join(get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/config")
    own = get("GIT_CONFIG_GLOBAL")
    return [
        *([] if get("GIT_CONFIG_NOSYSTEM") else [get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")]),
        *([xdg, os.path.expanduser("~/.gitconfig")] if own is None else [own]),
        *([f"{checkout.common_dir}/config"] if checkout else []),
        *([f"{checkout.git_dir}/config.worktree"] if checkout else []),
    ]


def _remembered(checkout: Checkout | None) -> dict[str, str]:
    """Importing the parser takes a sixth of a verb, so its answer is kept for these very files."""
    contents = []
    for path in _files(checkout):
        with suppress(OSError), open(path, "rb") as file:
            contents += [os.path.basename(path).encode(errors="replace"), file.read()]
    if b"[include" in (whole := b"\0".join(contents)).lower():
        return _settings(checkout)
    path, key = user_cache("authors.json"), sha256(whole)
    known: dict[str, dict[str, str]] = {}
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
        known |= orjson.loads(file.read())
    if key not in known:
        settings = _settings(checkout)
        known[key] = {it: _text(settings[it]) for it in _KEYS if it in settings}
        with suppress(OSError):  # a torn file is only a miss
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            with open(path, "wb") as cache:
                cache.write(orjson.dumps(dict(list(known.items())[-_MOST_REMEMBERED:])))
    return known[key]


def _settings(checkout: Checkout | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for path in _files(checkout):
        if not path.endswith("config.worktree") or found.get("extensions.worktreeconfig") == "true":
            found |= _read(path, _conditions(checkout, os.path.dirname(path)))
    return found


def _from_environment() -> dict[str, str]:
    found, count = {}, os.environ.get("GIT_CONFIG_COUNT", "")
    for number in range(int(count) if count.isdecimal() else 0):
        key = os.environ.get(f"GIT_CONFIG_KEY_{number}", "").lower()
        found[key] = os.environ.get(f"GIT_CONFIG_VALUE_{number}", "")
    return found


def _read(path: str, conditions: dict[str, Callable[[str], bool]]) -> dict[str, str]:
    from dulwich.config import ConfigFile

    with suppress(OSError, ValueError):  # git may be unconfigured, or misconfigured
        config = ConfigFile.from_path(path, condition_matchers=conditions)
        return {
            os.fsdecode(b".".join((*section, key))).lower(): os.fsdecode(value)
            for section in config.sections()
            for key, value in config.items(section)
        }
    return {}


def _conditions(checkout: Checkout | None, folder: str) -> dict[str, Callable[[str], bool]]:
    """Those of `includeIf`."""
    from dulwich.config import match_glob_pattern

    if not checkout:
        return {}

    def below(pattern: str) -> str:
        return pattern + "**" * pattern.endswith("/")

    def in_git_dir(pattern: str, case: Callable[[str], str] = str) -> bool:
        for start, meaning in (("~/", os.path.expanduser("~")), ("./", folder)):
            if pattern.startswith(start):
                pattern = os.path.realpath(meaning) + pattern[1:]
        pattern = pattern if os.path.isabs(pattern) else f"**/{pattern}"
        return match_glob_pattern(case(checkout.git_dir), case(below(pattern)))

    def has_remote(pattern: str) -> bool:
        settings = _read(f"{checkout.common_dir}/config", {}).items()
        urls = (url for key, url in settings if key.startswith("remote.") and key.endswith(".url"))
        return any(match_glob_pattern(url, pattern) for url in urls)

    return {
        "gitdir:": in_git_dir,
        "gitdir/i:": lambda pattern: in_git_dir(pattern, str.lower),
        "onbranch:": lambda pattern: match_glob_pattern(checkout.branch or "", below(pattern)),
        "hasconfig:remote.*.url:": has_remote,
    }
