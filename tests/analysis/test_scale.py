"""Millimetres in a phone's photo: by our card, by two points and by the distance."""

from io import BytesIO

import cv2
import numpy as np
import pypdfium2
import pytest
from PIL import Image

from rig.analysis.card import find_cards
from rig.analysis.inputs import open_input
from rig.analysis.pipeline import analyze
from rig.core import polylines, shipped
from rig.core.card import A4, LETTER, POCKET
from rig.core.errors import InputError
from rig.core.scale import GivenScale, Span, flat_mm
from rig.core.slant import mapped
from rig.detect.models import Models
from rig.simulator.site_photo import site_photo
from tests.helpers import grainy

SIZE = 1000, 750


def saved(folder, jpeg):
    (folder / "photo.jpg").write_bytes(jpeg)
    return folder / "photo.jpg"


def printed(name, px_per_mm):
    page = pypdfium2.PdfDocument(shipped.CALIBRATIONS / name)[0]
    return page.render(scale=px_per_mm * 25.4 / 72, grayscale=True).to_numpy().squeeze().copy()


@pytest.fixture(scope="module")
def slanted(tmp_path_factory):
    photo = site_photo(3, SIZE, 0.26, POCKET, slant_deg=30, widths_mm=(1.2, 1.6))
    return photo, saved(tmp_path_factory.mktemp("slanted"), photo.jpeg)


@pytest.fixture(scope="module")
def no_card(tmp_path_factory):
    photo = site_photo(4, (400, 300), 0.3)
    return photo, saved(tmp_path_factory.mktemp("no-card"), photo.jpeg)


def test_the_card_gives_sizes_at_a_slant_and_its_own_lines_are_no_cracks(slanted):
    photo, path = slanted
    findings = analyze(open_input(path), Models())
    assert (findings.scale.source, findings.scale.slant_deg) == ("card", pytest.approx(30, abs=1))
    assert len(findings.cracks) == len(photo.cracks)
    for true in photo.cracks:
        (crack,) = [
            each for each in findings.cracks if polylines.follows(np.array(each.points), [photo.true_line_px(true)])
        ]
        length_mm = polylines.length(true.points_mm)
        assert crack.length_mm == pytest.approx(length_mm, rel=0.02)
        assert crack.width_mm == pytest.approx(true.widths_mm[0], abs=crack.width_uncertainty_mm)
        drawn_mm = flat_mm(photo.true_line_px(true), findings.mm_per_px, findings.scale)
        assert polylines.length(drawn_mm) == pytest.approx(length_mm, rel=0.02)


def test_a_sound_wall_is_sound_beside_the_printed_sheet(tmp_path):
    wall, sheet = grainy(900, 1200), printed("crack-card-a4.pdf", 2)
    wall[60 : 60 + len(sheet), 80 : 80 + sheet.shape[1]] = 20 + 0.85 * sheet
    findings = analyze(open_input(saved(tmp_path, cv2.imencode(".jpg", wall)[1].tobytes())), Models())
    assert (findings.verdict, findings.things()) == ("sound", [])
    assert findings.mm_per_px == pytest.approx(0.5, rel=0.005)
    assert findings.coverage + findings.under_card == pytest.approx(1, abs=0.01)
    assert findings.under_card > 0.2


@pytest.mark.parametrize(
    "warp",
    [
        [(-1, 0, 700), (0, -1, 600), (0, 0, 1)],
        [(0.87, 0.05, 100), (0, 1, 100), (0, 0, 1)],
        [(1, 0, 300), (0, 1, 300), (1e-4, 2e-4, 1)],
    ],
    ids=["square on", "from afar", "cropped"],
)
def test_the_card_needs_nothing_known_of_the_camera(tmp_path, warp):
    sheet, wall, warp = printed("crack-card-a4.pdf", 2), grainy(1200, 1600), np.array(warp, float)
    cv2.warpPerspective(sheet, warp, (1600, 1200), wall, borderMode=cv2.BORDER_TRANSPARENT)
    stack = open_input(saved(tmp_path, cv2.imencode(".jpg", wall)[1].tobytes()))
    far_px = np.array([(1200, 300), (1300, 1000)])
    true_mm = polylines.length(mapped(far_px, np.linalg.inv(warp))) / 2
    assert polylines.length(stack.viewpoint.on_surface_px(far_px)) * stack.mm_per_px == pytest.approx(true_mm, rel=0.01)
    assert stack.scale.uncertainty < 0.05


