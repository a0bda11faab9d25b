"""The application: every router under `api` and `pages`, behind the guard."""

import asyncio
import logging
import pkgutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from types import ModuleType

from fastapi import APIRouter, FastAPI
from sqlalchemy.exc import SQLAlchemyError
from starlette.middleware.gzip import GZipMiddleware

from sftlab.services import upkeep
from sftlab.services.broker import Broker
from sftlab.services.results import ResultCache
from sftlab.settings import Settings
from sftlab.store import space
from sftlab.store.database import first_line, open_database
from sftlab.version import __version__
from sftlab.web import api, errors, health, pages, static
from sftlab.web.access import Service
from sftlab.web.guard import Guard
from sftlab.web.schema_names import as_released

log = logging.getLogger(__name__)


def _routers(package: ModuleType) -> Iterator[APIRouter]:
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        if router := getattr(import_module(module.name), "router", None):
            yield router


def _tidy(service: Service) -> None:
    space.keep_reserve(service.sessions.kw["bind"])
    try:
        with service.sessions() as db:
            upkeep.purge_expired(db)
    except SQLAlchemyError as error:
        log.warning("Expired drafts and links could not be cleared: %s", first_line(error))


async def _look_after(service: Service) -> None:
    service.broker.warm_up()
    while True:
        await asyncio.to_thread(_tidy, service)
        await asyncio.sleep(60)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service
    task = asyncio.create_task(_look_after(service))
    yield
    task.cancel()
    service.broker.close()
    service.sessions.kw["bind"].dispose()


def create_app(settings: Settings) -> FastAPI:
    app = FastAPI(
        title="sftlab",
        version=__version__,
        summary="Bayesian and classical Systems Factorial Technology.",
        openapi_tags=[{"name": tag} for tag in ("analyses", "results", "sharing", "importing", "planning")],
        lifespan=_lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        # Above the importer's own limit on files, whose refusal is the more helpful.
        form_limits={"max_files": 10_000, "max_part_size": 2**22},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = Service(
        settings, open_database(settings), Broker(settings.broker_url), ResultCache(settings.cache_megabytes)
    )
    failure = {"model": errors.ErrorResponse, "description": "What went wrong"}
    for router in _routers(api):
        app.include_router(router, prefix="/api/v1", responses={"4XX": failure, "5XX": failure})
    for router in _routers(pages):
        app.include_router(router, include_in_schema=False)
    app.include_router(static.router)
    app.include_router(health.router, responses={"5XX": failure})
    errors.install(app)
    generated = app.openapi
    app.openapi = cache(lambda: as_released(generated()))  # type: ignore[method-assign]
    app.add_middleware(GZipMiddleware, minimum_size=2048, compresslevel=1)
    app.add_middleware(Guard, settings=settings)
    return app
