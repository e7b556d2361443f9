"""Giving each defect a name that it keeps."""

from rig.core.inspections import Names
from rig.survey.frames import Sighting


def name_of(number: int) -> str:
    return f"D{number}"


def numbered(groups: list[list[Sighting]], names: Names, elsewhere: set[int]) -> tuple[list[list[int]], Names]:
    """For each group, its number and then those that it has absorbed; and the names with all that is new.

    The groups come oldest first. If a defect has come apart, its oldest part keeps the name. `elsewhere` are the
    numbers whose oldest parts are on other elements.
    """
    numbers, last, taken, result = dict(names.numbers), names.last, set(elsewhere), []
    for group in groups:
        keys = [f"{each.frame.id}/{member}" for each in group for member in each.entry.members]
        own = sorted({numbers[key] for key in keys if key in numbers} - taken)
        if not own:
            own = [last := last + 1]
        numbers |= {key: own[0] for key in keys if numbers.get(key) not in own}
        taken.update(own)
        result.append(own)
    return result, names.model_copy(update={"last": last, "numbers": numbers})
