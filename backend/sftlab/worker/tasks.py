"""What runs inside a job's process. It is given bytes and returns bytes, and never sees the database."""

from importlib import import_module
from typing import Any

from sftlab.analysis import pipeline
from sftlab.analysis.options import Options
from sftlab.data.dataset import Dataset
from sftlab.models.stan import toolchain
from sftlab.planning import planner
from sftlab.planning.plans import PlanRequest
from sftlab.progress import Progress
from sftlab.report.exports import bundle
from sftlab.worker.child import Send

# The pipeline imports these only when it needs them. Here the fork server does so once, for every job.
# Not cmdstanpy: on import it makes the folder for Stan's copy of the data, which must be the job's own.
for _module in ("h5netcdf", "pyarrow.parquet"):
    import_module(_module)


def _progress(send: Send) -> Progress:
    return lambda stage, share: send("progress", (stage, float(share)))


def prepare(send: Send) -> None:
    toolchain.prepare(_progress(send))


def analysis(send: Send, request: dict[str, Any], trials: bytes, cores: int) -> bytes:
    result = pipeline.analyze(
        Dataset.loads(trials),
        Options.model_validate(request),
        progress=_progress(send),
        cores=cores,
        early=lambda classical: send("early", bundle.dumps(classical)),
        provisional=lambda direct: send("provisional", bundle.dumps(direct)),
    )
    return bundle.dumps(result)


def plan(send: Send, request: dict[str, Any], pilot: bytes | None, cores: int) -> bytes:
    wanted, result = PlanRequest.model_validate(request["request"]), bundle.loads(pilot) if pilot else None
    made = planner.plan(wanted, result, name=request["pilot_name"], progress=_progress(send), cores=cores)
    return made.model_dump_json().encode()
