"""Finding things by words, and the categories that objects are given."""

from __future__ import annotations

import os
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from affkg.api.session import File, Session, optional_path

if TYPE_CHECKING:
    from affkg.ingest.networks import Networks
    from affkg.kg.database.graph import Row

_TEXTS_REMEMBERED = 1024
_text_tower_lock = threading.Lock()


class SearchingMethods(Session):
    """Open-vocabulary search."""

    _needs_text_tower = False
    """Whether the graph is known to hold looks. Until then, a search downloads and loads no network."""

    def search(
        self, text: str, *, video: str | None = None, limit: int = 10, models: File | None = None
    ) -> list[Row]:
        """Return the objects that best match some words, best first, with the moments that go with them.

        Looks count, and so do the user's names, the verbs of steps, and a video's name and task. `video` is a
        name or id. `models` is a folder of networks, by default `AFFKG_MODELS`.
        """
        from affkg.categories import shipped_vectors
        from affkg.kg.search.ranking import check_search, has_embeddings, search

        check_search(text, limit)
        phrase, shipped = " ".join(text.lower().split()), shipped_vectors()
        if phrase in shipped:
            vector = shipped[phrase].tolist()
        elif self._needs_text_tower or has_embeddings(self.graph, next(iter(shipped.values())).tolist()):
            self._needs_text_tower = True
            vector = _embedded(phrase, _models(models))
        else:
            vector = None
        return self.graph.reading(lambda read: search(read, text, vector, video, limit))

    def categories(self, file: File | None = None) -> list[Row]:
        """Return the categories that objects can get: affkg's, and those in `file` or the workspace's."""
        from affkg.categories import default_vocabulary
        from affkg.categories.terms import merged
        from affkg.ingest.attributes.vocabulary import user_terms

        own = user_terms(optional_path(file), self._workspace)
        return [
            {
                "category": term.name,
                "length_m": term.length_m,
                "near": term.near,
                "own": any(term.name == other.name for other in own),
                "words": [phrase for phrase in term.phrases if phrase != term.name],
            }
            for term in merged([*default_vocabulary().terms, *own])
        ]

    def categories_file(self) -> Path:
        """Return the file in which this workspace's own categories go. It need not exist."""
        from affkg.categories.terms import user_file

        return user_file(self._workspace)

    def update_categories(self, file: File | None = None, *, models: File | None = None) -> list[Row]:
        """Choose the stored objects' categories anew among `categories`. No recording is read.

        Returns how many `objects` went `from` which category `to` which, the commonest first.
        """
        from affkg.ingest.attributes.vocabulary import extended_vocabulary, user_terms
        from affkg.kg.store.categorizing import recategorize

        own = user_terms(optional_path(file), self._workspace)
        with _text_tower_lock:
            vocabulary = extended_vocabulary(own, _networks(_models(models)))
        changes = recategorize(self.graph, vocabulary, self._progress)
        return [{"from": old, "to": new, "objects": count} for (old, new), count in changes.most_common()]


def _models(folder: File | None) -> Path | None:
    return optional_path(folder or os.environ.get("AFFKG_MODELS") or None)


@cache
def _networks(models: Path | None) -> Networks:
    """Return the networks that all threads share for texts, under `_text_tower_lock`."""
    from affkg.ingest.networks import Networks

    return Networks(models)


@lru_cache(_TEXTS_REMEMBERED)
def _embedded(phrase: str, models: Path | None) -> list[float]:
    from affkg.categories import prompt

    with _text_tower_lock:
        return list(_networks(models).embed_texts([prompt(phrase)])[0].tolist())
