import cv2
import numpy as np
import pytest
import scipy.linalg

from rig.core import polylines
from rig.trace.darkness import darkness_of
from rig.trace.lines import trace, trace_alone
from rig.trace.tree import Pruning
from rig.trace.voting import _cuts
from tests.helpers import grainy, rng, share_near


def drawn(*lines, width=3):
    canvas = np.zeros((240, 320), np.float32)
    cv2.polylines(canvas, [np.int32(line) for line in lines], False, 4.0, width)
    return cv2.GaussianBlur(canvas, (0, 0), 0.7)


@pytest.mark.parametrize("seed", range(4))
def test_the_fast_cut_is_the_normalised_cut(seed):
    side = 23
    patch = np.zeros((side, side), np.float32)
    cv2.line(patch, (0, int(rng(seed).integers(4, 19))), (22, int(rng(seed + 9).integers(4, 19))), 4.0, 2)
    ease, node = np.exp(-((patch / 1.5) ** 2)).ravel() + 1e-3, np.arange(side**2).reshape(side, side)
    weights = np.zeros((side**2, side**2))
    for one, other in ((node[:, :-1], node[:, 1:]), (node[:-1], node[1:])):
        weights[one, other] = weights[other, one] = np.maximum(ease[one], ease[other])
    degrees = np.diag(weights.sum(axis=0))
    values, vectors = scipy.linalg.eigh(degrees - weights, degrees, subset_by_index=(1, 1))
    part = (vectors[:, 0] > 0).reshape(side, side).astype(np.uint8)
    border = cv2.morphologyEx(part, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > 0

    (cut,) = _cuts(patch, np.array([[11, 11]]), side)
    assert np.array_equal(cut > 0, border)
    assert cut.max() == pytest.approx(np.exp(-3 * values[0] / 0.00466), rel=0.02)


def test_crossing_lines_each_stay_whole():
    truth = [[(0, 40), (319, 200)], [(0, 190), (319, 70)]]
    lines = trace(drawn(*truth), Pruning())
    assert len(lines) == 2
    for ends in truth:
        assert max(share_near(polylines.resample(np.array(ends, float)), [line], 2) for line in lines) > 0.97


def test_a_branch_is_a_line_of_its_own():
    trunk, branch = trace(drawn([(0, 100), (319, 120)], [(160, 110), (230, 200)]), Pruning())
    assert polylines.length(trunk) == pytest.approx(320, abs=10)
    assert polylines.length(branch) == pytest.approx(114, abs=10)


def test_a_closed_crack_is_traced_all_round():
    angles = np.linspace(0, 2 * np.pi, 90)
    ring = np.stack([160 + 80 * np.cos(angles), 120 + 80 * np.sin(angles)], -1)
    assert share_near(ring, trace(drawn(ring), Pruning()), 3) > 0.96


@pytest.mark.parametrize("seed", range(3))
def test_grain_alone_gives_no_line(seed):
    assert trace_alone(darkness_of(grainy(300, 400, seed).astype(np.float32))) == []
