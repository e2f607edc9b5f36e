"""What the simulator's commands and benchmarks share."""

import sys
from collections.abc import Callable

from affkg.cli.output import note
from affkg.errors import AffkgError


def run(main: Callable[[], int | None]) -> None:
    """Run a script's main function, and end an error or Ctrl-C with one line."""
    try:
        sys.exit(main())
    except AffkgError as error:
        note(f"Error: {error}")
        sys.exit(1)
    except KeyboardInterrupt:
        note("Interrupted. Nothing is half written.")
        sys.exit(130)
