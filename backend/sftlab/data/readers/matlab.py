"""MATLAB files. Their libraries are slow to import, so they are imported on use."""

import io
import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from sftlab.data import limits
from sftlab.data.design import Layout
from sftlab.data.readers.objects import tables_in
from sftlab.data.readers.table import RawTable
from sftlab.errors import InputError, Problem

_OBJECT = object()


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
    objects: list[object] = []
    named = {name: value for name, value in variables.items() if name[:2] != "__"}
    tables = tables_in(_without_objects(named, objects), layout)
    if not tables:
        remedy = "Save the trials as a matrix or struct; a MATLAB table can be saved with writetable."
        raise InputError([Problem("No matrix, cell array or struct of trials was found.", remedy)])
    note = "A MATLAB table or other object was not read. If it holds trials, save it with writetable."
    return [replace(table, notes=(note,)) for table in tables] if objects else tables


def _without_objects(item: Any, objects: list[object]) -> Any:
    """Tables, strings, function handles and the like are stored in a form that only MATLAB can read."""
    if isinstance(item, dict):
        kept = {name: _without_objects(value, objects) for name, value in item.items()}
        return {name: value for name, value in kept.items() if value is not None}
    if isinstance(item, list):
        return [_without_objects(value, objects) for value in item]
    if item is _OBJECT or type(item).__name__ in ("MatlabOpaque", "MatlabObject", "MatlabFunction"):
        objects.append(item)
        return None
    if isinstance(item, np.ndarray) and item.dtype == object:
        for index, value in np.ndenumerate(item):
            item[index] = _without_objects(value, objects)
    return item


def _hdf5(node: Any, file: Any) -> Any:
    """A version 7.3 variable, as `loadmat` gives those of earlier versions."""
    if hasattr(node, "items"):
        return {name: _hdf5(child, file) for name, child in node.items() if not name.startswith("#")}
    if "MATLAB_object_decode" in node.attrs:
        return _OBJECT
    if node.attrs.get("MATLAB_empty"):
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
