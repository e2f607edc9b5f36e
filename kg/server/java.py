"""A Java that can run Neo4j: the system's where its version fits, else Temurin's build through cjdk."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from affkg.errors import DatabaseError
from affkg.progress import Progress, no_progress
from affkg.settings import cache

VERSIONS = range(17, 26)
_DOWNLOAD = "temurin-jre:25"


def find_java(progress: Progress = no_progress) -> Path:
    """Return the `java` of `JAVA_HOME` or of `PATH` if it fits, else one that is fetched into the cache."""
    home = os.environ.get("JAVA_HOME")
    for java in (home and shutil.which("java", path=Path(home, "bin")), shutil.which("java")):
        if java and major_version(Path(java)) in VERSIONS:
            return Path(java).absolute()
    return _fetch(progress)


def major_version(java: Path) -> int | None:
    """Return the major version that a `java` program reports, or None if it does not run."""
    try:
        answer = subprocess.run([java, "-version"], capture_output=True, timeout=60, check=False)
    except OSError, subprocess.TimeoutExpired:
        return None
    version = re.search(rb'version "(\d+)', answer.stderr)
    return int(version[1]) if version else None


def _fetch(progress: Progress) -> Path:
    import cjdk

    progress("Fetching Java", 0, 0)
    try:
        # An index that never expires keeps later starts off the network.
        home = cjdk.java_home(jdk=_DOWNLOAD, cache_dir=cache() / "java", index_ttl=2.0**62, progress=False)
    except cjdk.CjdkError as error:
        raise DatabaseError(
            f"No Java {VERSIONS[0]} to {VERSIONS[-1]} is installed, and fetching one failed: {error}. "
            "Check the network and try again, or install Java 25 and set JAVA_HOME."
        ) from error
    return home / "bin" / "java"
