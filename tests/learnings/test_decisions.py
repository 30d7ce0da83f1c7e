"""The pure decisions, with no database and no disk."""

import pytest

from aioson.memory.learnings.verdict import Standing, flag_for

SOUND = Standing("process", "", False, False, None, False)


def test_only_process_and_quality_become_rules_by_themselves():
    types = ("process", "quality", "domain", "preference")
    assert [it for it in types if not flag_for(SOUND._replace(type=it))] == ["process", "quality"]


@pytest.mark.parametrize("evidence", ["The total was wrong", "Wrong port in CI", "It is false"])
def test_evidence_of_a_fault_is_no_objection(evidence):
    assert flag_for(SOUND._replace(evidence=evidence)) is None
