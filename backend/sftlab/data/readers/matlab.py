"""MATLAB files. Their libraries are slow to import, so they are imported on use."""

import io
import math
import warnings
from typing import Any

from sftlab.data import limits
from sftlab.data.design import Layout
from sftlab.data.readers.objects import tables_in
from sftlab.data.readers.table import RawTable
from sftlab.errors import InputError, Problem


def read(data: bytes, layout: Layout) -> list[RawTable]:
    from scipy.io import loadmat, whosmat

    if data.startswith(b"MATLAB 7.3"):
        import h5py

        with h5py.File(io.BytesIO(data)) as file:
            variables = _hdf5(file, file)
    else:
        sizes = [math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(data))]
        limits.require(8 * sum(sizes), limits.UNPACKED_BYTES, "unpacked")
        with warnings.catch_warnings(action="ignore"):
            variables = loadmat(io.BytesIO(data), simplify_cells=True)
    tables = tables_in({name: value for name, value in variables.items() if name[:2] != "__"}, layout)
    if not tables:
        remedy = "Save the trials as a matrix or struct; a MATLAB table can be saved with writetable."
        raise InputError([Problem("No matrix, cell array or struct of trials was found.", remedy)])
    return tables


def _hdf5(node: Any, file: Any) -> Any:
    """A version 7.3 variable, as `loadmat` gives those of earlier versions."""
    if hasattr(node, "items"):
        return {name: _hdf5(child, file) for name, child in node.items() if not name.startswith("#")}
    if node.attrs.get("MATLAB_empty") or "MATLAB_object_decode" in node.attrs:
        return None
    limits.require(node.nbytes, limits.UNPACKED_BYTES, "unpacked")
    values = node[()].T
    if node.attrs.get("MATLAB_class") == b"char":
        lines = ["".join(map(chr, line)) for line in values]
        return lines[0] if len(lines) == 1 else lines
    if values.dtype == object:
        for index, reference in enumerate(values.flat):
            values.flat[index] = _hdf5(file[reference], file)
    return values.squeeze()[()]
