"""A defect in the terms of bridge management. All of this is unverified against the manuals' own texts."""

from rig.core.findings import ElementType, Grade, Sizes
from rig.survey.views import State

CODES = {"spall": "1080", "hollow sound": "1080", "exposed rebar": "1090", "rust": "1120", "efflorescence": "1120"}
CRACK_CODES = {"prestressed": "1110", "reinforced": "1130"}
KINDS = {
    "1080": "Delamination or spall",
    "1090": "Exposed rebar",
    "1110": "Cracking, prestressed",
    "1120": "Efflorescence or rust staining",
    "1130": "Cracking, reinforced",
    None: "Cracking",
}
EXTENTS = {"B": 0.05, "C": 0.2, "D": 0.5}
"""The most of an element that each letter of CS 450 stands for. Above them is E."""
CRACK_SEVERITIES_MM = {1: 0.1, 2: 0.3, 3: 2.0}
"""The widest crack of each severity. Above them is 4; 5 is failure, which only a person can find."""
DEEP_SPALL_MM = 25


def code_of(kind: str, element: ElementType | None) -> str | None:
    return CRACK_CODES.get(element or "") if kind == "crack" else CODES.get(kind)


def extent_of(share: float) -> str:
    return next((letter for letter, most in EXTENTS.items() if share <= most), "E")


def severity_of(kind: str, sizes: Sizes, section_loss_percent: float | None) -> int | None:
    if section_loss_percent:
        return 4
    if kind == "crack":
        if sizes.max_width_mm is None:
            return None
        return next((severity for severity, most in CRACK_SEVERITIES_MM.items() if sizes.max_width_mm < most), 4)
    if kind == "exposed rebar" or (kind == "spall" and (sizes.depth_mm or 0) > DEEP_SPALL_MM):
        return 3
    return 2


def action_for(grade: Grade | None, state: State) -> str:
    is_harmless = grade is not None and not grade.rank and not grade.is_lower_bound
    if is_harmless and state is not State.GROWN:
        return "Monitor at the next visit."
    return "Have an engineer assess it."
