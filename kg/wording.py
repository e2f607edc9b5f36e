"""What to call entities and steps in prose."""

import re
from collections import Counter
from collections.abc import Iterable

from affkg.kg.ids import entity_name
from affkg.legend import shown_name

_NUMBERED = re.compile(r"(object|surface|hand|head|body)-[0-9]+")
_OPTIONAL = re.compile(r"\[([^][]*\{target\}[^][]*)\]")


def is_numbered(name: str) -> bool:
    """Say whether a name is a mere number from perception, such as `object-2`."""
    return bool(_NUMBERED.fullmatch(name))


def noun_phrases(entities: Iterable[tuple[str, str, str | None]]) -> dict[str, str]:
    """For a video's `(id, name, category)`, return by id the user's name, else the category, else a number.

    Those that would be called alike also get their ids: "the mug (object-2)".
    """
    phrases = {
        id_: f"the {category}" if shown_name(name, category) != name else name
        for id_, name, category in entities
    }
    counts = Counter(phrases.values())
    return {
        id_: phrase if counts[phrase] == 1 or phrase == entity_name(id_) else f"{phrase} ({entity_name(id_)})"
        for id_, phrase in phrases.items()
    }


def step_phrase(verb: str, says: str | None, thing: str, target: str | None) -> str:
    """Put a step into words by its verb's `@says`, in which what is in brackets needs a target."""
    template = _OPTIONAL.sub(r"\1" if target else "", says or f"{verb}: {{object}}[, {{target}}]")
    if thing == "it":  # A pronoun goes before a particle.
        template = template.replace(" up {object}", " {object} up")
    words = {"object": thing, "target": target or "something"}
    return re.sub(r"\{(object|target)\}", lambda found: words[found[1]], template)
