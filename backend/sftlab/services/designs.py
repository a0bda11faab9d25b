"""Designs that a member has saved for the next batch of files."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from sftlab.data.design import Design
from sftlab.services.locks import lock
from sftlab.services.refusals import Conflict, NotFound
from sftlab.store.models import SavedDesign, User


def saved(db: Session, user: User) -> Sequence[SavedDesign]:
    return db.scalars(
        select(SavedDesign).filter_by(owner_id=user.id).order_by(SavedDesign.created.desc())
    ).all()


def find(db: Session, user: User, design_id: str) -> SavedDesign:
    if found := db.scalar(select(SavedDesign).filter_by(id=design_id, owner_id=user.id)):
        return found
    raise NotFound("You have no saved design at this address.")


def save(db: Session, user: User, name: str, design: Design, *, reuse: bool, replace: bool) -> SavedDesign:
    """A name has one design. With `reuse`, saving that again adds nothing; `replace` puts another in its
    place."""
    lock(db, User, user.id)
    row = next((each for each in saved(db, user) if each.name.casefold() == name.casefold()), None)
    if row and not (replace or (reuse and row.design == design.document())):
        raise Conflict(f"You have a saved design named {row.name} already.")
    row = row or SavedDesign(owner_id=user.id, name=name)
    row.design = design.document()
    db.add(row)
    db.commit()
    return row


def remove(db: Session, user: User, design_id: str) -> None:
    db.delete(find(db, user, design_id))
    db.commit()
