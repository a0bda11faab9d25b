"""The service for tests: in this process (`lab`), as `sftlab serve` (`server`), and in a browser (`page`)."""

from contextlib import contextmanager

import pytest

from tests import harness
from tests.support import program

on_both_databases = pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


class Lab:
    """The real application and database, with jobs run on request in real job processes."""

    def __init__(self, folder, **settings):
        from sftlab.settings import Settings
        from sftlab.web.app import create_app

        self.settings = Settings(**{"data_dir": folder, "database_url": None, "broker_url": None, **settings})
        self.app = create_app(self.settings)
        self.sessions = self.app.state.service.sessions

    def anonymous(self, **headers):
        from fastapi.testclient import TestClient

        return TestClient(self.app, self.settings.address, headers=headers, follow_redirects=False)

    def client(self, username="owner"):
        from sftlab.services import accounts, credentials

        with self.sessions() as db:
            accounts.owner(db)
            known = {user.username: user for user in accounts.members(db)}
            user = known.get(username) or accounts.invite(db, username)[0]
            return self.anonymous(Authorization=f"Bearer {credentials.issue(db, user, 'token')[1]}")

    def work(self):
        from sftlab.worker.child import start_fork_server
        from sftlab.worker.runner import Runner

        start_fork_server()
        Runner(self.settings, self.sessions).work()

    def analysis(self, client, frame=None, **options):
        """The id of a finished analysis."""
        from sftlab.planning.simulation import simulate

        frame = simulate(trials=40) if frame is None else frame
        analysis_id = harness.submit(client, frame, **{"model": "none", **options})
        self.work()
        found = client.get(f"/api/v1/analyses/{analysis_id}").json()
        assert found["state"] == "succeeded", found
        return analysis_id

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.sessions.kw["bind"].dispose()


@pytest.fixture(scope="session")
def postgres():
    if not harness.Postgres.programs():
        pytest.skip("PostgreSQL is not installed")
    with harness.Postgres() as cluster:
        yield cluster


@pytest.fixture
def database_url(request):
    """SQLite, unless the test is marked `on_both_databases`."""
    if getattr(request, "param", "sqlite") == "postgresql":
        return request.getfixturevalue("postgres").new_database()
    return None


@pytest.fixture
def lab(tmp_path, database_url):
    with Lab(tmp_path / "data", database_url=database_url) as made:
        yield made


@pytest.fixture
def client(lab):
    return lab.client()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with harness.Server(tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    """Closed after each module, since Playwright's event loop would get in the way of other tests' own."""
    executable = program("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=harness.QUIET_BROWSER)


@contextmanager
def watched_page(browser, url, **context_options):
    """A page that fails its test on a script error, a blocked resource or a request to another host."""
    context = browser.new_context(
        base_url=url, **{"viewport": {"width": 1280, "height": 900}, **context_options}
    )
    context.set_default_timeout(60_000)
    faults, local = [], (url, "data:", "blob:")
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    context.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    try:
        yield context.new_page()
    finally:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def owner_cookies(server):
    with server.client() as visitor:
        visitor.get(server.link)
        return [{"name": name, "value": value, "url": server.url} for name, value in visitor.cookies.items()]


@pytest.fixture
def page(browser, server, owner_cookies):
    with watched_page(browser, server.url) as opened:
        opened.context.add_cookies(owner_cookies)
        yield opened


@pytest.fixture
def guest(browser, server):
    with watched_page(browser, server.url) as opened:
        yield opened
