"""What is worth a webhook."""

from rig.core.findings import Verdict
from rig.store.index import Row
from rig.survey.comparison import compare
from rig.survey.surveyor import Surveyor
from rig.system.hooks import Alarm


def plain_alarms(row: Row) -> set[Alarm]:
    """Those that the record itself shows. Poor is the worse half of a standard's grades."""
    grade, alarms = row.summary.grade, set[Alarm]()
    if row.summary.standing_verdict is Verdict.UNUSABLE:
        alarms.add("unusable")
    if grade and row.grades and grade.rank >= len(row.grades) / 2:
        alarms.add("poor")
    return alarms


def has_grown(surveyor: Surveyor, row: Row) -> bool:
    """Within this frame: a long crack that has widened elsewhere does not count. It may take seconds."""
    if not row.summary.verdict:
        return False
    found = compare(surveyor, row.id)
    grown_in = {stretch.scan for defect in found.defects if defect.growth for stretch in defect.growth.where}
    # A person's finding, such as more section lost, has no place within the defect.
    is_unplaced = any(defect.growth and not defect.growth.where for defect in found.defects)
    return (
        is_unplaced
        or row.id in grown_in
        or any(change.state == "grown" for change in (*found.changes, *found.other_changes))
    )
