"""How much more memory this process can have."""

from contextlib import suppress
from pathlib import Path

import psutil

_CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


def free_bytes() -> int:
    """Return the least that the machine, a container's limit and `ulimit -v` leave."""
    process = psutil.Process()
    used, free = process.memory_info(), [psutil.virtual_memory().available + psutil.swap_memory().free]
    with suppress(OSError, ValueError):  # with no limit the file is absent, or says "max"
        free.append(int(_CGROUP_LIMIT.read_text()) - used.rss)
    if psutil.LINUX and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        free.append(limit - used.vms)
    return int(min(free))
