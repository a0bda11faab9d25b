"""The hazard models, by name."""

from typing import Any

from sftlab.models.base import Model
from sftlab.models.paper.model import PaperModel
from sftlab.models.smooth.model import SmoothModel

MODELS: dict[str, Model[Any]] = {model.name: model for model in (SmoothModel(), PaperModel())}
DEFAULT = SmoothModel.name
