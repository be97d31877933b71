import pytest

from streamwp.errors import RejectedEventError
from streamwp.game.ledger import MAX_PLAYS_PER_GAME
from tests.support.games import Script, new_engine


@pytest.fixture
def game():
    script = Script()
    script.play("goal", 289, "home", id="goal", revision=2, time="first")
    return script


def test_the_same_content_or_a_lower_revision_is_nothing(game):
    assert game.play("goal", 289, "home", id="goal", revision=2, time="again") is None
    assert game.play("goal", 289, "away", id="goal", revision=1) is None
    assert game.send("retract", id="goal", revision=1) is None
    assert game.send("retract", id="unknown") is None
    assert game.send("game_start", id="start", **game.start) is None
    assert game.play("hit", 300, "home").seq == 2


def test_other_content_replaces(game):
    update = game.play("goal", 289, "away", id="goal", revision=2)
    assert (update.action, update.home_goal_change, update.away_goal_change) == ("replaced", -1, 1)
    update = game.play("shot", 289, "away", id="goal", revision=3)
    assert (update.event, update.away_score, update.shot_difference) == ("shot", 0, -1)


def test_a_retraction_names_the_play_withdrawn_and_its_id_may_return(game):
    game.play("hit", 400, "away")
    update = game.send("retract", id="goal", revision=3)
    assert (update.action, update.event, update.event_elapsed) == ("retracted", "goal", 289)
    assert (update.home_goal_change, update.home_score, update.elapsed) == (-1, 0, 400)
    assert update.wpa < -0.1
    assert game.send("retract", id="goal", revision=3) is None
    assert game.play("goal", 289, "home", id="goal", revision=2) is None
    update = game.play("goal", 289, "home", id="goal", revision=3)
    assert (update.action, update.home_goal_change) == ("new", 1)


def test_a_late_event_takes_its_place_in_the_past(game):
    game.play("hit", 300, "home")
    update = game.penalty(250, "away")
    assert (update.event_elapsed, update.elapsed) == (250, 300)
    assert update.power_play_seconds == 0  # The goal at 289 released it.


@pytest.mark.parametrize(("order", "seconds"), [(None, 120), (1, 120), (-1, 0)])
def test_within_a_second_order_decides_and_then_arrival(game, order, seconds):
    assert game.penalty(289, "away", order=order).power_play_seconds == seconds


def test_the_clock_is_one_replaceable_mark(game):
    assert game.play("clock", 600, id="clock").elapsed == 600
    assert game.play("clock", 600, id="clock") is None
    assert game.play("hit", 500, "home").elapsed == 600
    assert game.play("clock", 550, id="another").elapsed == 550
    assert game.send("retract", id="another") is None
    assert game.play("clock", 10, id="clock").elapsed == 500


def test_a_new_start_replaces_the_teams_and_the_rules(game):
    update = game.send(
        "game_start", id="start", **game.start | {"away": "BOS", "game_type": "playoff"}
    )
    assert (update.action, update.away, update.home_score) == ("replaced", "BOS", 1)
    assert update.home_expected_points is None


@pytest.mark.parametrize(
    ("kind", "fields", "cause"),
    [
        ("retract", {"id": "start"}, "cannot be retracted"),
        ("game_start", {"home": "A", "away": "B", "date": "2024-01-01"}, "already started"),
        ("game_end", {"home_score": 2, "away_score": 2}, "level"),
        ("game_end", {"id": "goal", "revision": 9}, "cannot take the id"),
        ("hit", {"game": "other", "period": 1, "elapsed": 0, "team": "home"}, "no game_start"),
        ("hit", {"period": 4, "elapsed": 400, "team": "home"}, "playoff"),
        ("goal", {"period": 5, "elapsed": 0, "team": "home"}, "shootout_attempt"),
        (
            "shootout_attempt",
            {"period": 2, "elapsed": 0, "team": "home", "scored": True},
            "period 2",
        ),
    ],
)
def test_a_rejected_event_changes_nothing(game, kind, fields, cause):
    with pytest.raises(RejectedEventError, match=cause):
        game.send(kind, **fields)
    update = game.send("retract", id="goal", revision=2)
    assert (update.seq, update.status, update.home_win) == (2, "pregame", game.first.home_win)


def test_an_ended_game_takes_corrections_and_can_be_reopened(game):
    assert game.send("game_end", id="end").status == "final"
    with pytest.raises(RejectedEventError, match="already ended"):
        game.send("game_end", id="another")
    update = game.play("goal", 700, "home")
    assert (update.status, update.home_score, update.home_win) == ("final", 2, 1)
    update = game.send("game_end", id="end", home_score=2, away_score=3)
    assert (update.action, update.home_win_before, update.home_win) == ("replaced", 1, 0)
    update = game.send("retract", id="end")
    assert (update.status, update.decided_in, update.away_score) == ("live", None, 0)
    assert 0.5 < update.home_win < 1


def test_a_game_with_no_official_score_is_live_again_if_a_correction_levels_it(game):
    game.send("game_end")
    assert game.send("retract", id="goal", revision=2).status != "final"
    assert game.play("goal", 300, "away").status == "final"


def test_only_the_games_that_ended_last_are_held():
    engine = new_engine(limits={"max_finished": 2})
    live, *ended = (Script(engine=engine, game=name) for name in "abcd")
    for script in ended:
        script.send("game_end", home_score=1, away_score=0)
    assert list(engine.games) == ["a", "c", "d"]
    with pytest.raises(RejectedEventError, match="too long ago"):
        ended[0].play("hit", 5, "home")
    assert live.play("hit", 5, "home").seq == 1


def test_at_the_limit_new_games_are_refused_and_open_ones_go_on():
    engine = new_engine(limits={"max_open": 1})
    first = Script(engine=engine, game="a")
    with pytest.raises(RejectedEventError, match="limit"):
        Script(engine=engine, game="b")
    first.send("game_end", abandoned=True)
    assert Script(engine=engine, game="b").first.seq == 0


def test_a_full_game_refuses_plays_but_can_be_corrected_and_ended(game):
    for _ in range(MAX_PLAYS_PER_GAME - 1):
        game.play("hit", 300, "home")
    with pytest.raises(RejectedEventError, match="limit of 5,000 plays"):
        game.play("hit", 300, "home")
    assert game.play("goal", 289, "away", id="goal", revision=2).away_score == 1
    assert game.send("game_end").home_win == 0
