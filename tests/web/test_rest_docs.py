import re
import subprocess
import sys

import pandas as pd
import pytest

from sftlab.planning.simulation import simulate
from tests.harness import environment
from tests.support import ROOT, program


@pytest.mark.parametrize("language", ["bash", "python"])
def test_the_documented_example_runs(server, tmp_path, language):
    (example,) = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/rest.md").read_text(), re.DOTALL)
    simulate(participants=2, trials=40).to_csv(tmp_path / "trials.csv", index=False)
    if language == "bash":
        program("curl")
    command = [program("bash"), "-e"] if language == "bash" else [sys.executable]
    env = environment(url=server.url, token=server.token) | {"no_proxy": "127.0.0.1"}
    subprocess.run([*command, "-c", example], cwd=tmp_path, env=env, check=True, timeout=600)
    participants = pd.read_csv(tmp_path / "participants.csv")
    assert len(participants) == 2 and participants["selective_influence"].notna().all()
