"""The verdicts that a draft's choices lead to, and how they differ from those of the choices before."""

import hashlib
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from sftlab.analysis import pipeline
from sftlab.analysis.options import NO_MODEL, Options
from sftlab.core.keys import Key
from sftlab.data.dataset import Dataset
from sftlab.report.text import labels
from sftlab.services import drafts
from sftlab.store.models import Draft

MOST_FITS = 24
"""A fit is one participant in one condition."""
MOST_TRIALS = 60_000

_USED_OPTIONS = {"alpha", "sic_alpha", "sessions", "seed", "errors", "prior_scale"}
_NO_VERDICT = "no verdict"


class Verdict(BaseModel):
    question: str
    answer: str
    tone: labels.Tone
    was: str | None = Field(None, description="The answer under the previous choices, if it was another.")


class Judged(BaseModel):
    subject: str
    condition: str
    verdicts: list[Verdict]


class VerdictPreview(BaseModel):
    """No result: it is not kept, and a verdict near its threshold may differ in the analysis."""

    provisional: Literal[True] = True
    revision: int = Field(description="That of the draft which it was made from.")
    method: Literal["direct", "classical"] = Field(
        description="The smooth model by the direct sampler, or the classical tests if no model is chosen."
    )
    trials: int = Field(description="How many the whole study would use.")
    fits: int = Field(description="The study's participants, counted once in each of their conditions.")
    participants: list[Judged] = Field(description="All of the `fits`, or in a large study a sample.")
    previous_trials: int | None = Field(None, description="`trials` in the last preview of other choices.")
    compared: int = Field(0, description="How many of `participants` were in that preview too.")


class _Kept(BaseModel):
    """`meanings` are the verdicts in a form that ignores the order in which architectures are listed."""

    choices: str
    preview: VerdictPreview
    meanings: list[dict[str, list[str]]]


def sample(dataset: Dataset) -> set[Key]:
    """Whole participants within the limits, or as many of the first one's conditions as they allow.

    They are taken in an order that depends on their names alone, so that other choices meet the same people.
    """
    keys = sorted(dataset.groups, key=lambda key: hashlib.sha256(key.subject.encode()).digest())
    chosen, trials = {keys[0]}, 0
    for key in keys:
        trials += sum(len(cell.rt) for cell in dataset.groups[key].values())
        if len(chosen) == MOST_FITS or trials > MOST_TRIALS:
            return {each for each in chosen if each.subject != key.subject} or chosen
        chosen.add(key)
    return chosen


def _quick(options: Options) -> Options:
    model = {"model": NO_MODEL} if options.model == NO_MODEL else {"sampler": "direct"}
    return Options.model_validate(options.model_dump(include=_USED_OPTIONS) | model)


def _made(dataset: Dataset, options: Options, choices: str) -> _Kept:
    people, meanings = [], []
    for finding, classical in pipeline.judge_some(dataset, options, sample(dataset)):
        key, found = finding.key, labels.of(finding, classical)
        own = {question: label for question, label in zip(labels.QUESTIONS, found, strict=True) if label}
        said = [Verdict(question=name, answer=str(label), tone=label.tone) for name, label in own.items()]
        people.append(Judged(subject=key.subject, condition=key.condition, verdicts=said))
        meanings.append({name: [label.word, *sorted(label.architectures)] for name, label in own.items()})
    preview = VerdictPreview(
        revision=0,
        method="classical" if options.model == NO_MODEL else "direct",
        trials=len(dataset.trials),
        fits=len(dataset.groups),
        participants=people,
    )
    return _Kept(choices=choices, preview=preview, meanings=meanings)


def _mark_changes(new: _Kept, old: _Kept) -> None:
    before = {
        (own.subject, own.condition): ({each.question: each.answer for each in own.verdicts}, meant)
        for own, meant in zip(old.preview.participants, old.meanings, strict=True)
    }
    new.preview.previous_trials = old.preview.trials
    for own, means in zip(new.preview.participants, new.meanings, strict=True):
        if (own.subject, own.condition) not in before:
            continue
        answers, meant = before[own.subject, own.condition]
        new.preview.compared += 1
        lost = [question for question in meant if question not in means]
        own.verdicts += [Verdict(question=question, answer=_NO_VERDICT, tone="open") for question in lost]
        for verdict in own.verdicts:
            if means.get(verdict.question) != meant.get(verdict.question):
                verdict.was = answers.get(verdict.question, _NO_VERDICT)


def preview(db: Session, draft: Draft) -> VerdictPreview:
    """Asked again with the same files and choices, it gives the same answer without fitting."""
    drafts.require_settled(draft)
    rows, options = drafts.rows_of(db, draft), _quick(drafts.options_of(draft))
    revision, stored = drafts.revision_of(draft), draft.state.get("verdicts")
    settings = drafts.design_of(draft).dumps() + options.model_dump_json()
    # The connection is freed for the time of the fit.
    db.commit()
    choices = hashlib.sha256(settings.encode() + rows.dumps()).hexdigest()
    kept = old = _Kept.model_validate(stored) if stored else None
    if kept is None or kept.choices != choices:
        kept = _made(drafts.dataset_of(draft, rows), options, choices)
        if old:
            _mark_changes(kept, old)
        drafts.keep_aside(db, draft, verdicts=kept.model_dump(mode="json"))
    return kept.preview.model_copy(update={"revision": revision})
