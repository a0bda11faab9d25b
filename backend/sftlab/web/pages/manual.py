"""The manual. It holds nothing of the lab's, so it is open to the holder of a link, and to anyone."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse

from sftlab.web import manual
from sftlab.web.access import Visitor
from sftlab.web.manual_search import search
from sftlab.web.templating import manual_address, render

router = APIRouter(prefix="/manual")


@router.get("")
def manual_index(request: Request, visitor: Visitor) -> Response:
    return manual_page(request, visitor, manual.INDEX)


@router.get("/search")
def manual_search(request: Request, visitor: Visitor, q: str = "") -> Response:
    return render(request, "manual/search.html", query=q, hits=search(q), contents=manual.contents())


@router.get("/figures/{name}")
def manual_figure(name: str) -> Response:
    if name not in manual.figures():
        raise HTTPException(404)
    return FileResponse(manual.figures()[name], headers={"Cache-Control": "no-cache"})


@router.get("/{name:path}")
def manual_page(request: Request, visitor: Visitor, name: str) -> Response:
    name = name.removesuffix(".md") or manual.INDEX
    if name not in manual.sources():
        raise HTTPException(404)
    page = manual.page(name, manual_address(request))
    return render(request, "manual/page.html", name=name, page=page, contents=manual.contents())