@pytest.mark.parametrize(
    ("name", "card", "count"),
    [("crack-card-a4", A4, 1), ("crack-card-letter", LETTER, 1), ("pocket-cards-letter", POCKET, 9)],
)
def test_the_shipped_prints_are_the_cards_that_are_looked_for(name, card, count):
    page = printed(f"{name}.pdf", 5)
    seen = find_cards(page)
    assert [(each.card, len(each.corners_px)) for each in seen] == [(card, 4 * len(card.markers))] * count
    for line in card.lines:
        x, y = seen[0].to_px(np.array([line.middle_mm]))[0].round().astype(int)
        assert (1 - page[y, x - 12 : x + 13] / 255).sum() / 5 == pytest.approx(line.width_mm, abs=0.25)


def test_a_crack_just_beside_the_card_is_not_covered(tmp_path):
    wall, card = grainy(600, 800), printed("pocket-cards-a4.pdf", 4)[98:310, 83:420]
    wall[150 : 150 + len(card), 100 : 100 + card.shape[1]] = 20 + 0.85 * card
    ys = np.arange(60, 540)
    cv2.polylines(wall, [np.c_[452 + 5 * np.sin(ys / 17), ys].astype(np.int32)], False, 25, 4, cv2.LINE_AA)
    (crack,) = analyze(open_input(saved(tmp_path, cv2.imencode(".jpg", wall)[1].tobytes())), Models()).cracks
    assert crack.length_mm == pytest.approx(123, rel=0.05)


def test_a_bowed_card_gives_no_confident_scale(tmp_path):
    wall, sheet = grainy(900, 1200), printed("crack-card-a4.pdf", 2)
    wall[60 : 60 + len(sheet), 80 : 80 + sheet.shape[1]] = sheet
    y, x = np.indices(wall.shape, np.float32)
    bowed = cv2.remap(wall, x, y + 4 * ((x - 377) / 297) ** 2, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    stack = open_input(saved(tmp_path, cv2.imencode(".jpg", bowed)[1].tobytes()))
    assert stack.scale.uncertainty > 0.08  # Flat, it is under 0.03.


def test_a_rougher_word_keeps_what_the_card_knows(slanted):
    by_card = open_input(slanted[1])
    assert open_input(slanted[1], GivenScale(distance_mm=500)).scale == by_card.scale
    assert open_input(slanted[1], GivenScale(mm_per_px=0.3)).scale.slant_deg == by_card.scale.slant_deg


def test_two_points_correct_a_card_that_was_printed_small_and_keep_its_slant(slanted):
    photo, path = slanted
    by_card = open_input(path)
    start, end = polylines.as_points(photo.view.project(np.array([(-40.0, 0), (40, 0)]), distort=True))
    by_both = open_input(path, GivenScale(span=Span(start=start, end=end, length_mm=0.9 * 80)))
    assert by_both.mm_per_px == pytest.approx(0.9 * by_card.mm_per_px, rel=0.01)
    assert by_both.scale.slant_deg == by_card.scale.slant_deg
    assert "90% of the card's" in by_both.notes[0]


def test_two_points_and_the_distance_each_allow_for_a_slant_that_they_cannot_see(no_card):
    photo, path = no_card
    assert open_input(path).mm_per_px is None
    for given in (
        GivenScale(span=Span(start=(50, 100), end=(350, 100), length_mm=90)),
        GivenScale(distance_mm=photo.view.distance_mm),
    ):
        stack = open_input(path, given)
        assert stack.mm_per_px == pytest.approx(0.3, rel=0.02)
        assert 0.08 < stack.scale.uncertainty < 0.25


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ((None, "1,2,3", None), "X1,Y1,X2,Y2,MM"),
        ((None, "0.1,0.1,0.9,0.1,100", None), "at least 20 px apart"),
        ((None, "10,10,900,10,100", None), "not both inside the 400x300"),
        ((None, "10,10,390,10,0.1", None), "Check the unit"),
        ((None, "10,10,390,10,nan", None), "finite"),
        ((None, None, 1.2), "1.2 m is 1200"),
        ((None, None, 40), "only to ±"),
        ((0.2, None, 500), "only one way"),
    ],
)
def test_a_scale_that_cannot_be_right_is_refused(no_card, typed, message):
    with pytest.raises(InputError, match=message):
        open_input(no_card[1], GivenScale.typed(*typed))


def test_a_distance_needs_the_focal_length(no_card, tmp_path):
    Image.open(BytesIO(no_card[0].jpeg)).save(tmp_path / "stripped.png")
    with pytest.raises(InputError, match="does not state its focal length"):
        open_input(tmp_path / "stripped.png", GivenScale(distance_mm=500))
