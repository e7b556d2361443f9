import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.core.calibration import Lens
from rig.simulator.invent import LOOK_ALIKES, invent
from rig.simulator.render import Renderer
from rig.simulator.scene import Crack, Finish, Scene, Shape
from rig.simulator.view import View
from tests.helpers import rng

LENS = Lens(width_px=256, height_px=256, focal_px=(3500, 3500), centre_px=(127.5, 127.5))  # 0.1 mm a pixel.
PLAIN = Finish(mottle=0, grain=0, specks=0, roughness=0)
WHOLE = 0, 0, 256, 256


def deficits(scene):
    """Of green light, against the bare surface: 5 x height x width."""
    return 1 - (Renderer(scene, View(LENS)).render(WHOLE) / Renderer(Scene(PLAIN), View(LENS)).render(WHOLE))[..., 1]


def upright_crack(width_mm, x_mm=0, **slot):
    return Crack(np.linspace((x_mm, -20), (x_mm, 20), 41), np.full(41, width_mm), **slot)


@given(st.floats(0.05, 3), st.floats(0, 0.1))
def test_a_crack_darkens_by_its_true_coverage(width_mm, x_mm):
    missing = deficits(Scene(PLAIN, (upright_crack(width_mm, x_mm, glow=0, wall_tone=0),)))
    assert missing[0, 128].sum() * 0.1 == pytest.approx(width_mm, rel=0.01)


def test_light_along_a_dusty_crack_reaches_its_floor():
    across, along = deficits(Scene(PLAIN, (upright_crack(1, depth_mm=1.5),)))[:2, 128].sum(axis=1)
    assert along < 0.5 * across


def pit(side_mm, depth_mm):
    """Square, with upright walls."""
    cells = 10 * side_mm
    heights = np.pad(np.full((cells, cells), -depth_mm, np.float32), 5)
    outline = side_mm / 2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    to_raster = np.array([[10, 0, cells / 2 + 4.5], [0, 10, cells / 2 + 4.5]])
    return Shape("spall", to_raster, heights, np.ones((*heights.shape, 3), np.float32), outline)


@pytest.mark.parametrize("depth_mm", [2, 5, 12])
def test_a_hollows_shadow_lies_on_its_lamps_side_and_is_as_long_as_geometry_says(depth_mm):
    missing = deficits(Scene(PLAIN, shapes=(pit(20, depth_mm),)))
    run = (330 * np.cos(np.radians(50)) - 10) / (330 * np.sin(np.radians(50)))
    edge_mm = (10 - depth_mm * run) * 350 / (350 + depth_mm)
    for profile in (missing[0, 128], missing[1, :, 128]):
        shadow = (np.flatnonzero(profile[40:] > 0.5) + 40 - 127.5) / 10
        assert (shadow.min(), shadow.max()) == pytest.approx((edge_mm, 10), abs=0.25)


def test_windows_join_without_a_seam_and_a_seed_repeats():
    def renderer():
        return Renderer(invent(rng(5), (25, 25), [0.5], 1, LOOK_ALIKES), View(LENS))

    assert renderer().render((96, 64, 64, 64)) == pytest.approx(renderer().render(WHOLE)[:, 64:128, 96:160], abs=0.03)


@given(st.floats(250, 450), st.floats(-15, 15), st.sampled_from([None, 300, 1000]), st.floats(-40, 40))
def test_projecting_what_a_pixel_sees_gives_that_pixel(distance_mm, tilt_deg, radius_mm, turn_deg):
    lens = LENS.model_copy(update={"focal_px": (900, 900), "distortion": (-0.1, 0.02, 0, 0)})
    view = View(
        lens,
        distance_mm=distance_mm,
        tilt_deg=(tilt_deg, 4),
        column_radius_mm=radius_mm,
        shift_mm=(9, 5),
        turn_deg=turn_deg,
    )
    seen = view.sight(WHOLE).surface_mm[:, 30, 220]
    assert view.project(seen[None], distort=True)[0] == pytest.approx((220, 30), abs=0.1)
