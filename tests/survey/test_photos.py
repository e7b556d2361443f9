"""Photos that are taken by hand: from any distance, at a slant, in any year, and with a scale or none."""

import json
from io import BytesIO
from unittest.mock import patch

import cv2
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag
from pytest import approx

from rig.analysis.inputs import open_files
from rig.core import polylines
from rig.core.card import CARDS
from rig.core.geometry import Geometry, Viewpoint
from rig.core.scale import Scale
from rig.core.slant import mapped
from rig.core.stance import Stance
from rig.simulator.site_photo import site_photo
from rig.station import scanner
from rig.survey.matching import landmarks, matches_of
from tests.helpers import small_station
from tests.judge.made_up import Frame
from tests.survey.surfaces import texture

SIZE_PX = 640, 480
WALL = {"structure": "Bridge", "element": "Wall"}
CRACK_MM = polylines.resample(np.array([(420, 230), (700, 280), (980, 240)]))


@pytest.fixture
def api(tmp_path):
    with small_station(tmp_path, size=(64, 64)) as (_, api):
        yield api


def shoot(api, x_mm, mm_per_px, slope=(0, 0), knows="slant", width_mm=0.5, taken=None, until_mm=np.inf, **told):
    """The analysis is told the truth, as far as it `knows` the slant, only the scale, or nothing."""
    view = Viewpoint(
        centre_px=np.subtract(SIZE_PX, 1) / 2,
        mm_per_px=mm_per_px,
        distance_mm=500 * mm_per_px,
        lamps_mm=Geometry().lamps_mm(),
        stance=Stance(slope=slope),
    )
    to_wall_mm = np.array([[1, 0, x_mm], [0, 1, 250], [0, 0, 1]]) @ view.to_plane_mm()
    wall = 150 + texture(0) + cv2.resize(texture(1)[:334, :1200], (3600, 1000))  # Fine grain, and coarse.
    grey = cv2.warpPerspective(wall, np.diag([2, 2, 1]) @ to_wall_mm, SIZE_PX, flags=cv2.WARP_INVERSE_MAP | 1)
    (exif := Image.Exif()).get_ifd(IFD.Exif).update(taken or {})
    Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(photo := BytesIO(), "JPEG", exif=exif)

    line_px = mapped(CRACK_MM, np.linalg.inv(to_wall_mm))
    shown = polylines.within(line_px, *SIZE_PX) & (CRACK_MM[:, 0] < until_mm)
    frame = Frame(*SIZE_PX, mm_per_px)
    sizes = {"width_uncertainty_mm": 0.4 * mm_per_px, "leaves_frame": not shown.all()}
    if knows == "slant":
        sizes["length_mm"] = polylines.length(CRACK_MM[shown])
        told["scale"] = Scale(source="card", uncertainty=0.01, to_surface_mm=view.to_plane_mm())
    cracks = [frame.crack(*line_px[shown] * mm_per_px, width_mm=width_mm, **sizes)] if shown.any() else []
    if knows == "nothing":
        told["mm_per_px"] = None
        cracks = [each.model_copy(update=dict.fromkeys(["length_mm", "width_mm", "max_width_mm"])) for each in cracks]
    form = {"request": json.dumps({"place": WALL, "grading": {"element": "reinforced"}})}
    with patch.object(scanner, "observe", lambda *given, **more: frame.seen(*cracks, **told)):
        return api.post("/scans/import?wait=true", files={"files": ("a.jpg", photo.getvalue())}, data=form).json()["id"]


def in_year(year, zone=None):
    return {Tag.DateTimeOriginal: f"{year}:06:03 12:00:00"} | ({Tag.OffsetTimeOriginal: zone} if zone else {})


def changes(api, scan_id):
    return api.get(f"/scans/{scan_id}/changes").raise_for_status().json()


