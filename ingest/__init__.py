"""From a recording to an activity. Needs no database."""
