"""Posterior draws as NetCDF, in the layout of ArviZ."""

import io
import json

import h5netcdf
import numpy as np

from sftlab.core.cells import label
from sftlab.core.keys import CellKey
from sftlab.models.posterior import Posterior
from sftlab.models.stan.diagnostics import Diagnostics


def dumps(posterior: Posterior) -> bytes:
    buffer = io.BytesIO()
    with h5netcdf.File(buffer, "w") as file:
        file.attrs.update(
            model=posterior.model,
            cells=json.dumps(list(posterior.cells)),
            diagnostics=posterior.diagnostics.model_dump_json(),
        )
        constant_dims = {
            n: tuple(f"{n}_{i}" for i in range(np.ndim(v))) for n, v in posterior.constants.items()
        }
        draw_dims = {name: ("chain", "draw", *dims) for name, dims in posterior.dims.items()}
        for group_name, arrays, dims in (
            ("posterior", posterior.draws, draw_dims),
            ("constant_data", posterior.constants, constant_dims),
        ):
            group = file.create_group(group_name)
            for name in sorted(arrays):
                for dim, size in zip(dims[name], np.shape(arrays[name]), strict=True):
                    if dim not in group.dimensions:
                        group.dimensions[dim] = size
                group.create_variable(name, dims[name], data=np.asarray(arrays[name]))
        group = file["posterior"]
        for dim in ("chain", "draw"):
            group.create_variable(dim, (dim,), data=np.arange(group.dimensions[dim].size))
        names = [
            f"{subject} {condition} {label(cell)}".encode() for subject, condition, cell in posterior.cells
        ]
        group.create_variable("cell", ("cell",), data=np.array(names)).attrs["_Encoding"] = "utf-8"
    return buffer.getvalue()


def loads(data: bytes) -> Posterior:
    with h5netcdf.File(io.BytesIO(data)) as file:
        drawn = {name: each for name, each in file["posterior"].variables.items() if each.ndim > 1}
        return Posterior(
            model=file.attrs["model"],
            cells=[
                CellKey(subject, condition, tuple(cell))
                for subject, condition, cell in json.loads(file.attrs["cells"])
            ],
            draws={name: each[...] for name, each in drawn.items()},
            dims={name: each.dimensions[2:] for name, each in drawn.items()},
            constants={name: each[...] for name, each in file["constant_data"].variables.items()},
            diagnostics=Diagnostics.model_validate_json(file.attrs["diagnostics"]),
        )
