"""Affordance patterns. Given `$video`, each returns the ids of an `entity` and of its `evidence`.

One that needs other episodes besides its evidence may return the `confidence` of the least sure of them.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from affkg.errors import InputError
from affkg.queries import files


@dataclass(frozen=True)
class AffordancePattern:
    """What shows that a thing has an affordance."""

    name: str
    path: Path
    cypher: str

    @classmethod
    def read(cls, name: str, path: Path) -> AffordancePattern:
        """Read a `.cypher` file. Raises `InputError`."""
        cypher = files.read_statement(path)
        if files.variables(cypher) != ["video"]:
            raise InputError(
                "an affordance's only parameter is $video, the id of the video to search. "
                "Start with `MATCH (video:Affkg {id: $video})`"
            )
        return cls(name, path, cypher)

    @cached_property
    def needs(self) -> list[str]:
        """The relations without which it finds nothing: its lines `// @needs RELATION`."""
        return re.findall(r"(?m)^// @needs (\S+)", self.cypher)

    @cached_property
    def stamp(self) -> str:
        """What a video records once it has been searched with this version of the pattern."""
        return f"{self.name}:{hashlib.sha256(files.without_comments(self.cypher).encode()).hexdigest()[:8]}"


def stamp_name(stamp: str) -> str:
    """Return the name of the pattern that has this `stamp`."""
    return stamp.rpartition(":")[0]


@cache
def built_in_patterns() -> dict[str, AffordancePattern]:
    """Return affkg's own patterns."""
    paths = sorted(files.BUILT_IN.glob("affordances/*.cypher"))
    return {path.stem: AffordancePattern(path.stem, path, path.read_text(encoding="utf-8")) for path in paths}


def user_patterns(workspace: Path | None = None) -> files.ParsedFiles[AffordancePattern]:
    """Read the user's patterns from the workspace."""
    return files.read_folder(
        files.user_folder(workspace) / "affordances", AffordancePattern.read, built_in_patterns()
    )


def patterns(workspace: Path | None = None) -> dict[str, AffordancePattern]:
    """Return affkg's patterns, then the user's that can be read."""
    return built_in_patterns() | user_patterns(workspace).good
