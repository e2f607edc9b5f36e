"""Frame numbers and image names, in a folder that has lost some of its files."""

from pathlib import Path

import pytest

from affkg.errors import InputError
from affkg.ingest.perception.supplied.numbering import from_names, from_numbers
from affkg.ingest.recordings import ReadOptions, open_recording
from tests.supplied.stage import record


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Its files have the numbers 0, 1, 2 and 5 to 9."""
    folder = tmp_path_factory.mktemp("dropped")
    record(folder, 10, depth=False)
    for number in (3, 4):
        (folder / "rgb" / f"{number:04}.png").unlink()
    return open_recording(folder, ReadOptions(fps=10, depth_optional=True))


@pytest.mark.parametrize("pattern", ["{:04}.npy", "mask_{}.png"])
def test_an_image_goes_with_the_colour_file_of_its_number(recording, pattern):
    names = [Path(pattern.format(number)) for number in (1, 4, 5, 9)]
    assert from_names(names, recording) == {names[0]: 1, names[2]: 3, names[3]: 7}


def test_frame_numbers_are_read_in_the_one_way_that_fits(recording):
    assert from_numbers([1, 3, 8], recording) == [0, 2, 7]
    assert from_numbers([1, 5, 9], recording) == [1, 3, 7]
    with pytest.raises(InputError, match=r"ambiguous. Frame 5 is 0007\.png .* and 0005\.png"):
        from_numbers([0, 5], recording)
