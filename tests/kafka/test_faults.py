from tests.support.faults import survive


def test_output_equals_replay_through_every_kind_of_fault(own_broker):
    updates, faults = survive(own_broker, games=40, rounds=1, seed=5)
    assert updates > 10_000
    assert len(faults) == 5