@pytest.mark.parametrize(("knows", "error"), [("slant", 0.02), ("scale", 0.2)])
def test_photos_of_different_scale_and_slant_join_into_one_crack(api, knows, error):
    for x_mm, mm_per_px, slope in [(500, 0.5, (0.55, 0)), (900, 0.45, (0, 0.4)), (720, 0.8, (-0.5, 0.2))]:
        shoot(api, x_mm, mm_per_px, slope, knows)
    (sheet,) = api.get("/map", params=WALL).json()
    (crack,) = sheet["cracks"]
    assert (len(sheet["frames"]), sheet["gaps"]) == (3, [])
    assert crack["length_mm"] == approx(polylines.length(CRACK_MM), rel=error)
    if knows == "slant":
        assert polylines.length(np.array(crack["points_mm"])) == approx(polylines.length(CRACK_MM), rel=error)


def test_a_photo_that_shows_the_horizon_spoils_no_survey(api):
    inspection = api.post("/inspections", json={"structure": "Bridge"}).json()["id"]
    shoot(api, 700, 0.5, (2, 0), coverage=0.8)
    assert 0 < api.get(f"/inspections/{inspection}").json()["quantities"][0]["scanned_m2"] < 2


def test_a_crack_that_runs_on_in_a_photo_with_no_scale_says_so(api):
    unscaled, scaled = shoot(api, 700, 0.7, knows="nothing"), shoot(api, 560, 0.5)
    (crack,) = changes(api, unscaled)["defects"]
    assert crack["length_mm"] == approx(api.get(f"/scans/{scaled}").json()["cracks"][0]["length_mm"], abs=1)
    assert crack["grade"]["is_lower_bound"]
    assert "no scale" in crack["remarks"][-1]


def test_old_photos_take_their_place_in_a_spots_history_whenever_they_are_imported(api):
    last = shoot(api, 700, 0.5, (0.3, 0), width_mm=1.2, taken=in_year(2025, "+02:00"))
    first = shoot(api, 720, 0.6, (0, -0.3), taken=in_year(2019))
    middle = shoot(api, 690, 0.45, width_mm=0.55, taken=in_year(2022))
    assert [each["id"] for each in api.get("/scans").json()["items"]] == [last, middle, first]
    assert [changes(api, each)["since"] for each in (first, middle, last)] == [None, first, middle]
    assert [changes(api, each)["defects"][0]["state"] for each in (first, middle)] == ["first seen", "unchanged"]
    (crack,) = changes(api, last)["defects"]
    assert (crack["since"]["date"], crack["growth"]["widened_mm"]) == ("2022-06-03", approx(0.65, abs=0.02))
    assert [each["scan"] for each in changes(api, last)["history"]["0"]] == [first, middle, last]


def test_an_undated_photo_of_a_far_finer_crack_does_not_better_its_grade(api):
    shoot(api, 700, 0.5, width_mm=2, taken=in_year(2025))
    (crack,) = changes(api, shoot(api, 700, 0.5, width_mm=0.6))["defects"]
    assert (crack["grade"]["name"], "Check the dates" in crack["remarks"][-1]) == ("CS3 poor", True)


@pytest.mark.parametrize(("until_mm", "state"), [(700, "unchanged"), (0, "unseen")])
def test_what_an_older_photo_was_too_coarse_to_show_is_no_growth(api, until_mm, state):
    shoot(api, 700, 0.9, width_mm=0.3, taken=in_year(2019), until_mm=until_mm, detection_limit_mm=0.7)
    now = shoot(api, 700, 0.5, width_mm=0.6, detection_limit_mm=0.3)
    assert [change["state"] for change in changes(api, now)["changes"]] == [state]


def test_the_card_that_lies_in_two_photos_does_not_join_them(tmp_path):
    marks = []
    for seed in (1, 2):
        (tmp_path / "photo.jpg").write_bytes(site_photo(seed, (800, 600), 0.3, CARDS[-1]).jpeg)
        photo = open_files([tmp_path / "photo.jpg"])
        assert photo.cards
        marks.append(landmarks(photo))
    assert matches_of(*marks) == []
