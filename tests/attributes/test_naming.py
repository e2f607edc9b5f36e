"""The vocabularies, and what real objects are called."""

import numpy as np
import pytest

from affkg.attributes import COLOURS, SHAPES
from affkg.categories import attribute_vocabulary, default_vocabulary, prompt, shipped_vectors
from affkg.categories.terms import NOTHING, Term
from affkg.errors import InputError
from affkg.ingest.attributes.crops import crop_object
from affkg.ingest.attributes.naming import embed_object
from affkg.ingest.attributes.vocabulary import extended_vocabulary, user_terms
from affkg.ingest.networks import shared_networks
from affkg.ingest.recordings import ReadOptions, open_recording
from training.categories import listed_phrases


def vector(*phrases):
    """A vector as near to these phrases as a picture's would be."""
    return 0.15 * np.mean([shipped_vectors()[phrase] for phrase in phrases], axis=0, dtype=float)


def test_the_shipped_vectors_are_those_of_the_lists():
    phrases = listed_phrases()
    assert list(shipped_vectors()) == phrases, "run: python -m training.categories"
    some = phrases[:: len(phrases) // 3]
    for phrase, fresh in zip(some, shared_networks().embed_texts(list(map(prompt, some))), strict=True):
        assert fresh @ shipped_vectors()[phrase] > 0.995
    assert len(default_vocabulary().names) > 350
    assert all(term.phrases for term in default_vocabulary().terms)
    assert attribute_vocabulary("colour").names == COLOURS
    assert set(attribute_vocabulary("shape").names) == {*SHAPES, NOTHING}


def test_near_synonyms_pool_size_decides_and_the_unsure_get_no_category():
    vocabulary, between = default_vocabulary(), 4 * vector("mug", "cup")
    found = vocabulary.answer(between)
    assert found.value in ("mug", "cup")
    assert found.confidence > 1.5 * vocabulary.probabilities(between).max()
    either = vector("fridge", "dice")
    odds = [
        vocabulary.probabilities(either, metres)[vocabulary.names.index("dice")] for metres in (0.02, 1.2)
    ]
    assert odds[0] > 100 * odds[1]
    assert vocabulary.answer(np.zeros(768)) is None
    assert vocabulary.likeliest(3 * vector("forearm")).value == NOTHING
    assert vocabulary.category(3 * vector("forearm"), None) == {"category": None, "category_confidence": None}


@pytest.mark.parametrize(
    "text",
    [
        "gasket (6) ~ washer: o-ring, seal\nshim\n",
        "\ufeff# Ours\r\n\r\n  Gasket ( 6,0 cm )~Washer : O-ring; seal,\r\nSHIM,,\r\n",
        '"gasket (6cm) ~ washer: o-ring"\nshim # thin\ngasket: seal',
    ],
)
def test_a_users_list_is_read_however_it_was_saved(tmp_path, text):
    (tmp_path / "categories.txt").write_bytes(text.encode())
    assert user_terms(None, tmp_path) == [
        Term("gasket", ("gasket", "o-ring", "seal"), 0.06, "washer"),
        Term("shim", ("shim",)),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"shim\ngasket, seal", "line 2 is not one category"),
        (b"shim (big)", "'big' as a size"),
        (b"shim ~ wahser", "no category"),
        (b"x" * 101, "over 100 characters"),
        (b"shim\n" * 2001, "limit of 2000"),
        (b"#" * 2**21, "larger than 1 MiB"),
        ("shim".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, content, cause):
    (file := tmp_path / "mine.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        user_terms(file)


def test_a_real_mug_is_a_red_mug_and_a_user_can_say_more(clips, tmp_path, monkeypatch):
    (frame,) = open_recording(clips / "mug-turn", ReadOptions(fps=10)).frames([54])
    networks, nobody = shared_networks(), np.zeros(frame.color.shape[:2], bool)
    red = frame.color[..., 0] > 2 * frame.color[..., 1].astype(int) + 40
    mug = embed_object(frame.color, crop_object(0, red, nobody, red), networks)
    assert default_vocabulary().answer(mug).value == "mug"
    assert attribute_vocabulary("colour").answer(mug).value == "red"
    assert attribute_vocabulary("shape").answer(mug).value == "cylindrical"
    monkeypatch.setenv("AFFKG_CACHE", str(tmp_path))
    own = [Term("red enamel mug", ("red enamel mug",))]
    assert extended_vocabulary(own, networks).answer(mug).value == "red enamel mug"
    assert extended_vocabulary(own, None).answer(mug).value == "red enamel mug"  # from the cache
