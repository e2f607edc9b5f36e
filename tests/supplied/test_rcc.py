import gzip
import json

import numpy as np
import pytest

from affkg.ingest.relations.rcc import RCC2, RCC5, rcc2, rcc5
from tests.conftest import SHARED_DATA


@pytest.mark.parametrize(("calculus", "names"), [(rcc2, RCC2), (rcc5, RCC5)])
def test_agrees_with_all_of_qsrlibs_answers(calculus, names):
    folder = SHARED_DATA / "qsrlib"
    if not folder.is_dir():
        pytest.skip("QSRlib's answers in ../shared/data/qsrlib are not here")
    columns = [column for column in range(15) if column % 5]
    table = np.loadtxt(folder / "data2.csv.gz", delimiter=",", skiprows=1, usecols=columns).reshape(-1, 3, 4)
    boxes = np.dstack([table[..., :2] - table[..., 2:] / 2, table[..., :2] + table[..., 2:] / 2])
    ours = calculus(boxes[:, :, None], boxes[:, None])
    answers = json.loads(
        gzip.decompress((folder / f"data2_{calculus.__name__}_defaults.txt.gz").read_bytes())
    )
    assert len(answers) == 60_000
    for answer in answers:
        time, first, second, relation = answer.split(",")
        code = ours[int(float(time)) - 1, int(first[1]) - 1, int(second[1]) - 1]
        assert names[code].lower() == relation.split("'")[3], answer


def test_agrees_with_sets_of_pixels():
    corners = np.random.default_rng(0).integers(0, 4, (2, 2000, 4))
    first, second = np.dstack([corners[..., :2], corners[..., :2] + corners[..., 2:] + 1])
    codes = rcc5(first, second)
    assert set(codes) == set(range(5))
    for pair, code in zip(zip(first, second, strict=True), codes, strict=True):
        a, b = ({(x, y) for x in range(x0, x1) for y in range(y0, y1)} for x0, y0, x1, y1 in pair)
        assert RCC5[code] == (
            "EQ" if a == b else "PP" if a < b else "PPi" if a > b else "PO" if a & b else "DR"
        )
