"""Every clip of three packs keeps its contacts on each of four bodies."""

import pytest
from support.footwork import OTHERS, USUAL
from support.retargeted import BODIES, LIMITS, measure_body, open_packs
from support.tools import require_bpy


@pytest.fixture(scope="module")
def packs(corpus, tmp_path_factory):
    require_bpy()
    return open_packs(corpus, tmp_path_factory.mktemp("packs"))


@pytest.mark.parametrize("body", BODIES.values())
def test_no_clip_slides_hovers_lets_go_or_jolts(corpus, packs, tmp_path, body):
    rows = list(measure_body(corpus / body, *packs, tmp_path, (USUAL, *OTHERS)))
    assert sum(figures["slide"] > 0 for _, figures in rows) > 60
    over = [
        (clip, name, figure)
        for clip, figures in rows
        for name, figure in figures.items()
        if figure > LIMITS[name]
    ]
    assert over == []
