"""Making requests about the same row take turns."""

from sqlalchemy import update
from sqlalchemy.orm import Session

from sftlab.store.models import Draft, Job, User


def lock(db: Session, table: type[Draft | Job | User], row_id: str) -> bool:
    """Hold the row, if it exists, until the transaction ends. SQLite can do that only by an update."""
    touch = update(table).filter_by(id=row_id).values(created=table.created).returning(table.id)
    return db.scalar(touch, execution_options={"synchronize_session": False}) is not None
