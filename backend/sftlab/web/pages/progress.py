"""What an analysis's address shows until there is a result."""

from fastapi import Request, Response

from sftlab.report.text import labels
from sftlab.report.text.classical import reading
from sftlab.web.access import Viewing
from sftlab.web.templating import render


def instead_of_result(request: Request, viewer: Viewing) -> Response | None:
    """The page of an unfinished, failed or cancelled analysis, unless its classical result was asked for."""
    analysis = viewer.analysis
    if analysis.state == "succeeded" or (analysis.has_early_result and "early" in request.query_params):
        return None
    tests = viewer.result.classical.participants if analysis.has_early_result else []
    readings = {own.key: reading(own) for own in tests}
    architectures = {
        each.key: labels.label("architecture", each.early_architecture)
        for each in (viewer.result.findings.participants if tests else ())
        if each.early_architecture
    }
    return render(
        request, "analysis/waiting.html", viewer=viewer, readings=readings, architectures=architectures
    )
