"""Finding and reading `.cypher` files: affkg's own, and the user's in the workspace."""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from pathlib import Path

from affkg import settings
from affkg.errors import InputError

BUILT_IN = Path(__file__).parent
LARGEST_FILE = 2**20

_SUFFIX = re.compile(r"\.(cypher|cyp|cql)(\.txt)?$", re.IGNORECASE)
_COMMENTS_AND_QUOTES = re.compile(
    r"""(//[^\n]*|/\*.*?\*/)|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`""", re.DOTALL
)


@dataclass
class ParsedFiles[Read]:
    """What a folder's files say, by their names."""

    good: dict[str, Read] = field(default_factory=dict)
    bad: dict[str, str] = field(default_factory=dict)
    """What is wrong with each of the others."""


def user_folder(workspace: Path | None = None) -> Path:
    """Return the folder of the user's queries, by default in `AFFKG_HOME`. It also holds `affordances`."""
    return (workspace or settings.workspace()) / "queries"


def spelling(name: str) -> str:
    """Return a name as the catalogue spells it: in lower case, with hyphens for spaces."""
    return "-".join(name.lower().split())


def read_folder[Read](
    folder: Path, read: Callable[[str, Path], Read], taken: Container[str]
) -> ParsedFiles[Read]:
    """Give `read` the name and path of each file. One that it refuses does not stop the others."""
    found: ParsedFiles[Read] = ParsedFiles()
    for path in sorted(folder.glob("*")):
        if not _SUFFIX.search(path.name) or path.name.startswith((".", "~", "#")):  # editors' own files
            continue
        name = spelling(_SUFFIX.sub("", path.name))
        try:
            if name in taken:
                raise InputError(f"affkg has a {name!r} of its own. Rename the file")
            if name in found.good or name in found.bad:
                raise InputError(f"another file is also named {name!r}. Rename one")
            if not re.fullmatch(r"\w[\w-]*", name):
                raise InputError("its name is not just letters, digits, - and _. Rename the file")
            found.good[name] = read(name, path)
        except InputError as error:
            found.good.pop(name, None)
            found.bad[name] = f"Cannot use {path}: {str(error).rstrip('.')}."
    return found


def read_statement(path: Path) -> str:
    """Return a file's text. Raises `InputError` unless it holds one statement."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"it is larger than {LARGEST_FILE >> 20} MiB. Pass data as parameters")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{error.strerror}. Make it a readable file") from error
    except UnicodeDecodeError as error:
        raise InputError("it is not UTF-8 text. Save it as UTF-8") from error
    code = _code(text).rstrip("; \t\n")
    if not code:
        raise InputError("it holds no Cypher. Write a statement, or delete the file")
    if re.search(r"^\s*:params?\b", code, re.MULTILINE):
        raise InputError("only Browser knows `:param`. Write `// @param NAME: TYPE = DEFAULT` in its place")
    if ";" in code:
        raise InputError("it holds more than one statement. Give each a file of its own")
    return text


def variables(cypher: str) -> list[str]:
    """Return the names of the parameters that a statement uses."""
    return list(dict.fromkeys(re.findall(r"\$(\w+)", _code(cypher))))


def without_comments(cypher: str) -> str:
    """Return a statement on one line, with no comments."""
    return " ".join(_COMMENTS_AND_QUOTES.sub(lambda found: " " if found[1] else found[0], cypher).split())


def file_error(path: Path, error: Exception) -> InputError:
    """Return the error for a user's file whose statement the server refused."""
    if "--write" in str(error):
        return InputError(f"Cannot use {path}: it would change the graph, and such a file may only read.")
    return InputError(f"Cannot use {path}. {error}")


def _code(cypher: str) -> str:
    """Blank out comments and quoted text."""
    return _COMMENTS_AND_QUOTES.sub(lambda found: " " if found[1] else "''", cypher)
