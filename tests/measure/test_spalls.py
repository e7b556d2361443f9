import cv2
import numpy as np
import pytest

from rig.core.observations import LookAlike
from rig.measure.spalls import find_hollows
from rig.simulator import features
from tests.helpers import cracked, rng, stack_of


@pytest.mark.parametrize("radius_mm", [None, 300], ids=["flat", "column"])
@pytest.mark.parametrize("seed", range(3))
def test_a_spall_is_measured_against_its_rim(seed, radius_mm):
    spall = features.spall(rng(seed), (0, 0), 20, 6)
    (found,) = find_hollows(stack_of(cracked(shapes=(spall,)), (896, 896), column_radius_mm=radius_mm))
    assert found.depth_mm == pytest.approx(6, abs=found.depth_uncertainty_mm)
    assert found.area_mm2 == pytest.approx(cv2.contourArea(spall.outline_mm.astype(np.float32)), rel=0.08)
    assert found.volume_mm3 == pytest.approx(-spall.height_mm.sum() / spall.to_raster[0, 0] ** 2, rel=0.15)


@pytest.mark.parametrize(
    "shape",
    [
        features.hole(rng(), (0, 0), 7),
        features.hole(rng(), (0, 0), 12, "tie hole"),
        features.joint(rng(), (0, 0), 0.3, 150),
    ],
    ids=lambda shape: shape.kind,
)
def test_holes_and_joints_are_no_spalls(shape):
    assert all(isinstance(each, LookAlike) for each in find_hollows(stack_of(cracked(shapes=(shape,)))))
