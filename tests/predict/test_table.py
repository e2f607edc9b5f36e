"""Labelled tables, as users save them."""

import pytest

from affkg.errors import InputError
from affkg.kg.predict.examples import AffordanceLabel
from affkg.kg.predict.table import read_labelled_table

CLEAN = """object,affordances,height,colour,material
mug,"can-contain, holdable",0.1,grey,glass
brick,holdable,0.065,red,
wall,none,2.5,,cloth
"""


def read(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    return [entry.example for entry in read_labelled_table(tmp_path / "table.csv")]


def test_a_row_is_an_example_and_what_it_does_not_list_is_a_no(tmp_path):
    mug, brick, wall = read(tmp_path, CLEAN)
    assert mug.attributes == {"height": 0.1, "colour": "grey", "material": "glass"}
    assert brick.attributes == {"height": 0.065, "colour": "red"}
    assert brick.answers == {"can-contain": AffordanceLabel.NO, "holdable": AffordanceLabel.YES}
    assert set(wall.answers.values()) == {AffordanceLabel.NO}


def test_a_spreadsheets_export_reads_as_the_clean_file(tmp_path):
    saved = (
        "\ufeffMy things;;;;;\r\n\r\nObject;Affordances;Height;Color;Material;Notes\r\n"
        "mug;Can Contain|HOLDABLE;0,1;Gray;Glass;chipped\r\n;;;;;\r\n"
        "brick ;holdable;0,065;red;n/a;\r\nwall;None;2,5;?;cloth;\r\n"
    )
    assert read(tmp_path, saved) == read(tmp_path, CLEAN)


def test_the_rows_of_one_object_share_their_affordances_and_their_group(tmp_path):
    first, second, _ = read(tmp_path, "object,affordance,height\na,holdable,1\na,rollable,2\nb,none,3\n")
    assert (
        first.answers == second.answers == {"holdable": AffordanceLabel.YES, "rollable": AffordanceLabel.YES}
    )
    assert first.group == second.group


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("0.065", "6 cm"), "line 3 has the height '6 cm'"),
        (CLEAN.replace("2.5", '"2,500"'), "line 4 .* ambiguous"),
        (CLEAN.replace("red", "reddish"), "line 3 has the colour"),
        (CLEAN.replace("none", ""), "line 4 has no affordances"),
        (CLEAN.replace('"', ""), "line 2 has more cells"),
        (CLEAN.replace("material", "Color"), "two columns"),
        (CLEAN.replace("affordances", "uses"), "no line names the columns"),
        (CLEAN.partition("\n")[0], "0 rows"),
        pytest.param(
            "affordances,height\n" + "".join(f"use-{n},1\n" for n in range(201)), "limit is 200", id="many"
        ),
        ("video,object,affordance\nbin,toy,holdable\n", "affkg label"),
        ("image,affordances,x0,y0,x1,y1\na.png,none,1,2,3,\n", "a part of a box"),
    ],
)
def test_a_fault_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
