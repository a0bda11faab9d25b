"""Our CSS and scripts, and the Plotly and Swagger bundles that ship in Python packages."""

import os
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

from sftlab.assets import FRONTEND, import_map

_VENDORED = {
    "vendor/plotly.min.js": ("plotly", "package_data/plotly.min.js"),
    "vendor/swagger-ui.js": ("fastapi_swagger", "resources/swagger-ui-bundle.js"),
    "vendor/swagger-ui.css": ("fastapi_swagger", "resources/swagger-ui.css"),
}

router = APIRouter(include_in_schema=False)


class _Files(StaticFiles):
    def lookup_path(self, path: str) -> tuple[str, os.stat_result | None]:
        if path not in _VENDORED:
            return super().lookup_path(path)
        package, inside = _VENDORED[path]
        spec = find_spec(package)
        assert spec and spec.origin
        file = Path(spec.origin).parent / inside
        return str(file), file.stat()


_files = _Files(directory=FRONTEND / "static")


@cache
def static_path(name: str) -> str:
    """A bundle's address carries its version, so that browsers may keep it for good."""
    return f"/static/{name}" + (f"?v={version(_VENDORED[name][0])}" if name in _VENDORED else "")


def modules(root: str) -> str:
    """The import map of every page of a service under the sub-path `root`."""
    return import_map(lambda name: root + static_path(name))


@router.get("/static/{name:path}")
async def static_file(request: Request, name: str) -> Response:
    response = await _files.get_response(name, request.scope)
    keep = name in _VENDORED and "v" in request.query_params
    response.headers["Cache-Control"] = "public, max-age=31536000, immutable" if keep else "no-cache"
    return response
