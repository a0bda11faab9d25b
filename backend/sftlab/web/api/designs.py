"""Saved designs."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict

from sftlab.data.design import Design
from sftlab.services import designs
from sftlab.web.access import Db, Member
from sftlab.web.schemas import Input, Name, Paged, Paging

router = APIRouter(tags=["importing"])


class DesignIn(Input):
    name: Name
    design: Design


class DesignOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    created: datetime
    design: Design


@router.get("/designs")
def list_designs(user: Member, db: Db, window: Paging) -> Paged[DesignOut]:
    return Paged[DesignOut].of(map(DesignOut.model_validate, designs.saved(db, user)), window)


@router.post("/designs", status_code=201)
def save_design(
    body: DesignIn,
    user: Member,
    db: Db,
    reuse: Annotated[bool, Query(description="Add nothing if this design is saved under this name.")] = False,
    replace: Annotated[bool, Query(description="Replace a design that has this name.")] = False,
) -> DesignOut:
    return DesignOut.model_validate(
        designs.save(db, user, body.name, body.design, reuse=reuse, replace=replace)
    )


@router.get("/designs/{design_id}")
def get_design(design_id: str, user: Member, db: Db) -> DesignOut:
    return DesignOut.model_validate(designs.find(db, user, design_id))


@router.delete("/designs/{design_id}", status_code=204)
def delete_design(design_id: str, user: Member, db: Db) -> None:
    designs.remove(db, user, design_id)
