"""Comparing a search's words with stored text."""

import re
from itertools import filterfalse

_STOP_WORD = re.compile("a|an|and|at|by|for|from|in|into|is|it|of|on|onto|or|s|that|the|to|with")
_ENDING = re.compile(r"(?<=\w{3})(?:(?<=(\w))\1(?:ing|ed)|ing|ed|es|e|(?<!s)s)$")
"""English endings, so that "stirring" is "stir" and "wipes" is "wiping". What is left starts the word."""


def stems(text: str | None) -> set[str]:
    """Return a text's words in lower case, without their endings. Words such as "the" are left out."""
    words = set(re.findall(r"[^\W_]+", (text or "").lower()))
    return {_ENDING.sub("", word) for word in set(filterfalse(_STOP_WORD.fullmatch, words)) or words}


def lucene_query(field: str, wanted: set[str]) -> str:
    """Return the full-text query for values of a field with a word that starts with one of the `stems`."""
    return f"{field}:({' '.join(f'{stem} {stem}*' for stem in sorted(wanted))})"
