"""The whole analysis of a developed stack: observe it, then judge what was seen."""

from rig.analysis.observe import observe, observe_by_tracing, observe_range
from rig.core.findings import Findings, Grading
from rig.core.kinds import Kind
from rig.core.observations import Observations
from rig.core.progress import Report, ignore
from rig.core.stack import Stack
from rig.core.table import Table
from rig.detect.models import Models
from rig.judge.ids import identify
from rig.judge.outcome import judged
from rig.judge.standards import load_table

UNGRADED = Grading()


def analyze(stack: Stack, models: Models, classifier: Kind | None = None, report: Report = ignore) -> Findings:
    return findings_from(observe(stack, models, classifier, report))


def trace_only(stack: Stack) -> Findings:
    return findings_from(observe_by_tracing(stack))


def trace_range(stack: Stack) -> Findings:
    return findings_from(observe_range(stack))


def findings_from(observations: Observations, grading: Grading = UNGRADED, table: Table | None = None) -> Findings:
    """For a frame with no earlier analysis and no reviews. The table is the grading's shipped one, unless given."""
    return judged(Findings(**dict(identify(observations))), (), grading, table or load_table(grading.standard))
