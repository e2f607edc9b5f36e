"""Values as the cells of a CSV file."""

import json

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_cell(value: object) -> object:
    """Return a value as a cell: a list or a dict as JSON, and text in a form that no spreadsheet runs."""
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, (list, dict)) else value
