"""Lists of categories, one a line: `NAME (USUAL LONGEST SIDE IN CM) ~ NEAR SYNONYM: WORDS, ...`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from affkg import settings
from affkg.errors import InputError
from affkg.tables import at_line, parse_number, read_lines

NOTHING = "nothing"
"""The term that lists what is to get no name."""
LARGEST_FILE_BYTES, MOST_PHRASES, LONGEST_PHRASE = 2**20, 2000, 100
"""Each phrase of a user's takes the text tower a tenth of a second, once."""

_LINE = re.compile(r"([^(),;~:\t]+?) *(?:\(([^()]*?) *(?:cm *)?\) *)?(?:~([^(),;~:]+))?(?::(.*))?")
_EXAMPLE = "`gasket`, or `gasket (6 cm) ~ washer: o-ring, rubber seal`"


@dataclass(frozen=True)
class Term:
    """A category, or a value of an attribute."""

    name: str
    phrases: tuple[str, ...]
    """What a picture of it may be said to show."""
    length_m: float | None = None
    """Its usual longest side."""
    near: str | None = None
    """The term of which it is a near synonym."""


def user_file(workspace: Path | None = None) -> Path:
    """Return where a workspace's own categories go, by default in `AFFKG_HOME`. The file need not exist."""
    return (workspace or settings.workspace()) / "categories.txt"


def read_terms(path: Path, known: Iterable[str] = ()) -> list[Term]:
    """Read a list. A near synonym is on an earlier line, or one of `known`. Raises `InputError`."""
    if path.is_file() and path.stat().st_size > LARGEST_FILE_BYTES:
        raise InputError(f"{path} is larger than {LARGEST_FILE_BYTES >> 20} MiB. List fewer categories.")
    terms: list[Term] = []
    names, phrases = set(known), 0
    for number, line in enumerate(read_lines(path), 1):
        if text := line.partition("#")[0].strip(' \t\r\n,;"').lower():
            with at_line(path, number):
                terms.append(term := _parsed(text))
                if term.near and term.near not in names:
                    raise ValueError(
                        f"is near {term.near!r:.40}, which is no category. `affkg categories` lists them."
                    )
                if (phrases := phrases + len(term.phrases)) > MOST_PHRASES:
                    raise ValueError(
                        f"is past the limit of {MOST_PHRASES} names and words. Shorten the list."
                    )
                names.add(term.name)
    return merged(terms)


def merged(terms: Iterable[Term]) -> list[Term]:
    """Join the terms of one name. A later size holds, and a phrase goes to the last term that has it."""
    by_name: dict[str, Term] = {}
    owners: dict[str, str] = {}
    for term in terms:
        earlier = by_name.get(term.name, term)
        by_name[term.name] = Term(term.name, (), term.length_m or earlier.length_m, term.near or earlier.near)
        owners |= dict.fromkeys(term.phrases, term.name)
    phrases: dict[str, list[str]] = {name: [] for name in by_name}
    for phrase, name in owners.items():
        phrases[name].append(phrase)
    return [replace(term, phrases=tuple(phrases[name])) for name, term in by_name.items()]


def _parsed(text: str) -> Term:
    found = _LINE.fullmatch(text)
    if not found:
        raise ValueError(f"is not one category. Write one a line, such as {_EXAMPLE}.")
    name, size, near, words = (" ".join(part.split()) for part in found.groups(""))
    centimetres = parse_number(size) or 0
    if size and not 0 < centimetres < 1e4:
        raise ValueError(
            f"has {size!r:.40} as a size. Give the longest side in centimetres, as in {_EXAMPLE}."
        )
    others = filter(None, map(str.strip, re.split("[,;]", words)))
    phrases = (*others,) if name == NOTHING else (name, *others)
    if not all(len(phrase) <= LONGEST_PHRASE and phrase.isprintable() for phrase in phrases):
        raise ValueError(f"has a name that is unprintable or over {LONGEST_PHRASE} characters. Correct it.")
    return Term(name, phrases, centimetres / 100 or None, near or None)
