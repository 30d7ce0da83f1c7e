"""Who runs this process."""

import getpass
import os
from contextlib import suppress

from aioson.workspace.project import Project


def account() -> str | None:
    with suppress(OSError, KeyError, ImportError):  # a container's user may have no name
        return _text(os.fsencode(getpass.getuser()))
    return None


def git_user(project: Project) -> str | None:
    from dulwich.config import ConfigFile, StackedConfig

    with suppress(OSError, KeyError, ValueError):  # git may be unconfigured, or misconfigured
        own = [f"{project.checkout.common_dir}/config"] if project.checkout else []
        config = StackedConfig([*map(ConfigFile.from_path, own), *StackedConfig.default_backends()])
        name, email = (
            os.fsencode(os.environ.get(f"GIT_AUTHOR_{key.upper()}", ""))
            or config.get((b"user",), key.encode())
            for key in ("name", "email")
        )
        return _text(b"%s <%s>" % (name, email))
    return None


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")
