"""The pipeline as Python users meet it."""

import warnings
from typing import Any

from sftlab.analysis import pipeline
from sftlab.analysis.options import Options
from sftlab.analysis.result import Result
from sftlab.data.dataset import Dataset
from sftlab.errors import ConvergenceWarning
from sftlab.report.text.remarks import sentence


def run(dataset: Dataset, options: Options, **how: Any) -> Result:
    """Warns of each fit that did not converge, at the line that called the library."""
    result = pipeline.analyze(dataset, options, **how)
    for remark in result.findings.cautions:
        if remark.kind == "unconverged":
            warnings.warn(sentence(remark), ConvergenceWarning, stacklevel=3)
    return result
