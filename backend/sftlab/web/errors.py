"""Every failure in one shape: JSON for the API, and a page for a browser."""

import logging
from collections.abc import Iterable, Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import DataError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.orm.exc import StaleDataError
from starlette.exceptions import HTTPException

from sftlab.data.limits import LimitError
from sftlab.errors import InputError, Problem, SftlabError
from sftlab.services.refusals import Conflict, Forbidden, NotFound, NotSignedIn, TooManyAttempts
from sftlab.store.database import first_line
from sftlab.store.space import DISK_FULL, is_disk_full
from sftlab.validation import sentences
from sftlab.web.access import service_of
from sftlab.web.templating import redirect, render

_STATUS = {NotSignedIn: 401, Forbidden: 403, NotFound: 404, Conflict: 409, TooManyAttempts: 429}
_KINDS = {
    400: ("bad_request", "This request cannot be read"),
    401: ("not_signed_in", "Please sign in"),
    403: ("forbidden", "Not allowed"),
    404: ("not_found", "Not found"),
    405: ("method_not_allowed", "Not allowed"),
    409: ("conflict", "Not possible now"),
    413: ("too_large", "Too large"),
    422: ("invalid_input", "Something needs correcting"),
    429: ("too_many_attempts", "Please wait"),
    500: ("internal", "Something went wrong"),
    503: ("unavailable", "Briefly unavailable"),
    507: ("disk_full", "The disk is full"),
}
# In place of the framework's own terse words.
_PLAINLY = {
    "Not Found": "There is nothing at this address. Check that it was copied whole.",
    "Method Not Allowed": "This address does not take that kind of request.",
    "There was an error parsing the body": "What was sent cannot be read. Send it again.",
}

log = logging.getLogger(__name__)


class Error(BaseModel):
    """`code` is for programs and `message` for people. `problems` lists all that is wrong with an input."""

    code: str
    message: str
    problems: list[Problem] = []


class ErrorResponse(BaseModel):
    error: Error


def error_response(
    request: Request,
    status: int,
    message: str,
    problems: Iterable[Problem] = (),
    headers: Mapping[str, str] | None = None,
) -> Response:
    code, title = _KINDS.get(status, _KINDS[400])
    path = request.url.path.removeprefix(service_of(request).settings.root_path)
    if not path.startswith("/api/") and path != "/healthz" and request.method in ("GET", "HEAD"):
        if status == 401:
            return redirect(request, "/sign-in", next=f"{path}?{request.url.query}".rstrip("?"))
        return render(request, "error.html", status=status, title=title, message=message)
    body = ErrorResponse(error=Error(code=code, message=message, problems=list(problems)))
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse(body.model_dump(), status, headers or challenge)


def explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = InputError(map(Problem, sentences(error.errors())))
    # FastAPI reports whatever stops it from reading a body as a malformed request.
    if isinstance(error.__cause__, LimitError | OSError) and isinstance(error, HTTPException):
        error = error.__cause__
    match error:
        case InputError():
            return error_response(
                request, 413 if isinstance(error, LimitError) else 422, str(error), error.problems
            )
        case SftlabError():
            return error_response(request, _STATUS.get(type(error), 409), str(error))
        case HTTPException():
            message = _PLAINLY.get(error.detail, error.detail)
            return error_response(request, error.status_code, message, headers=error.headers)
        case DataError():
            return error_response(request, 422, "The text holds a character that cannot be stored.")
        case StaleDataError():
            return error_response(request, 404, "This has just been deleted.")
    if is_disk_full(error):
        log.error(DISK_FULL)
        return error_response(request, 507, DISK_FULL)
    if isinstance(error, OperationalError | PoolTimeout):
        log.error("The database is unavailable: %s", first_line(error))
        return error_response(request, 503, "The database is unavailable. Try again in a moment.")
    log.error("Unexpected failure", exc_info=error)
    return error_response(request, 500, "This is a fault in sftlab. The server's log has the details.")


def install(app: FastAPI) -> None:
    """Replace FastAPI's own two shapes. All other exceptions reach `explain` through the guard."""
    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, explain)
