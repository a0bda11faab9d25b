"""The direct sampler's result, as members see it on the page until Stan's is there.

It has only the parts of that page. So no download, write-up or share link can give it.
"""

import json
from collections.abc import Callable, Hashable
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from sftlab.analysis.result import Result
from sftlab.report.exports.files import JSON
from sftlab.report.exports.redaction import Names
from sftlab.report.page.result_page import ResultPage
from sftlab.services.refusals import Forbidden
from sftlab.web.access import Services, Viewer, Viewing
from sftlab.web.api.results import PartQuery, get_page_part
from sftlab.web.templating import manual_address

router = APIRouter(prefix="/analyses/{analysis_id}/provisional/page", include_in_schema=False)

_WITHHELD = {
    "text": '<p class="card">The write-up is made from the final result, and will appear here with it.</p>',
    "files": '<p class="card">The files are made from the final result, and will appear here with it.</p>',
}


class _Provisional(Viewing):
    def redacted(self, names: Names) -> Result:
        return self.cache.provisional(self.db, self.analysis)

    def cached[Value](self, name: Hashable, compute: Callable[[], Value]) -> Value:
        return super().cached(("provisional", name), compute)


async def _provisional(viewer: Viewer) -> Viewing:
    if viewer.share:
        raise Forbidden("A link does not give provisional results.")
    return _Provisional(viewer.analysis, viewer.user, None, viewer.db, viewer.cache)


Provisional = Annotated[Viewing, Depends(_provisional)]


def _marked(viewer: Viewing, **part: object) -> Response:
    """A page that has not yet heard that the fit is over is given parts of the final result."""
    provisional = viewer.analysis.state != "succeeded"
    return Response(json.dumps({"provisional": provisional, **part}), media_type=JSON)


@router.get("/shell")
def get_provisional_shell(request: Request, viewer: Provisional) -> Response:
    manual = manual_address(request)
    shell = viewer.cached("shell", lambda: ResultPage(viewer.result, manual=manual).shell())
    return _marked(viewer, html=shell)


@router.get("/{kind}/{name}")
def get_provisional_part(
    request: Request,
    viewer: Provisional,
    service: Services,
    kind: Literal["plots", "table", "tile", "participant", "tab"],
    name: str,
    query: Annotated[PartQuery, Query()],
) -> Response:
    if kind == "tab" and name in _WITHHELD:
        return _marked(viewer, html=_WITHHELD[name])
    part = get_page_part(request, viewer, service, kind, name, query)
    return _marked(viewer, **json.loads(bytes(part.body)))
