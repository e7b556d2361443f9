"""The renderer against what can be worked out by hand."""

import numpy as np
import pytest

from rig.core.calibration import Lens
from rig.simulator.features import straight
from rig.simulator.kinds.works import hanging
from rig.simulator.lamps import Lamps
from rig.simulator.plot import Plot
from rig.simulator.render import Renderer
from rig.simulator.scene import Crack, Finish, Scene
from rig.simulator.view import View

LENS = Lens(width_px=256, height_px=256, focal_px=(3500, 3500), centre_px=(127.5, 127.5))  # 0.1 mm a pixel.
WIDE = LENS.model_copy(update={"focal_px": (175, 175)})  # 2 mm a pixel.
OUT_MM, UP_MM = 330 * np.cos(np.radians(50)), 330 * np.sin(np.radians(50))
RUN = OUT_MM / UP_MM
STRIPS = Lamps(180, 12, 1)
DOWNWARD = straight((0, 0), np.pi / 2, 80)
X_MM = (np.arange(256) - 127.5) / 10


def smooth(albedo=0.3, **more):
    return Finish(colour=(albedo,) * 3, mottle=0, grain=0, specks=0, roughness=0, **more)


def against_bare(scene, lens=LENS, lamps=STRIPS):
    view, bare = View(lens, lamps=lamps), Scene(smooth(scene.finish.colour[1]))
    return np.divide(*(Renderer(each, view).render((0, 0, 256, 256))[..., 1] for each in (scene, bare)))


def test_a_strips_light_is_the_sum_of_its_cosine_emitters():
    def light(x, y):
        rays = np.linspace((OUT_MM, -90, UP_MM), (OUT_MM, 90, UP_MM), 999) - (x, y, 0)
        return (rays[:, 2] * (rays @ (OUT_MM, 0, UP_MM)) / np.linalg.norm(rays, axis=1) ** 4).sum()

    seen = View(WIDE, lamps=STRIPS).sight((0, 0, 256, 256)).irradiance[0]
    for row, column in ((128, 20), (10, 240), (200, 200)):
        assert seen[row, column] == pytest.approx(light(2 * column - 255, 2 * row - 255) / light(0, 0), rel=0.02)


@pytest.mark.parametrize("albedo", [0.2, 0.6])
def test_a_spherical_hollows_shadow_is_filled_as_an_integrating_spheres_is(albedo):
    radius_mm, depth_mm, angles = 10, 8, np.linspace(0, 2 * np.pi, 200)
    plot = Plot((radius_mm + 0.5) * np.c_[np.cos(angles), np.sin(angles)])
    depths = (np.sqrt((radius_mm**2 - (plot.places_mm() ** 2).sum(-1)).clip(0)) - radius_mm + depth_mm).clip(0)
    scene = Scene(smooth(albedo)).plus(plot.shape("spall", depths, np.ones_like(depths)))
    share = depth_mm / (2 * radius_mm)
    shadow = against_bare(scene)[0, 118:138, 185:205].mean()
    assert shadow == pytest.approx(albedo * share * (1 - share) / (1 - albedo * share), rel=0.1)


def test_a_steps_shadow_lies_on_its_low_side_under_one_lamp():
    # Walking down the image, the right lip is the image's left.
    row = against_bare(Scene(smooth()).plus(Crack(DOWNWARD, np.full(len(DOWNWARD), 0.2), step_mm=3)))[:, 128]
    assert X_MM[row[2] < 0.5].max() == pytest.approx(3 * RUN, abs=0.2)
    assert row[2, X_MM < -0.4].min() > 0.98
    assert row[0, abs(X_MM) > 0.4].min() > 0.98


def test_a_wires_shadow_leaves_it_and_is_soft_only_along_the_strip():
    wire = hanging("wire", DOWNWARD, 1, np.full(len(DOWNWARD), 6), (0.3, 0.3, 0.3))
    right, down = against_bare(Scene(smooth()).plus(wire))[:2, 100:156].mean(axis=1)
    assert X_MM[(right < 0.5) & (X_MM < -1)].mean() == pytest.approx(-6.5 * RUN, abs=0.3)
    assert right.min() < 0.1
    assert right[(X_MM > -4) & (X_MM < -1)].min() > 0.95
    assert 0.6 < down[(abs(X_MM) > 1) & (abs(X_MM) < 1.6)].mean() < 0.9


def test_a_rough_surface_is_brighter_beyond_the_camera_from_the_lamp():
    row = against_bare(Scene(smooth(matt_deg=20)), WIDE)[0, 128]
    lamp, camera, variance = np.arctan((OUT_MM + 215) / UP_MM), np.arctan(215 / 350), np.radians(20) ** 2
    b_over_a = 0.45 * variance / (variance + 0.09) / (1 - 0.5 * variance / (variance + 0.33))
    assert row[20] == pytest.approx(1 + b_over_a * np.sin(lamp) * np.tan(camera), rel=0.01)
    assert row[180] == pytest.approx(1)


def test_gloss_mirrors_the_lamp_where_the_law_of_reflection_says():
    row = against_bare(Scene(smooth(gloss=0.04, gloss_spread=0.05)), WIDE)[0, 120:136].mean(axis=0)
    assert 20 * X_MM[row.argmax()] == pytest.approx(OUT_MM * 350 / (350 + UP_MM), abs=10)
    assert row.max() > 3
