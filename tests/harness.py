"""Real processes for tests and benchmarks: `sftlab serve`, workers, Redis, PostgreSQL and nginx."""

import json
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
import psycopg

from sftlab.models.stan import toolchain

SFTLAB = str(Path(sys.executable).with_name("sftlab"))
QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def until(condition, seconds=120):
    """The first true value of `condition()`. The limit only turns a hang into a failure."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def environment(**settings):
    """Ours, without any service settings of the developer's own."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("SFTLAB_") or k == "SFTLAB_CACHE_DIR"}
    return kept | {
        f"SFTLAB_{name.upper()}": str(value) for name, value in settings.items() if value is not None
    }


def sftlab(*arguments, **settings):
    command = [SFTLAB, *map(str, arguments)]
    return subprocess.run(command, env=environment(**settings), capture_output=True, text=True, timeout=300)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def submit(client, frame, name="trials.csv", **options):
    files = {"files": (name, frame.to_csv(index=False))}
    response = client.post("/api/v1/analyses", files=files, data={"options": json.dumps(options)})
    assert response.status_code == 202, response.text
    return response.json()["id"]


class Process:
    """A program in a folder of its own, which also holds its log and its temporary files."""

    def __init__(self, folder, command, **settings):
        self.folder, self.command, self.settings = Path(folder), command, settings
        (self.folder / "tmp").mkdir(parents=True, exist_ok=True)
        self.start()

    def start(self):
        env = environment(**self.settings) | {"TMPDIR": str(self.folder / "tmp")}
        with (self.folder / "log").open("a") as log:
            self.process = psutil.Popen(self.command, env=env, cwd=self.folder, stdout=log, stderr=log)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def descendants(self, word=""):
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found += [child] if word in " ".join(child.cmdline()) and alive(child) else []
        return found

    def stop(self, number=signal.SIGINT):
        if self.process.poll() is None:
            self.process.send_signal(number)
            try:
                self.process.wait(30)
            except psutil.TimeoutExpired:
                self.process.kill()
                raise

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.stop()


class Server(Process):
    """`sftlab serve`. `http` is a client with the owner's token, and `link` the one-time link it printed."""

    def __init__(self, folder, *options, **settings):
        settings = {"data_dir": Path(folder) / "data", "port": free_port(), **settings}
        self.url = f"http://127.0.0.1:{settings['port']}"
        super().__init__(folder, [SFTLAB, "serve", "--no-browser", *options], **settings)
        until(lambda: "sftlab is at" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.token = sftlab("token", "create", **settings).stdout.strip()
        self.http = self.client(self.token)
        assert self.http.get("/healthz").status_code == 200
        self.link = next(iter(re.findall(r"http\S+/enter/\S+", self.log)), None)

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def member(self, username):
        """A client for a new member, who joins as a person would."""
        link = self.http.post("/api/v1/members", json={"username": username}).json()["url"]
        with self.client() as browser:
            acceptance = {"secret": link.rpartition("/")[2], "password": "a long enough password"}
            browser.post("/api/v1/invitations/accept", json=acceptance).raise_for_status()
            csrf = {"X-CSRF-Token": csrf_token(browser)}
            return self.client(
                browser.post("/api/v1/tokens", json={"name": "t"}, headers=csrf).json()["token"]
            )

    def submit(self, frame, **options):
        return submit(self.http, frame, **options)

    def state(self, analysis_id):
        """Empty while the server or its database is restarting."""
        with suppress(httpx2.TransportError):
            response = self.http.get(f"/api/v1/analyses/{analysis_id}")
            return {} if response.status_code == 503 else response.raise_for_status().json()
        return {}

    def wait(self, analysis_id, states=("succeeded", "failed", "cancelled")):
        def reached():
            time.sleep(0.08)
            return (found := self.state(analysis_id)).get("state") in states and found

        return until(reached, 600)


def csrf_token(client):
    return re.search(r'data-csrf="(\w+)"', client.get("/account").text)[1]


class Redis(Process):
    def __init__(self, folder):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        super().__init__(
            folder, [toolchain.redis_server(), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        )
        until(lambda: listening(port))


class Proxy(Process):
    """nginx, serving HTTPS on `port` under a new certificate, with the directives of one `location`."""

    def __init__(self, folder, nginx, port, location):
        folder.mkdir()
        request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=localhost"
        command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=folder / "certificate.pem")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (folder / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                access_log off; {" ".join(f"{kind}_temp_path tmp/{kind};" for kind in kinds)}
                server {{
                    listen 127.0.0.1:{port} ssl;
                    ssl_certificate certificate.pem; ssl_certificate_key key.pem;
                    {location}
                }}
            }}"""
        )
        super().__init__(folder, [nginx, "-e", "stderr", "-p", str(folder), "-c", "nginx.conf"])
        until(lambda: listening(port) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log


class Postgres:
    """A throwaway cluster. PostgreSQL refuses to run as root, so root runs it as `nobody`."""

    @staticmethod
    def programs():
        found = [
            shutil.which("pg_ctl"),
            *sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), reverse=True),
        ]
        return next((Path(path).resolve().parent for path in found if path), None)

    def __init__(self):
        self.folder, self.port, self.made = tempfile.mkdtemp(prefix="sftlab-pg-", dir="/tmp"), free_port(), 0
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--username=sftlab", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.control("start")

    def _run(self, program, *arguments):
        command = [self.programs() / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def control(self, action, mode="immediate"):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self._run("pg_ctl", action, "--wait", "-m", mode, "-l", f"{self.folder}/log", "-o", options)

    def new_database(self):
        self.made += 1
        server = f"postgresql://sftlab@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE lab{self.made}")
        return f"{server}/lab{self.made}"

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.control("stop")
        shutil.rmtree(self.folder)
