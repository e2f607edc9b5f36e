"""`python -m affkg.cli` is the `affkg` command."""

from affkg.cli.main import main

main()
