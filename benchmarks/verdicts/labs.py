"""How often an architecture is named for real participants, whose truth is not known."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.paper.data import SHARED
from sftlab.analysis.options import Options
from sftlab.analysis.participant.processes import Comparison
from sftlab.analysis.pipeline import analyze, observe
from sftlab.analysis.records.architecture import RULE
from sftlab.data.dataset import Dataset
from sftlab.data.load import read
from sftlab.report.text import labels
from tests.data.labs import design_file, files


def datasets() -> Iterator[tuple[str, Dataset]]:
    """Those with the four SIC cells."""
    tasks = {"OR": "detection", "AND": "conjunction"}
    yield "Eidels et al. (2015), dots", read(SHARED / "dots" / "dots.csv", unit="ms", design={"tasks": tasks})
    for source, lab, task in (
        ("jhoupt/ColorShape", "colour-shape", None),
        ("knowlabUnimelb/MRCHANGE", "change-detection", "detection"),
        ("robert-cg-johansson/PSYP01-MasterThesis", "audiovisual", "detection"),
    ):
        yield source, read(files(lab), design=design_file(lab), task=task)
    for kind in ("integral", "separable"):
        own = [path for path in files("logical-rules") if kind in path.name]
        yield f"Little et al. (2011, 2013), {kind}", read(own, design=design_file(f"logical-rules-{kind}"))
    yield "Cheng et al., composite faces", read(files("composite-faces"), unit="ms", task="conjunction")


def with_capacity() -> Iterator[tuple[str, Dataset]]:
    """Those, and two that have one salience."""
    yield from datasets()
    words = SHARED / "labs" / "word-pairs" / "ANDsd3.txt"
    yield "shangll/OData_ConvergThink", read(words, design=design_file("word-pairs"))
    ages = [path for path in files("audiovisual-ages") if path.name != "participants.csv"]
    yield "mickcrosse/AVSRT-Autism", read(ages, task="detection")


def faces_dic() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ours with LBA channels, and the authors'. They pooled sessions, and had self-terminating models."""
    dataset = read(files("composite-faces"), unit="ms", task="conjunction")
    theirs, rows = pd.read_csv(SHARED / "reference" / "composite_faces_dic.csv", index_col="subject"), {}
    for key, observed in observe(dataset, Options(sessions="pool")).items():
        found = Comparison.of(observed, "lba", RULE)
        own = (
            i
            for i, model in enumerate(found.models)
            if model.task == "conjunction" and model.self_terminating
        )
        rows[key.subject] = {found.models[i].kind: found.record(i).dic for i in own}
    return pd.DataFrame(rows).T.loc[theirs.index, theirs.columns], theirs


def _faces() -> str:
    ours, theirs = faces_dic()
    same = (ours.idxmin(axis=1) == theirs.idxmin(axis=1)).sum()
    r = np.corrcoef(*(each.sub(each.mean(axis=1), axis=0).to_numpy().ravel() for each in (ours, theirs)))[
        0, 1
    ]
    return f"""On the composite faces, with sessions pooled as the authors did, LBA channels give the
authors' best model by DIC for {same} of {len(ours)} participants. The models' differences in DIC
correlate {r:.2f} with theirs."""


def section(scale: float, seed: int) -> str:
    rows, total = [], Counter()
    for source, dataset in datasets():
        people = [
            f.architecture
            for f in analyze(dataset, Options(sampler="direct")).findings.participants
            if f.architecture
        ]
        said = Counter(labels.architecture(found).word for found in people)
        named = sum(bool(found.named) for found in people)
        total.update(fits=len(people), named=named)
        rows.append([source, len(people), named, ", ".join(f"{n} {word}" for word, n in said.most_common())])
    return f"""## Real participants

One architecture is named in {total["named"]} of {total["fits"]} fits of public data. Each fit is one
participant in one condition, with its task or stopping rule declared. Sources with a slash are on GitHub.

{table(["Source", "Fits", "Named", "Verdicts"], rows)}

{_faces()}"""
