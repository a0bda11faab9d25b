"""How to read each figure and table."""

CURVES = {
    "sic": (
        "Above 0 suggests parallel OR, below 0 parallel AND, and flat serial OR. A dip and then a peak "
        "suggest serial AND if they are of equal area, and coactive if the peak is larger."
    ),
    "capacity": (
        "Below 1, responses are slower than independent parallel channels would give (limited capacity); "
        "above 1 they are faster (super capacity)."
    ),
    "influence": "The share of trials still without a response. Two strong targets should fall first, and "
    "two weak ones last.",
    "survivor": "The share of trials still without a response. A faster cell's curve lies further left.",
    "hazard": "How likely a response is just now, given that none has come yet. Higher means faster.",
    "resilience": "Below 1, two targets are found more slowly than the cells with a distractor predict.",
    "resilience_contrast": "Below 0 suggests serial or exhaustive processing, 0 a race, and above 0 coactive "
    "processing.",
    "conflict_contrast": "Away from 0, a distractor's salience changes how fast the target is found.",
    "difference": "Below 0 is slower than the unlimited-capacity prediction, and above 0 is faster.",
    "practice": "A line that falls shows practice. Cells should be spread over the sessions: one that "
    "appears only in early or late sessions cannot be compared fairly with the others.",
    "mean_rt": "Parallel lines suggest serial processing. Lines that part towards low salience suggest "
    "parallel OR or coactive processing, and lines that part towards high salience parallel AND.",
    "accuracy": "A cell that is both faster and less accurate than another shows a trade-off.",
    "race_model": "No race between the channels can take the redundant targets' curve above Miller's bound. "
    "Noise alone shades a little; the test says whether there is more.",
    "race_excess": "Above 0, redundant targets are answered sooner than any race allows.",
    "bounds": "A curve outside the bounds cannot come from parallel channels that keep their speed.",
}


ASSESSMENT = (
    "Above 1, responses of this kind are more common than independent channels of unlimited capacity "
    "predict, and below 1 they are rarer. Fast means by that time, and slow after it. Use detection where "
    "one channel's miss leaves the other to respond, and discrimination where the first to finish decides."
)

CHECKS = {
    "qq": "Each point sets an observed RT against the model's prediction for that quantile. The model fits "
    "where the diagonal stays inside the band, which holds 95% of the samples that the model would produce.",
    "empirical": "The raw data's curve should wander around the posterior median, mostly inside the band. "
    "A long stretch outside it is a feature of the data that the model has missed.",
    "prior_posterior": "A posterior much narrower than its prior was decided by the data. Where the two look "
    "alike, the data say little and the prior matters.",
    "prior_curves": "The prior band is what the model allowed before it saw the RTs. It should be much wider "
    "than the posterior band, and lie on both sides of the baseline.",
    "trace": "These are the parameters on which the chains agree least. The chains should overlap in one "
    "level, fuzzy band; one that drifts, sticks or runs apart has not converged.",
    "rank": "All draws are ranked together, then counted by chain. Every chain's histogram should be about "
    "flat; a slope or a spike means that the chain explored a different region.",
}

BOUNDS = (
    "The probability is the highest level at which a simultaneous band lies wholly beyond the bound at some "
    "time, so it allows for the search over time. A low value does not show that the bound holds. Each row "
    "is judged on its own. Noise alone gives a small positive area, so an area means little without a "
    "violation."
)

NULL_MODEL = (
    "The null model has unlimited capacity; the full model is free. The lower WAIC or LOO predicts better, "
    "so a positive difference (null minus full) speaks against unlimited capacity. A difference within two "
    "standard errors is weak evidence either way, and with few trials the null can win for lack of data. "
    "A Pareto k above 0.7 means that a single trial sways both criteria."
)

PAPER_WAIC = (
    "The fit over all cells, each with its own bins and shift, as in the Full column of the paper's Table 5. "
    "That flatters the fit, so do not compare it with the WAIC of the null model."
)

EXTREMES = (
    "D+ is the SIC's highest point and D− the depth of its lowest. Noise alone makes both positive, so "
    "neither is a verdict."
)
BEYOND_NULL = (
    "Each probability is the chance that it is larger than sampling noise would make it if the SIC were "
    "flat. This is the summary of Houpt et al. (2016): with a truly flat SIC, one of the two is often above "
    "0.5."
)

DELAYS = "The later channel's single targets are delayed by the SOA."
