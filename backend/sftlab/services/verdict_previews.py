"""The verdicts that a draft's choices lead to, and how they differ from those of the choices before."""

import hashlib
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from sftlab.analysis import pipeline
from sftlab.analysis.options import NO_MODEL, Options
from sftlab.analysis.participant.verdicts import answers
from sftlab.analysis.records.answers import Answer, Answers, Question, changes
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
    """`answers` are those of the preview's participants."""

    choices: str
    preview: VerdictPreview
    answers: list[Answers]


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


def _verdict(question: Question, answer: Answer | None) -> Verdict:
    label = labels.label(question, answer) if answer else labels.VerdictLabel(_NO_VERDICT, "open")
    return Verdict(question=labels.TITLES[question], answer=str(label), tone=label.tone)


def _made(dataset: Dataset, options: Options, choices: str) -> _Kept:
    people, given = [], []
    for finding, classical in pipeline.judge_some(dataset, options, sample(dataset)):
        given.append(own := answers.of_participant(finding, classical))
        said = [_verdict(question, answer) for question, answer in own.items()]
        people.append(Judged(subject=finding.subject, condition=finding.condition, verdicts=said))
    preview = VerdictPreview(
        revision=0,
        method="classical" if options.model == NO_MODEL else "direct",
        trials=len(dataset.trials),
        fits=len(dataset.groups),
        participants=people,
    )
    return _Kept(choices=choices, preview=preview, answers=given)


def _mark_changes(new: _Kept, old: _Kept) -> None:
    before = {
        (own.subject, own.condition): each
        for own, each in zip(old.preview.participants, old.answers, strict=True)
    }
    new.preview.previous_trials = old.preview.trials
    for own, now in zip(new.preview.participants, new.answers, strict=True):
        if (earlier := before.get((own.subject, own.condition))) is not None:
            new.preview.compared += 1
            was = {each: _verdict(each, earlier.get(each)).answer for each in changes(earlier, now)}
            own.verdicts = [
                _verdict(each, now.get(each)).model_copy(update={"was": was.get(each)}) for each in now | was
            ]


def preview(db: Session, draft: Draft) -> VerdictPreview:
    """Asked again with the same files and choices, it gives the same answer without fitting."""
    drafts.require_settled(draft)
    rows, options = drafts.rows_of(db, draft), _quick(drafts.options_of(draft))
    revision, stored = drafts.revision_of(draft), draft.state.get("verdicts")
    settings = drafts.design_of(draft).dumps() + options.model_dump_json()
    # The connection is freed for the time of the fit.
    db.commit()
    choices = hashlib.sha256(settings.encode() + rows.dumps()).hexdigest()
    kept = old = _Kept.model_validate(stored) if stored and "answers" in stored else None
    if kept is None or kept.choices != choices:
        kept = _made(drafts.dataset_of(draft, rows), options, choices)
        if old:
            _mark_changes(kept, old)
        drafts.keep_aside(db, draft, verdicts=kept.model_dump(mode="json"))
    return kept.preview.model_copy(update={"revision": revision})
