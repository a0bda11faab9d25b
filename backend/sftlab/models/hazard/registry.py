"""The hazard models, by name."""

from typing import Any

from sftlab.models.hazard.base import Model
from sftlab.models.hazard.paper.model import PaperModel
from sftlab.models.hazard.smooth.model import SmoothModel

MODELS: dict[str, Model[Any]] = {model.name: model for model in (SmoothModel(), PaperModel())}
DEFAULT = SmoothModel.name
