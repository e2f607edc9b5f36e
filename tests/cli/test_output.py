from types import SimpleNamespace

from affkg.cli import output


def test_progress_gives_the_rate_and_the_time_left_on_standard_error(capsys, monkeypatch):
    clock = iter([0, 0, 1, 10])
    monkeypatch.setattr(output, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with output.show_progress() as progress:
        for done in (0, 2, 20):
            progress("Reading", done, 200)
    assert tuple(capsys.readouterr()) == ("", "Reading: 20/200, 2.0/s, 0:01:30 left\n")


def test_a_table_is_aligned_and_shortens_vectors(capsys):
    output.print_rows([{"name": "a", "value": [0.5] * 128}, {"name": "longer", "value": 1 / 3}])
    assert capsys.readouterr().out.splitlines() == [
        "name    value",
        "------  -------------",
        "a       [128 numbers]",
        "longer  0.333",
    ]
