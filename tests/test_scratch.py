import signal
import subprocess
import sys

from sftlab import scratch

KILLED = """
import os, signal, sys
from sftlab import scratch
with scratch.folder("job-", sys.argv[1]) as folder:
    (folder / "draws.csv").touch()
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_sweep_takes_a_killed_process_folder_and_no_other(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path]).returncode == -signal.SIGKILL
    assert len(list(tmp_path.glob("job-*/draws.csv"))) == 1
    (other := tmp_path / "other").mkdir()
    (other / "kept.csv").touch()
    (link := tmp_path / "job-link").symlink_to(other)
    with scratch.folder("job-", str(tmp_path)) as live:
        scratch.sweep("job-", str(tmp_path))
        assert set(tmp_path.iterdir()) == {live, other, link}
    assert not live.exists() and (other / "kept.csv").exists()
