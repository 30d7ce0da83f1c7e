from contextlib import closing

import pytest

from aioson.events import catalog
from aioson.memory.wiring import open_project


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        ({"path": "p"}, "data.digest is missing"),
        ({"path": "p", "digest": None}, "data.digest is missing"),
        ({"path": 1, "digest": "d"}, "data.path is not of type str"),
    ],
)
def test_an_event_of_the_wrong_shape_is_not_appended(project, data, problem):
    core = open_project(project.root, print)
    with closing(core), pytest.raises(Exception, match=problem), core.write() as unit:
        unit.append(catalog.DEVLOG_PROCESSED, "project", **data)
    assert project.events() == []
