"""The git identity that we record is the one that git itself gives."""

import pytest

from aioson.workspace.authors import git_user
from aioson.workspace.project import find_project

WORK = "[user]\nname = Work\nemail = work@example.com\n"


def assert_as_git(folder, name):
    asked = folder.git("var", "GIT_AUTHOR_IDENT").rsplit(" ", 2)[0]
    assert git_user(find_project(folder.root).checkout) == asked
    assert asked.startswith(name)


@pytest.mark.parametrize(
    ("condition", "name"),
    [
        ("gitdir:{root}/", "Work"),
        ("gitdir:my project/", "Work"),
        ("gitdir/i:MY PROJECT/.git", "Work"),
        ("gitdir:/elsewhere/", "Curator"),
        ("onbranch:main", "Work"),
        ("onbranch:release/", "Curator"),
        ("hasconfig:remote.*.url:https://example.com/**", "Work"),
        ("hasconfig:remote.*.url:https://example.org/**", "Curator"),
    ],
)
def test_a_conditional_include(repository, own_home, condition, name):
    repository.git("remote", "add", "origin", "https://example.com/team/shop.git")
    assert_as_git(repository, "Curator")
    (own_home / "work.inc").write_text(WORK)
    with open(own_home / ".gitconfig", "a") as config:
        config.write(f'[includeIf "{condition.format(root=repository.root)}"]\npath = work.inc\n')
    assert_as_git(repository, name)


def test_a_worktrees_own_config_and_the_environment(repository, monkeypatch):
    side = repository.worktree()
    repository.git("config", "extensions.worktreeConfig", "true")
    side.git("config", "--worktree", "user.name", "Side")
    assert_as_git(repository, "Curator")
    side.run("memory:archive", "--id=rule:auth", "--reason=r")
    assert repository.events("archived")[0].data["git_user"] == "Side <curator@example.com>"
    for key, value in (("COUNT", "1"), ("KEY_0", "author.name"), ("VALUE_0", "Given")):
        monkeypatch.setenv(f"GIT_CONFIG_{key}", value)
    assert_as_git(side, "Given")
