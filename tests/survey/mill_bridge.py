"""The worked example: three elements, two inspections, overlapping frames, a rejection and an override.

Every frame is 400 x 300 mm. The tests' figures were worked out on paper from what is written here.
"""

import cv2
import numpy as np

from tests.survey.surfaces import Crack, Spall, photograph

DECK, GIRDER, COLUMN = ({"structure": "Mill Bridge", "element": name} for name in ("Deck", "Girder 2", "Column 1"))
ALONG = (50, 150), (650, 150)
UPRIGHT, SEALED, FAR = ((100, 40), (100, 240)), ((300, 60), (300, 160)), ((1300, 50), (1300, 250))


def element(api, name):
    (structure,) = api.get("/structures").json()
    found = next(each for each in structure["elements"] if each["name"] == name)
    return f"/structures/{structure['id']}/elements/{found['id']}"


def plan():
    drawing = np.full((500, 1000, 3), 255, np.uint8)
    cv2.rectangle(drawing, (40, 40), (960, 460), (60, 60, 60), 3)
    cv2.putText(drawing, "DECK PLAN", (60, 90), cv2.FONT_HERSHEY_SIMPLEX, 1, (60, 60, 60), 2)
    return cv2.imencode(".png", drawing)[1].tobytes()


def first_inspection(rig):
    api = rig[1]
    first = api.post("/inspections", json={"structure": "Mill Bridge", "inspector": "Bo", "date": "2026-01-05"}).json()
    deck = photograph(rig, DECK, [Crack(ALONG)], grading={"element": "reinforced"})
    photograph(rig, DECK, [Crack(ALONG)], 300)
    girder = [Crack(UPRIGHT, 0.15), Crack(SEALED, 0.12), Crack(FAR, 0.12)]
    photograph(rig, GIRDER, girder, seed=1, grading={"element": "prestressed"})
    photograph(rig, GIRDER, girder, 1100, seed=1)

    api.patch(element(api, "Deck"), json={"measures": {"number": 12, "quantity": 10}}).raise_for_status()
    measures = {"number": "109", "unit": "m", "quantity": 12, "area_m2": 24}
    api.patch(element(api, "Girder 2"), json={"measures": measures}).raise_for_status()
    added = api.post(
        f"{element(api, 'Deck')}/drawings", files={"file": ("Plan.png", plan())}, data={"width_mm": "5000"}
    )
    pin = {"drawing": added.json()["drawings"][0]["id"], "x": 0.3, "y": 0.5}
    api.patch(f"/scans/{deck['id']}", json={"pin": pin}).raise_for_status()
    return api.post(f"/inspections/{first['id']}/issue", json={"by": "Ada"}).raise_for_status().json()


def second_inspection(rig):
    api = rig[1]
    particulars = {"inspector": "Bo", "client": "Mill County", "job_number": "27-014", "weather": "Dry, 4 °C"}
    second = api.post("/inspections", json={"structure": "Mill Bridge", **particulars}).json()
    path = f"/inspections/{second['id']}"

    deck = [Crack(ALONG, wider=(100, 280, 0.6)), Spall((450, 20, 550, 70), 30), Crack(((350, 215), (350, 290)), 1.5)]
    left = photograph(rig, DECK, deck)
    photograph(rig, DECK, deck, 300)
    saw_cut = next(crack["id"] for crack in left["cracks"] if crack["width_mm"] == 1.5)
    api.post(
        f"/scans/{left['id']}/reviews", json={"decision": "reject", "defect": saw_cut, "by": "Ada", "note": "Saw cut"}
    )

    girder = photograph(rig, GIRDER, [Crack(UPRIGHT, 0.15)], 10, 10, seed=1)
    word = {"decision": "confirm", "defect": "C1", "width_mm": 0.25, "by": "Ada", "note": "By crack card"}
    api.post(f"/scans/{girder['id']}/reviews", json=word | {"action": "Inject with epoxy."}).raise_for_status()

    column = photograph(rig, COLUMN, [], seed=2, grading={"element": "reinforced"})
    bar = {"decision": "add", "kind": "exposed rebar", "points": [[100, 100], [300, 100], [300, 140], [100, 140]]}
    api.post(f"/scans/{column['id']}/reviews", json=bar | {"section_loss_percent": 10, "by": "Ada"}).raise_for_status()
    measures = {"number": "205", "unit": "each", "quantity": 1, "area_m2": 6}
    api.patch(element(api, "Column 1"), json={"measures": measures}).raise_for_status()
    summary = "The deck has a new spall, and its crack has widened. Column 1 needs a repair before next winter."
    return api.patch(path, json={"summary": summary}).raise_for_status().json()
