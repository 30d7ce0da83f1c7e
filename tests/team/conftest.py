import pytest

pytest.register_assert_rewrite("tests.team.clones")

from benchmarks import postgres  # noqa: E402
from tests.team.clones import GitTeam, ServerTeam  # noqa: E402


@pytest.fixture(scope="session")
def server():
    if reason := postgres.lacking():
        pytest.skip(reason)
    with postgres.running("fsync=off") as started:
        yield started


@pytest.fixture
def database(server, own_home, monkeypatch):
    server.start()  # a test that failed may have left it down
    made = server.database()
    monkeypatch.setenv("AIOSON_TEAM_URL", made.url())
    return made


@pytest.fixture
def served(database, tmp_path):
    with ServerTeam(tmp_path) as made:
        yield made


@pytest.fixture
def pair(served):
    return served.join("A"), served.join("B")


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
