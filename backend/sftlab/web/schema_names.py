"""The names of the OpenAPI schemas, on which generated clients rely.

Classes that share a name are told apart by their modules, so a move would rename them.
"""

import json
from typing import Any

_RELEASED = {
    "sftlab__analysis__records__findings__Population": "sftlab__analysis__verdicts__findings__Population",
}


def as_released(document: dict[str, Any]) -> dict[str, Any]:
    text = json.dumps(document)
    for generated, released in _RELEASED.items():
        text = text.replace(generated, released)
    return json.loads(text)
