import pytest

pytest.register_assert_rewrite("tests.team.clones")

from tests.team.clones import GitTeam  # noqa: E402


@pytest.fixture
def team(tmp_path):
    with GitTeam(tmp_path) as made:
        yield made


@pytest.fixture
def a(team):
    return team.join("A")


@pytest.fixture
def b(team):
    return team.join("B")


@pytest.fixture
def c(team):
    return team.join("C")
