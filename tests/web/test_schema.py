"""Requests generated from the OpenAPI description, valid and not, never make the server fail."""

import hypothesis
import pytest
import schemathesis
from schemathesis import checks

from tests.fixtures import on_both_databases

pytestmark = pytest.mark.slow

EXAMPLES = 8


@on_both_databases
def test_schemathesis_finds_no_server_error(lab, client):
    analysis_id = lab.analysis(client)
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    operations = [found.ok() for found in schema.get_all_operations()]
    # Deleting comes last, so that the other routes meet a real analysis.
    operations.sort(key=lambda operation: operation.method == "delete")
    statuses = set()
    for operation in operations:
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @hypothesis.given(hypothesis.strategies.one_of(modes), hypothesis.strategies.booleans())
        @hypothesis.settings(max_examples=EXAMPLES, suppress_health_check=list(hypothesis.HealthCheck))
        def attempt(case, made_up):
            if "analysis_id" in (case.path_parameters or {}) and not made_up:
                case.path_parameters["analysis_id"] = analysis_id
            authorization = {"Authorization": client.headers["Authorization"]}
            response = case.call(app=lab.app, base_url=lab.settings.address, headers=authorization)
            case.validate_response(response, checks=[checks.not_a_server_error])
            statuses.add(response.status_code)
            if response.status_code >= 400:
                assert set(response.json()["error"]) == {"code", "message", "problems"}

        attempt()
    assert {200, 201, 404, 422} <= statuses
