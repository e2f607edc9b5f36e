"""Patterns: what shows an affordance, or a verb. Given `$video`, each returns an `entity` and its `evidence`.

One that needs other episodes besides its evidence may return the `confidence` of the least sure of them. A
verb's may return a `target`, a list as its evidence, and its key frames as `start_frame` and `end_frame`:

// What the pattern means
// @needs RELATION       without an episode of which it finds nothing
// @extends VERB         stands for that verb's statement, up to its RETURN
// @condition WORDS      what the Cypher from here to the next condition requires
// @says WORDS           of a verb: its sentence in a story, with {object} and perhaps [ into {target}]
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Literal, get_args

from affkg.errors import InputError, suggestion
from affkg.queries import files

Kind = Literal["affordance", "verb"]
KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
VERB_PREFIX = "verbs/"
"""Goes before a verb's name in its key, since an affordance may have the same name."""
_LAYOUT_VERSION = "1"
"""Part of each verb's stamp. Raise it when holds or steps change, so that `derive` searches again."""
_EXTENDS = re.compile(r"(?m)^[^\S\n]*//[^\S\n]*@extends\b(.*)")


@dataclass(frozen=True)
class Pattern:
    """What shows that a thing has an affordance, or that a step of some verb was done."""

    kind: Kind
    name: str
    path: Path
    cypher: str

    @classmethod
    def read(cls, kind: Kind, name: str, path: Path) -> Pattern:
        """Read a `.cypher` file. Raises `InputError`."""
        cypher = _EXTENDS.sub(lambda found: _verb_body(found[1].strip()), files.read_statement(path))
        if not (used := set(files.variables(cypher))) or not used <= {"video", "holds"}:
            raise InputError(
                "a pattern's only parameter is $video, the id of the video to search, besides its $holds. "
                "Start with `MATCH (video:Affkg {id: $video})`"
            )
        return cls(kind, name, path, cypher)

    @property
    def key(self) -> str:
        """Its name among the patterns of both kinds."""
        return VERB_PREFIX + self.name if self.kind == "verb" else self.name

    @property
    def is_built_in(self) -> bool:
        """Whether it is one of affkg's own."""
        return self.path.parent.parent == files.BUILT_IN

    @cached_property
    def needs(self) -> list[str]:
        """The relations without which it finds nothing."""
        return re.findall(r"(?m)^// @needs (\S+)", self.cypher)

    @cached_property
    def uses_holds(self) -> bool:
        """Whether it must be given `$holds`."""
        return "holds" in files.variables(self.cypher)

    @cached_property
    def says(self) -> str | None:
        """Its sentence, if its file gives one."""
        found = re.search(r"(?m)^[^\S\n]*//[^\S\n]*@says[^\S\n]+(.*\S)", self.cypher)
        return found[1] if found else None

    @cached_property
    def stamp(self) -> str:
        """What a video records once it has been searched with this version of the pattern."""
        text = files.without_comments(self.cypher) + _LAYOUT_VERSION * (
            self.kind == "verb" or self.uses_holds
        )
        return f"{self.key}:{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def stamp_name(stamp: str) -> str:
    """Return the key of the pattern that has this `stamp`."""
    return stamp.rpartition(":")[0]


@cache
def built_in_patterns(kind: Kind = "affordance") -> dict[str, Pattern]:
    """Return affkg's own patterns of one kind, by name."""
    paths = sorted(files.BUILT_IN.glob(f"{kind}s/*.cypher"))
    return {path.stem: Pattern.read(kind, path.stem, path) for path in paths}


def user_patterns(workspace: Path | None = None, kind: Kind = "affordance") -> files.ParsedFiles[Pattern]:
    """Read the user's patterns of one kind from the workspace."""
    return files.read_folder(
        files.user_folder(workspace) / f"{kind}s", partial(Pattern.read, kind), built_in_patterns(kind)
    )


def patterns(workspace: Path | None = None) -> dict[str, Pattern]:
    """Return affkg's affordances, then the user's that can be read."""
    return built_in_patterns() | user_patterns(workspace).good


def verb_patterns(workspace: Path | None = None) -> dict[str, Pattern]:
    """Return affkg's verbs, then the user's that can be read."""
    return built_in_patterns("verb") | user_patterns(workspace, "verb").good


def _verb_body(name: str) -> str:
    """Return the statement of one of affkg's verbs, without its sentence and its RETURN."""
    paths = {path.stem: path for path in files.BUILT_IN.glob("verbs/*.cypher")}
    if name not in paths:
        raise InputError(f"@extends needs one of affkg's verbs, not {name!r:.60}{suggestion(name, paths)}")
    text = paths[name].read_text(encoding="utf-8")
    return re.sub(r"// @says .*\n", "", text[text.index("// @") : text.rindex("\nRETURN ")])
