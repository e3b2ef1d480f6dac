import json
import threading
import time

import pytest

from autoreview.extras.language_models.llm.client import Client, Failure, Question, Shape
from autoreview.extras.language_models.llm.settings import Settings
from autoreview.extras.language_models.llm.store import FileStore
from autoreview.schema.errors import InputError
from tests.fake_llm import TOKENS, Raw, fake_llm


class Doubled(Shape):
    number: int


def doubling(data, request):
    return {"number": 2 * data["number"]}


def ask(client, *numbers):
    answers = client.ask([Question("Double it.", {"number": n}, f"call-{n}") for n in numbers], Doubled)
    return [getattr(answer, "number", answer) for answer in answers]


def finished(reason, **message):
    return Raw(200, json.dumps({"choices": [{"finish_reason": reason, "message": message}]}))


def failed(status, **error):
    return Raw(status, json.dumps({"error": error}))


def test_it_is_off_until_configured():
    assert Client.from_environment() is None


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"URL": "http://127.0.0.1/v1"}, "MODEL"),
        ({"MODEL": "m"}, "URL"),
        ({"URL": "localhost:8000", "MODEL": "m"}, "URL"),
        ({"URL": "http://127.0.0.1/v1", "MODEL": "m", "CONCURRENCY": "0"}, "CONCURRENCY"),
    ],
)
def test_a_bad_setting_is_named(given, named, monkeypatch):
    for name, value in given.items():
        monkeypatch.setenv(f"AUTOREVIEW_LLM_{name}", value)
    with pytest.raises(InputError, match=f"^AUTOREVIEW_LLM_{named}: "):
        Settings.from_environment()


def test_settings_made_by_a_program_take_nothing_from_the_environment(monkeypatch):
    for name, value in {
        "URL": "http://127.0.0.1/v1",
        "MODEL": " m ",
        "KEY": "secret",
        "RETRIES": " ",
    }.items():
        monkeypatch.setenv(f"AUTOREVIEW_LLM_{name}", value)
    read = Settings.from_environment()
    assert (read.model, read.key.get_secret_value(), read.retries) == ("m", "secret", 2)
    assert Settings(url="http://127.0.0.1:1/v1", model="other").key.get_secret_value() == "none"


def test_answers_come_in_order_under_a_strict_schema(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-server")
    with fake_llm(doubling) as server:
        client = server.client()
        assert ask(client, *range(9), 3) == [*range(0, 18, 2), 6]
    assert (client.usage.requests, client.usage.tokens) == (9, 9 * TOKENS)
    assert server.requests[0]["response_format"]["json_schema"]["schema"]["additionalProperties"] is False
    assert "call-" not in json.dumps(server.requests)
    assert server.keys == {"Bearer none"}


def test_stored_replies_are_not_paid_for_again(tmp_path):
    with fake_llm(doubling) as server:
        ask(server.client(cache=tmp_path / "replies"), 1, 2)
        assert ask(server.client(cache=tmp_path / "replies"), 1, 2, 3) == [2, 4, 6]
        assert len(server.requests) == 3
        ask(server.client(cache=tmp_path / "replies", model="another"), 1)
        assert len(server.requests) == 4
    assert (tmp_path / "replies").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ('```json\n{"number": 2}\n```', 2),
        ("Certainly!", Failure.NONSENSE),
        ('The caller said {"number": 2}', Failure.NONSENSE),
        ({"number": "2"}, Failure.NONSENSE),
        ({"number": 2, "more": 1}, Failure.NONSENSE),
        (Raw(200, "<html>"), Failure.NONSENSE),
        (Raw(200, '{"choices": []}'), Failure.NONSENSE),
        (Raw(200, "[]"), Failure.NONSENSE),
        (Raw(401), Failure.REFUSED),
        (Raw(503), Failure.DOWN),
        (finished("stop", content=None, refusal="I cannot help with that."), Failure.DECLINED),
        (finished("content_filter", content=None), Failure.FILTERED),
        (finished("length", content='{"num'), Failure.CUT_OFF),
        (failed(400, code="content_filter"), Failure.FILTERED),
        (failed(429, type="insufficient_quota", code="insufficient_quota"), Failure.NO_QUOTA),
        (failed(429, code="rate_limit_exceeded"), Failure.DOWN),
        (failed(400, code="context_length_exceeded", message="Lower max_tokens"), Failure.TOO_LONG),
    ],
)
def test_odd_replies(reply, outcome):
    with fake_llm(lambda *_: reply) as server:
        assert ask(server.client(), 1) == [outcome]


def test_a_spent_quota_rests_the_server_under_its_own_name():
    with fake_llm(lambda *_: failed(429, code="insufficient_quota")) as server:
        assert ask(server.client(concurrency=2), *range(6)) == [Failure.NO_QUOTA] * 6
    assert len(server.requests) == 2


def test_a_failure_is_not_stored():
    replies = iter(["what?", {"number": 2}])
    with fake_llm(lambda *_: next(replies)) as server:
        client = server.client()
        assert ask(client, 1) + ask(client, 1) == [Failure.NONSENSE, 2]


def test_a_busy_server_is_tried_again():
    replies = iter([Raw(429), Raw(500), {"number": 2}])
    with fake_llm(lambda *_: next(replies)) as server:
        assert ask(server.client(retries=2), 1) == [2]


def test_a_silent_server_times_out_and_is_then_left_alone():
    release = threading.Event()
    with fake_llm(lambda *_: str(release.wait(5))) as server:
        client = server.client(timeout_s=0.1, concurrency=2)
        assert ask(client, *range(50)) == [Failure.DOWN] * 50
        release.set()
    assert (client.usage.requests, client.usage.failures[Failure.DOWN]) == (2, 50)


def test_concurrency_is_bounded():
    busy, counts = [], []

    def slow(data, request):
        busy.append(data)
        counts.append(len(busy))
        time.sleep(0.03)
        busy.pop()
        return doubling(data, request)

    with fake_llm(slow) as server:
        ask(server.client(concurrency=3), *range(12))
    assert 1 < max(counts) <= 3


def test_clients_share_the_daily_cap():
    store = FileStore()
    with fake_llm(doubling) as server:
        clients = [server.client(store, daily_tokens=600, reply_tokens=50, concurrency=1) for _ in range(2)]
        assert ask(clients[0], 1, 2, 3) == [2, 4, 6]
        assert ask(clients[1], *range(3, 20))[-1] is Failure.CAPPED
    assert store.spend(0) == len(server.requests) * TOKENS <= 600


def test_an_option_that_the_model_refuses_is_left_out():
    def reasoning(data, request):
        for name in {"temperature", "max_tokens"} & request.keys():
            return Raw(400, json.dumps({"error": {"message": f"Unsupported parameter: '{name}'"}}))
        return doubling(data, request)

    with fake_llm(reasoning) as server:
        assert ask(server.client(), 1) == [2]
    assert server.requests[-1]["max_completion_tokens"] == 512


@pytest.mark.parametrize(
    ("complaint", "sent"),
    [
        ('Unknown name "store": Cannot find field.', [False, None, None]),
        ("Unrecognized request argument supplied: store", [False, None, None]),
        ("The vector store is full, and nothing was stored", [False, False]),
    ],
)
def test_it_asks_that_nothing_be_stored_unless_the_server_lacks_that_option(complaint, sent):
    replies = iter([Raw(400, json.dumps({"error": {"message": complaint}}))])
    with fake_llm(lambda data, request: next(replies, None) or doubling(data, request)) as server:
        client = server.client()
        ask(client, 1)
        assert ask(client, 2) == [4]
    assert [request.get("store") for request in server.requests] == sent
