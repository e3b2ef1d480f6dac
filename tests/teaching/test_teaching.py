"""The corpus, and the way from it to weights that the engine can run."""

import shutil
from itertools import islice
from random import Random

import pytest

from autoreview.link import reader
from autoreview.link.pieces import WEIGHTS
from autoreview.spoken.readings import Role
from teaching.corpus import HELD_OUT, Field, read_line, read_topic, read_topics
from teaching.lessons import as_written, batches
from teaching.slurring import slurred

FIELDS = {"share": Field("share", "percent", ("Coinsurance",)), "copay": Field("copay", "money", ("Copay",))}


@pytest.fixture(scope="module")
def topics():
    return read_topics()


@pytest.mark.parametrize(
    ("label", "role"),
    [
        ("[share|20%]", Role.VALUE),
        ("[share=20|80%]", Role.OTHER_SHARE),
        ("[share=30|seventy thirty]", Role.VALUE),
        ("[share=0|covered at a hundred percent]", Role.OTHER_SHARE),
        ("[copay=0|no copay]", Role.ZERO),
        ("[copay=0|$0]", Role.VALUE),
        ("[~copay|$20]", Role.WITHDRAWN),
        ("[copay=none|I can't see it]", Role.ABSENT),
    ],
)
def test_a_label_gives_its_words_a_role(label, role):
    assert [found.role for found in read_line(f"H: {label}", FIELDS).labels] == [role]


def test_the_held_out_calls_never_teach(topics):
    held_out = {read_topic(path).name for path in HELD_OUT.glob("*.txt")}
    assert held_out
    assert held_out.isdisjoint(topic.name for topic in topics)


def test_varied_lessons_keep_their_labels_on_words():
    lessons = [x for batch in islice(batches(Random(0)), 40) for x in batch]
    assert all(lesson.queries for lesson in lessons)
    assert all(lesson.roles.shape == (len(lesson.queries), len(lesson.call)) for lesson in lessons)
    assert not any(lesson.roles[:, lesson.call.edges[:, 1] == 0].any() for lesson in lessons)
    given = [row.any() for lesson in lessons for row in lesson.roles == Role.VALUE]
    assert 0.2 < sum(given) / len(given) < 0.8


def test_slurring_neither_loses_nor_makes_a_word_that_a_label_turns_on():
    for seed in range(20):
        words = slurred("note that it is not forty until March", 1, Random(seed)).split()
        assert [words[4], words[5], words[7]] == ["not", "forty", "March"]
        assert words.count("not") == 1


@pytest.mark.downloads
def test_the_exported_networks_read_as_they_did_in_training(topics, tmp_path, monkeypatch):
    from teaching import export, networks, training

    taught, rng = networks.Networks.pretrained(layers=1), Random(0)
    lessons = batches(rng)
    training.fit_reader(taught, lessons, 3, rng)
    training.fit_skimmer(taught, lessons, 1)
    shutil.copy(WEIGHTS / "vocabulary.txt", tmp_path)
    export.export(taught, tmp_path)
    lesson = as_written(topics[0])[0]
    (reply,) = training.replies(taught, [lesson])
    monkeypatch.setattr(reader, "WEIGHTS", tmp_path)
    for name in ("_session", "_table", "_described", "_encoded_phrase"):
        monkeypatch.setattr(reader, name, getattr(reader, name).__wrapped__)
    (pointings,) = reader.point([reader.Request(lesson.call, lesson.queries)])
    not_given = [pointing.not_given for pointing in pointings]
    assert not_given == pytest.approx(reply.log_chances[:, -1].exp().tolist(), abs=0.1)
