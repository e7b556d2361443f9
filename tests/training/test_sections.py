import numpy as np
import pytest

from rig.measure import section_model
from rig.measure.section_model import Output, Shape
from rig.training.sections.camera import photograph
from rig.training.sections.rays import lit_sections


@pytest.fixture(scope="module")
def lit():
    return lit_sections(np.random.default_rng(99), 1500)


def test_level_ground_is_lit_alike_by_every_lamp_and_the_sky(lit):
    assert lit.light[lit.shapes == Shape.NOTHING] == pytest.approx(1, abs=1e-3)


def test_the_shipped_networks_error_bars_hold_on_sections_that_it_has_not_seen(lit):
    stretches, truth = photograph(np.random.default_rng(98), lit, 4000)
    outputs = section_model.read(stretches)
    gaps = (truth.shapes == Shape.GAP) & (truth.overreach < 1)
    errors = abs(outputs[gaps, Output.LOG_WIDTH] - np.log(truth.widths_px[gaps]))
    assert np.median(errors) < 0.15
    assert 0.93 < (errors < 3 * np.exp(outputs[gaps, Output.WIDTH_ERROR])).mean() < 0.99
