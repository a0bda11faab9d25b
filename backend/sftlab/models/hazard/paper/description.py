"""The paper's model in the words of a methods section."""

from sftlab.models.hazard.paper.hierarchy import MAX_OBSERVERS
from sftlab.models.hazard.paper.options import PaperOptions

_BINS = {"cell": "of its own", "common": "common to the participant's cells"}
_SHIFTS = {
    "cell": "after subtracting the cell's fastest response time",
    "common": "after subtracting the participant's fastest response time",
    "none": "with no shift",
}


def describe(options: PaperOptions) -> str:
    return (
        "Each cell's hazard function was estimated by the hierarchical piecewise-exponential model (Houpt et "
        f"al., 2016), in seconds, on up to {options.bins} quantile bins {_BINS[options.binning]}, "
        f"{_SHIFTS[options.shift]}. "
        "Log hazards followed a stationary first-order autoregressive process, whose mean and transformed "
        "coefficient had normal hierarchical priors over cells and over the participants of a condition "
        f"(at most {MAX_OBSERVERS} in one hierarchy). The grand means had normal priors (M = 0, SD = "
        f"{options.prior_scale:g}), and all variances exponential priors with mean "
        f"{options.prior_scale**2:g}."
    )
