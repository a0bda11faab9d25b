import json

import numpy as np
import pandas as pd
import pytest

from sftlab.analysis.views.curves import curves_of
from sftlab.report.exports import files
from tests.report.study import OR, TEX, bayesian, classical, each_kind

COLUMNS = {
    "participants.csv": (
        "subject,condition,architecture,compatible,selective_influence,capacity,waic_full,waic_null"
    ),
    "curves.csv": "subject,condition,function,cell,time,median,lower,upper",
    "classical.csv": "subject,condition,statistic,value,p_value",
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", each_kind)
def test_the_fixed_files_have_their_columns_and_keys(kind, tmp_path):
    written = kind().save(tmp_path / "new")
    assert {path.name for path in written} >= {*COLUMNS, "report.html", "bundle.zip"}
    for name, columns in COLUMNS.items():
        assert (tmp_path / "new" / name).read_text().startswith(columns)
        assert len(pd.read_csv(tmp_path / "new" / name))
    diagnostics = json.loads((tmp_path / "new" / "diagnostics.json").read_text())
    assert {"max_rhat", "min_ess_bulk", "divergences", "sampling_seconds"} <= set(diagnostics)
    assert (diagnostics["max_rhat"] is None) == (kind is classical)


def test_curves_csv_holds_the_results_curves(tmp_path):
    result = bayesian().result
    (tmp_path / "curves.csv").write_bytes(files.FILES["curves.csv"].make(result))
    table = pd.read_csv(tmp_path / "curves.csv")
    assert {"hazard", "survivor", "sic", "c_or", "c_and"} <= set(table["function"])
    own = table.query("subject == @TEX and condition == @OR and function == 'hazard' and cell == 'HL'")
    (curve,) = (curve for curve in curves_of(result, TEX, OR, "hazard") if curve.cell == "HL")
    for column in ("time", "median", "lower", "upper"):
        np.testing.assert_allclose(own[column], getattr(curve, column), rtol=1e-6)
