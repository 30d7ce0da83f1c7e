from tests.soak_team import soak_team


def test_a_short_soak_of_three_clones(tmp_path):
    counts = soak_team(tmp_path, seconds=8, seed=1)
    assert counts["succeeded"] > counts["killed"]
