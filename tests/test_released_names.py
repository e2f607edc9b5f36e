"""The imports that the manual of version 0.3.0 shows."""

from importlib import import_module

import pytest

RELEASED = {
    "affkg.activity": ["Activity", "Entity", "Episode", "Video"],
    "affkg.batch": ["ingest"],
    "affkg.context": ["pose", "reach", "surroundings"],
    "affkg.demo": ["answers", "build", "record", "workspace"],
    "affkg.errors": ["InputError"],
    "affkg.ingest.attributes.still": ["read_still"],
    "affkg.ingest.networks": ["Networks"],
    "affkg.ingest.options": ["ExtractOptions"],
    "affkg.ingest.pipeline": ["extract"],
    "affkg.ingest.read_options": ["ReadOptions"],
    "affkg.ingest.recordings": ["describe", "find_recordings", "open_recording"],
    "affkg.kg.backup.restoring": ["restore"],
    "affkg.kg.backup.saving": ["backup"],
    "affkg.kg.evaluate.job": ["evaluate"],
    "affkg.kg.evaluate.labels": ["read_labels"],
    "affkg.kg.learn.job": ["learn", "recut"],
    "affkg.kg.learn.options": ["LearnOptions"],
    "affkg.kg.report.job": ["report"],
    "affkg.kg.server.local": ["LocalServer"],
    "affkg.kg.store.graph": ["connect"],
    "affkg.kg.store.names": ["label"],
    "affkg.kg.store.videos": ["remove", "store"],
    "affkg.kg.story": ["story"],
    "affkg.queries.catalogue": ["find_query"],
    "affkg.queries.derive": ["derive"],
}


@pytest.mark.parametrize(("module", "names"), RELEASED.items(), ids=RELEASED)
def test_each_name_is_still_defined_where_it_was(module, names):
    for name in names:
        assert f"{getattr(import_module(module), name).__module__}.".startswith(f"{module}."), name


def test_the_reading_options_are_also_beside_the_readers():
    assert import_module("affkg.ingest.recordings").ReadOptions is import_module("affkg").ReadOptions
