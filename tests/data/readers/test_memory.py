"""A small file never takes much memory, and never ends the process that asked for it."""

import gzip
import io
import struct
import sys

import numpy as np
import psutil
import pytest
import xlsxwriter
from scipy.io import savemat

from sftlab.data.design import Layout
from sftlab.data.limits import LimitError
from sftlab.data.load import read
from sftlab.data.readers.formats import read_tables
from sftlab.data.readers.isolation import IsolatedReader
from sftlab.errors import InputError
from tests.data.samples import CASES, cells, expected, study, upload, workbook, zipped

STUDY = study()


@pytest.mark.parametrize(("ending", "cell"), [("ods", "Z1048576"), ("xlsx", "Z1048576"), ("xls", "IV65536")])
def test_a_stray_cell_is_named(ending, cell):
    with pytest.raises(LimitError, match=f"Cell {cell} of sheet"):
        read(CASES / f"stray-cell.{ending}")


def with_stray(cell):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet("Trials")
        for row, values in enumerate([STUDY.columns, *STUDY.to_numpy()]):
            sheet.write_row(row, 0, values)
        sheet.write(cell, "x")
        sheet.write_blank("XFD900000", None, book.add_format({"bold": True}))
    return upload(buffer.getvalue())


@pytest.mark.parametrize("cell", ["XFD1048576", "XFD3", "A900000"])
def test_a_stray_cell_in_any_direction(cell):
    with pytest.raises(LimitError, match=f"Cell {cell} of sheet Trials"):
        read(with_stray(cell))


def test_a_nearer_one_and_a_cell_with_only_a_format_do_no_harm():
    assert cells(read(with_stray("Z3000"))) == expected(STUDY)


def test_a_stray_value_in_text_adds_one_column():
    [table] = read_tables(upload(STUDY).data + b"," * 4000 + b"x\n", Layout())
    assert sum(column.nbytes for column in table.columns) < 10**5
    assert table.columns[-1][-1].as_py() == "x"


def zeros_in_r():
    start = b"X\n" + struct.pack(">5i", 2, 0x40000, 0x20300, 14, 50 * 10**6)
    return gzip.compress(start) + gzip.compress(bytes(8 * 10**6)) * 50


def zeros_in_a_struct():
    buffer = io.BytesIO()
    savemat(buffer, {"all": {"x": np.zeros((10**6, 60), np.uint8)}}, do_compression=True)
    return buffer.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("make", [zeros_in_r, zeros_in_a_struct])
def test_a_small_file_that_asks_for_much_memory_is_stopped(make):
    before = psutil.Process().children()
    with pytest.raises(LimitError, match="330 MB of memory"):
        read(upload(make()))
    assert psutil.Process().children() == before


@pytest.mark.parametrize("pack", [lambda data: upload(gzip.compress(data)), lambda d: zipped({"a.csv": d})])
def test_text_that_packs_too_well_is_not_unpacked(pack):
    with pytest.raises(LimitError, match="times the packed size"):
        read(pack(b"0," * 20 * 10**6))


def test_a_reader_that_dies_costs_only_its_own_file():
    data, before = workbook({"Trials": STUDY}).data, psutil.Process().children()
    with IsolatedReader() as reader:
        reader.read(data, Layout(), sys.maxsize)
        [child] = set(psutil.Process().children()) - set(before)
        child.kill()
        with pytest.raises(InputError, match="damaged, or too large"):
            reader.read(data, Layout(), sys.maxsize)
        assert len(reader.read(data, Layout(), sys.maxsize)[0]) == len(STUDY)
