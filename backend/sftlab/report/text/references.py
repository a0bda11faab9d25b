"""The works that the generated text may cite, in APA style and as BibTeX.

A volume, pages or a DOI is given only where it was checked against a published source.
"""

from dataclasses import dataclass

from sftlab.report import markup


@dataclass(frozen=True)
class Reference:
    authors: tuple[str, ...]
    year: int
    title: str
    journal: str
    volume: str = ""
    pages: str = ""
    doi: str = ""

    @property
    def citation(self) -> str:
        """As it stands between parentheses."""
        first, *others = (author.split(",")[0] for author in self.authors)
        return (
            f"{first}{' et al.' if len(others) > 1 else ''.join(f' & {other}' for other in others)}, "
            f"{self.year}"
        )

    @property
    def parts(self) -> tuple[str, str, str]:
        """The entry's start, its part in italics, and its end."""
        *first, last = self.authors
        authors = f"{', '.join(first)}, & {last}" if first else last
        end = (f", {self.pages}." if self.pages else ".") + (
            f" https://doi.org/{self.doi}" if self.doi else ""
        )
        return (
            f"{authors} ({self.year}). {self.title}. ",
            ", ".join(filter(None, (self.journal, self.volume))),
            end,
        )

    def bibtex(self, key: str) -> str:
        fields = {
            "author": " and ".join(self.authors),
            "title": f"{{{self.title}}}",
            "journal": markup.latex(self.journal),
            "year": str(self.year),
            "volume": markup.latex(self.volume),
            "pages": markup.latex(self.pages),
            "doi": self.doi,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@article{{{key},\n{lines}}}\n"


_JMP, _BRM = "Journal of Mathematical Psychology", "Behavior Research Methods"
_FIFIC, _GONDAN, _LITTLE, _MILLER = "Fifić, M.", "Gondan, M.", "Little, D. R.", "Miller, J."
_HOUPT, _TOWNSEND, _GELMAN, _VEHTARI = "Houpt, J. W.", "Townsend, J. T.", "Gelman, A.", "Vehtari, A."

REFERENCES = {
    "blaha2015": Reference(
        ("Blaha, L. M.", _HOUPT),
        2015,
        "An extension of workload capacity space for systems with more than two channels",
        _JMP,
        "66",
        "1–5",
    ),
    "brown2008": Reference(
        ("Brown, S. D.", "Heathcote, A."),
        2008,
        "The simplest complete model of choice response time: Linear ballistic accumulation",
        "Cognitive Psychology",
        "57",
        "153–178",
        "10.1016/j.cogpsych.2007.12.002",
    ),
    "brunner1997": Reference(
        ("Brunner, E.", "Dette, H.", "Munk, A."),
        1997,
        "Box-type approximations in nonparametric factorial designs",
        "Journal of the American Statistical Association",
        "92",
        "1494–1502",
    ),
    "carpenter2017": Reference(
        (
            "Carpenter, B.",
            _GELMAN,
            "Hoffman, M. D.",
            "Lee, D.",
            "Goodrich, B.",
            "Betancourt, M.",
            "Brubaker, M.",
            "Guo, J.",
            "Li, P.",
            "Riddell, A.",
        ),
        2017,
        "Stan: A probabilistic programming language",
        "Journal of Statistical Software",
        "76",
        "1–32",
        "10.18637/jss.v076.i01",
    ),
    "colonius1994": Reference(
        ("Colonius, H.", "Vorberg, D."),
        1994,
        "Distribution inequalities for parallel models with unlimited capacity",
        _JMP,
        "38",
        "35–58",
    ),
    "fific2010": Reference(
        (_FIFIC, _LITTLE, "Nosofsky, R. M."),
        2010,
        "Logical-rule models of classification response times: A synthesis of mental-architecture, "
        "random-walk, and decision-bound approaches",
        "Psychological Review",
        "117",
        "309–348",
        "10.1037/a0018526",
    ),
    "gondan2010": Reference(
        (_GONDAN,),
        2010,
        "A permutation test for the race model inequality",
        _BRM,
        "42",
        "23–28",
    ),
    "gondan2008": Reference(
        (_GONDAN, "Heckel, A."),
        2008,
        "Testing the race inequality: A simple correction procedure for fast guesses",
        _JMP,
    ),
    "gondan2004": Reference(
        (_GONDAN, "Lange, K.", "Rösler, F.", "Röder, B."),
        2004,
        "The redundant target effect is affected by modality switch costs",
        "Psychonomic Bulletin & Review",
    ),
    "greenhouse1959": Reference(
        ("Greenhouse, S. W.", "Geisser, S."),
        1959,
        "On methods in the analysis of profile data",
        "Psychometrika",
        "24",
        "95–112",
        "10.1007/BF02289823",
    ),
    "grice1984": Reference(
        ("Grice, G. R.", "Canham, L.", "Gwynne, J. W."),
        1984,
        "Absence of a redundant-signals effect in a reaction time task with divided attention",
        "Perception & Psychophysics",
        "36",
        "565–570",
    ),
    "hoffman2014": Reference(
        ("Hoffman, M. D.", _GELMAN),
        2014,
        "The No-U-Turn sampler: Adaptively setting path lengths in Hamiltonian Monte Carlo",
        "Journal of Machine Learning Research",
        "15",
        "1593–1623",
    ),
    "holm1979": Reference(
        ("Holm, S.",),
        1979,
        "A simple sequentially rejective multiple test procedure",
        "Scandinavian Journal of Statistics",
        "6",
        "65–70",
    ),
    "houpt2017": Reference(
        (_HOUPT, _LITTLE),
        2017,
        "Statistical analyses of the resilience function",
        _BRM,
        doi="10.3758/s13428-016-0784-3",
    ),
    "houpt2016": Reference(
        (_HOUPT, "MacEachern, S. N.", "Peruggia, M.", _TOWNSEND, "Van Zandt, T."),
        2016,
        "Semiparametric Bayesian approaches to systems factorial technology",
        _JMP,
        doi="10.1016/j.jmp.2016.02.008",
    ),
    "houpt2010": Reference(
        (_HOUPT, _TOWNSEND),
        2010,
        "The statistical properties of the survivor interaction contrast",
        _JMP,
        "54",
        "446–453",
    ),
    "houpt2012": Reference(
        (_HOUPT, _TOWNSEND),
        2012,
        "Statistical measures for workload capacity analysis",
        _JMP,
        "56",
        "341–355",
        "10.1016/j.jmp.2012.05.004",
    ),
    "howard2021": Reference(
        ("Howard, Z. L.", "Garrett, P.", _LITTLE, _TOWNSEND, "Eidels, A."),
        2021,
        "A show about nothing: No-signal processes in systems factorial technology",
        "Psychological Review",
        "128",
        "187–201",
        "10.1037/rev0000256",
    ),
    "kruschke2018": Reference(
        ("Kruschke, J. K.",),
        2018,
        "Rejecting or accepting parameter values in Bayesian estimation",
        "Advances in Methods and Practices in Psychological Science",
        "1",
        "270–280",
        "10.1177/2515245918771304",
    ),
    "little2015": Reference(
        (_LITTLE, "Eidels, A.", _FIFIC, "Wang, T. S. L."),
        2015,
        "Understanding the influence of distractors on workload capacity",
        _JMP,
        "68–69",
        "25–36",
    ),
    "little2018": Reference(
        (_LITTLE, "Eidels, A.", _FIFIC, "Wang, T. S. L."),
        2018,
        "How do information processing systems deal with conflicting information? Differential predictions "
        "for serial, parallel, and coactive models",
        "Computational Brain & Behavior",
        "1",
        "1–21",
        "10.1007/s42113-018-0001-9",
    ),
    "miller1982": Reference(
        (_MILLER,),
        1982,
        "Divided attention: Evidence for coactivation with redundant signals",
        "Cognitive Psychology",
        "14",
        "247–279",
        "10.1016/0010-0285(82)90010-X",
    ),
    "miller1986": Reference(
        (_MILLER,),
        1986,
        "Timecourse of coactivation in bimodal divided attention",
        "Perception & Psychophysics",
        "40",
        "331–343",
    ),
    "mulligan1980": Reference(
        ("Mulligan, R. M.", "Shaw, M. L."),
        1980,
        "Multimodal signal detection: Independent decisions vs. integration",
        "Perception & Psychophysics",
    ),
    "otto2012": Reference(
        ("Otto, T. U.", "Mamassian, P."),
        2012,
        "Noise and correlations in parallel perceptual decision making",
        "Current Biology",
        "22",
        "1391–1396",
    ),
    "raab1962": Reference(
        ("Raab, D. H.",),
        1962,
        "Statistical facilitation of simple reaction times",
        "Transactions of the New York Academy of Sciences",
        "24",
        "574–590",
    ),
    "seabold2010": Reference(
        ("Seabold, S.", "Perktold, J."),
        2010,
        "Statsmodels: Econometric and statistical modeling with Python",
        "Proceedings of the 9th Python in Science Conference",
        pages="92–96",
        doi="10.25080/Majora-92bf1922-011",
    ),
    "spiegelhalter2002": Reference(
        ("Spiegelhalter, D. J.", "Best, N. G.", "Carlin, B. P.", "van der Linde, A."),
        2002,
        "Bayesian measures of model complexity and fit",
        "Journal of the Royal Statistical Society: Series B",
        "64",
        "583–639",
        "10.1111/1467-9868.00353",
    ),
    "townsend1995": Reference(
        (_TOWNSEND, "Nozawa, G."),
        1995,
        "Spatio-temporal properties of elementary perception: An investigation of parallel, serial and "
        "coactive theories",
        _JMP,
        "39",
        "321–360",
    ),
    "townsend2004": Reference(
        (_TOWNSEND, "Wenger, M. J."),
        2004,
        "A theory of interactive parallel processing: New capacity measures and predictions for a response "
        "time inequality series",
        "Psychological Review",
        "111",
        "1003–1035",
    ),
    "ulrich2007": Reference(
        ("Ulrich, R.", _MILLER, "Schröter, H."),
        2007,
        "Testing the race model inequality: An algorithm and computer programs",
        _BRM,
        "39",
        "291–302",
        "10.3758/BF03193160",
    ),
    "vehtari2017": Reference(
        (_VEHTARI, _GELMAN, "Gabry, J."),
        2017,
        "Practical Bayesian model evaluation using leave-one-out cross-validation and WAIC",
        "Statistics and Computing",
        "27",
        "1413–1432",
        "10.1007/s11222-016-9696-4",
    ),
    "vehtari2021": Reference(
        (_VEHTARI, _GELMAN, "Simpson, D.", "Carpenter, B.", "Bürkner, P.-C."),
        2021,
        "Rank-normalization, folding, and localization: An improved R-hat for assessing convergence of MCMC",
        "Bayesian Analysis",
        "16",
        "667–718",
        "10.1214/20-BA1221",
    ),
    "vehtari2024": Reference(
        (_VEHTARI, "Simpson, D.", _GELMAN, "Yao, Y.", "Gabry, J."),
        2024,
        "Pareto smoothed importance sampling",
        "Journal of Machine Learning Research",
        "25",
        "1–58",
    ),
    "watanabe2010": Reference(
        ("Watanabe, S.",),
        2010,
        "Asymptotic equivalence of Bayes cross validation and widely applicable information criterion in "
        "singular learning theory",
        "Journal of Machine Learning Research",
        "11",
        "3571–3594",
    ),
}
"""In the order of a reference list."""


def cite(*keys: str) -> str:
    return f"({'; '.join(REFERENCES[key].citation for key in keys)})"


def cited_in(text: str) -> dict[str, Reference]:
    return {
        key: reference
        for key, reference in REFERENCES.items()
        if reference.citation in text or reference.citation.replace(", ", " (") in text
    }
