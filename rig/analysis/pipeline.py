"""The whole analysis of a developed stack."""

from rig.analysis.observe import observe, observe_by_tracing, observe_range
from rig.core.findings import Crack, Findings, Spall, Verdict
from rig.core.kinds import Kind
from rig.core.observations import Observations
from rig.core.progress import Report, ignore
from rig.core.stack import Stack
from rig.detect.models import Models
from rig.grade.spacing import with_spacing


def analyze(stack: Stack, models: Models, classifier: Kind | None = None, report: Report = ignore) -> Findings:
    return _judged(observe(stack, models, classifier, report))


def trace_only(stack: Stack) -> Findings:
    return _judged(observe_by_tracing(stack))


def trace_range(stack: Stack) -> Findings:
    return _judged(observe_range(stack))


def _judged(seen: Observations) -> Findings:
    shared = {name: value for name, value in seen if name in Findings.model_fields}
    cracks = with_spacing(seen.mm_per_px, [Crack(**dict(crack)) for crack in seen.cracks])
    findings = Findings(**shared | {"cracks": cracks, "spalls": [Spall(**dict(spall)) for spall in seen.spalls]})
    verdict, reason = Verdict.SOUND, None
    if seen.fault:
        verdict, reason = Verdict.UNUSABLE, seen.fault
    elif findings.real_cracks or findings.spalls:
        verdict = Verdict.DEFECTS
    elif seen.unexplained:
        verdict, reason = Verdict.REVIEW, seen.unexplained[0].reason
    elif findings.cracks:
        verdict = Verdict.REVIEW
        reason = "Only flat lines were found, such as pencil leaves. Check that no crack runs in them."
    return findings.model_copy(update={"verdict": verdict, "reason": reason})
