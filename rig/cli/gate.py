"""`--fail-on`: an exit status that a script can act on."""

from dataclasses import dataclass, field

import typer

from rig.core.errors import InputError
from rig.core.findings import Findings, Grading, Verdict
from rig.core.table import Table

EXIT_STATUS = 3
"""1 is for a bad input, and 2 for a command that was mistyped."""
FAILING = {
    "defects": {Verdict.DEFECTS},
    "review": {Verdict.DEFECTS, Verdict.REVIEW, Verdict.UNUSABLE},
    "unusable": {Verdict.UNUSABLE},
}


@dataclass
class Gate:
    verdicts: set[Verdict] = field(default_factory=set)
    rank: int | None = None
    """Whatever is not surely better than this grade fails, and so does what has no grade."""
    failed: list[str] = field(default_factory=list)

    @classmethod
    def at(cls, level: str | None, grading: Grading, table: Table) -> "Gate":
        if level is None:
            return cls()
        if level.lower() in FAILING:
            return cls(verdicts=FAILING[level.lower()])
        try:
            rank = table.grades.index(table.grade_called(level))
        except InputError as error:
            raise InputError(f"--fail-on takes {', '.join(FAILING)} or a grade. {error}") from error
        if not table.can_grade(grading):
            raise InputError("To fail on a grade, give --element, and --exposure if the standard goes by that.")
        return cls(rank=rank)

    def see(self, name: str, findings: Findings) -> None:
        grade = findings.grade
        may_reach_it = self.rank is not None and (grade is None or grade.is_lower_bound or grade.rank >= self.rank)
        if may_reach_it or findings.verdict in self.verdicts:
            self.failed.append(name)

    def close(self) -> None:
        if self.failed:
            typer.echo(f"rig: {len(self.failed)} did not pass --fail-on, such as {min(self.failed)}.", err=True)
            raise typer.Exit(EXIT_STATUS)
