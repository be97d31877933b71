"""`streamwp feed` end to end: a stand-in NHL API, a real broker and a worker."""

import json

from streamwp.messages.codec import decode_event
from tests.support.commands import json_lines, run
from tests.support.data import real
from tests.support.kafka import Service, until
from tests.support.nhl_games import alone, outcome
from tests.support.nhl_server import Answer, listed, today


def test_a_real_game_is_followed_across_a_crash_and_plays_back_the_same(server, stream, tmp_path):
    paths = [*real("games/live/2023020339*"), *real("games/final/2023020339*")]
    early, middle, late, final = (json.loads(path.read_text()) for path in paths)
    server.schedule.append(listed(early, today()))
    command = ["feed", *stream.options, "--nhl-url", server.url, "--record", tmp_path / "night"]
    stream.worker()

    server.game(early, Answer(status=500), middle)
    with Service(*command):
        until(lambda: 304 in {request.status for request in server.asked("gamecenter")})
    topic = stream.reader("events")
    sent = len(topic.wait(50))

    # Two blocked shots vanish while no feed is running.
    server.game(late, final)
    with Service(*command) as feed:
        until(lambda: topic.poll() and b"game_end" in topic.messages[-1].value())
        assert feed.stop() == 0
    events = [decode_event(message.value()) for message in topic.messages]
    assert [event.type for event in events[sent : sent + 2]] == ["retract", "retract"]
    assert outcome(events) == alone(final)

    # Each event was news to the worker, so none was a repeat.
    updates = stream.updates.decoded(len(events))
    assert (len(updates), updates[-1]["status"]) == (len(events), "final")
    assert json_lines(run("replay", tmp_path / "night").stdout) == updates
