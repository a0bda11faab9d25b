"""Posterior draws as NetCDF, in the layout of ArviZ.

Rounded draws are two-byte integers with a `scale_factor`, which NetCDF readers undo by themselves. A packed
variable is stored as `NAME_codes`, with `NAME_mean` and `NAME_axes` among the constants.
"""

import io
import json
from functools import cache
from typing import Any

import h5netcdf
import h5py
import numpy as np
from numpy.typing import NDArray

from sftlab.core.cells import Array, label
from sftlab.core.keys import CellKey
from sftlab.models.hazard.packing import STEP, Draws, Packed
from sftlab.models.hazard.posterior import Posterior
from sftlab.models.stan.diagnostics import Diagnostics

_CODES, _SCALE = "_codes", "scale_factor"


def _write(group: h5netcdf.Group, name: str, dims: tuple[str, ...], values: np.ndarray) -> h5netcdf.Variable:
    for dim, size in zip(dims, values.shape, strict=True):
        if dim not in group.dimensions:
            group.dimensions[dim] = size
    # Codes use only part of a byte's range. Anything else is noise, which does not compress.
    squeezed: dict[str, Any] = {}
    if name.endswith(_CODES):
        cell = (*values.shape[:2], 1, *values.shape[3:])
        squeezed = {"compression": "gzip", "compression_opts": 1, "chunks": cell}
    return group.create_variable(name, dims, data=values, **squeezed)


def _in_steps(draws: Array) -> NDArray[np.int16] | None:
    """None if two bytes would lose anything."""
    with np.errstate(invalid="ignore"):
        steps = (draws / STEP).astype(np.int16)
    return steps if np.array_equal(steps * np.float32(STEP), draws) else None


def dumps(posterior: Posterior) -> bytes:
    buffer, constants = io.BytesIO(), dict(posterior.constants)
    with h5netcdf.File(buffer, "w") as file:
        file.attrs.update(
            model=posterior.model,
            cells=json.dumps(list(posterior.cells)),
            diagnostics=posterior.diagnostics.model_dump_json(),
        )
        group = file.create_group("posterior")
        for name, draws in sorted(posterior.draws.items()):
            dims = ("chain", "draw", *posterior.dims[name])
            if isinstance(draws, Packed):
                _write(group, name + _CODES, dims, draws.codes[...])
                constants |= {f"{name}_mean": draws.mean, f"{name}_axes": draws.axes}
            elif (steps := _in_steps(draws)) is not None:
                _write(group, name, dims, steps).attrs[_SCALE] = np.float32(STEP)
            else:
                _write(group, name, dims, draws)
        fixed = file.create_group("constant_data")
        for name, values in sorted(constants.items()):
            _write(fixed, name, tuple(f"{name}_{i}" for i in range(np.ndim(values))), np.asarray(values))
        for dim in ("chain", "draw"):
            group.create_variable(dim, (dim,), data=np.arange(group.dimensions[dim].size))
        names = [f"{subject} {condition} {label(cell)}" for subject, condition, cell in posterior.cells]
        # The netCDF4 library cannot read strings of a fixed length.
        group.create_variable("cell", ("cell",), h5py.string_dtype(), np.array(names, object))
    return buffer.getvalue()


def loads(data: bytes) -> Posterior:
    """Packed draws stay compressed, and each cell's are unpacked when they are read."""
    kept = cache(lambda: h5py.File.in_memory(data)["posterior"])
    with h5netcdf.File(io.BytesIO(data)) as file:
        constants = {name: each[...] for name, each in file["constant_data"].variables.items()}
        draws: dict[str, Draws] = {}
        dims = {}
        for stored, each in file["posterior"].variables.items():
            if each.ndim == 1:
                continue
            name = stored.removesuffix(_CODES)
            dims[name] = each.dimensions[2:]
            if name != stored:
                draws[name] = Packed(
                    kept()[stored], constants.pop(f"{name}_mean"), constants.pop(f"{name}_axes")
                )
            else:
                draws[name] = each[...] * each.attrs[_SCALE] if _SCALE in each.attrs else each[...]
        return Posterior(
            model=file.attrs["model"],
            cells=[
                CellKey(subject, condition, tuple(cell))
                for subject, condition, cell in json.loads(file.attrs["cells"])
            ],
            draws=draws,
            dims=dims,
            constants=constants,
            diagnostics=Diagnostics.model_validate_json(file.attrs["diagnostics"]),
        )
