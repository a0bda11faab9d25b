from datetime import timedelta

import pytest
from sqlalchemy import select, update

from sftlab.services import accounts
from sftlab.store.models import Credential, SignInAttempt, User, now
from tests.fixtures import on_both_databases
from tests.harness import csrf_token, sftlab

pytestmark = on_both_databases
PASSWORD = "correct horse battery"


def accept(browser, link, password=PASSWORD):
    return browser.post(
        "/api/v1/invitations/accept", json={"secret": link.rpartition("/")[2], "password": password}
    )


def sign_in(browser, username="ana", password=PASSWORD):
    return browser.post("/api/v1/session", json={"username": username, "password": password})


def joined(lab, owner, username="Ana"):
    invitation = owner.post("/api/v1/members", json={"username": username}).json()
    browser = lab.anonymous()
    assert accept(browser, invitation["url"]).status_code == 200
    browser.headers["X-CSRF-Token"] = csrf_token(browser)
    return invitation["id"], browser


def test_the_owners_link_signs_in_once_and_a_newer_one_replaces_it(lab):
    with lab.sessions() as db:
        old, new = (accounts.entry_path(db, accounts.owner(db)) for _ in range(2))
    browser = lab.anonymous()
    assert browser.get(old).status_code == 404
    cookie = browser.get(new).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert browser.get("/api/v1/me").json()["is_owner"]
    assert lab.anonymous().get(new).status_code == 404
    assert sign_in(lab.anonymous(), "owner", "").status_code == 401


def test_an_invitation_survives_a_preview_and_a_short_password_but_not_its_use(lab, client):
    link = client.post("/api/v1/members", json={"username": "Ana"}).json()["url"]
    browser = lab.anonymous()
    assert "set-cookie" not in browser.get(link).headers
    assert accept(browser, link, "short").status_code == 422
    assert accept(browser, link).json()["username"] == "Ana"
    assert accept(lab.anonymous(), link).status_code == 404
    assert sign_in(lab.anonymous(), " ANA ").status_code == 200
    assert client.post("/api/v1/members", json={"username": "ana"}).status_code == 409


def test_expired_links_and_sessions_stop_working(lab, client):
    _, browser = joined(lab, client)
    link = client.post("/api/v1/members", json={"username": "ben"}).json()["url"]
    with lab.sessions.begin() as db:
        db.execute(update(Credential).where(Credential.expires.is_not(None)).values(expires=now()))
    assert browser.get("/api/v1/me").status_code == 401
    assert accept(lab.anonymous(), link).status_code == 404


def test_no_secret_is_stored_and_a_revoked_token_is_refused(lab, client):
    _, browser = joined(lab, client)
    made = browser.post("/api/v1/tokens", json={"name": "script"}).json()
    script = lab.anonymous(Authorization=f"Bearer {made['token']}")
    assert script.get("/api/v1/me").json()["username"] == "Ana"
    with lab.sessions() as db:
        stored = str([*db.execute(select(Credential.__table__)), *db.execute(select(User.__table__))])
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in (made["token"], PASSWORD, *browser.cookies.values()))
    assert browser.delete(f"/api/v1/tokens/{made['id']}").status_code == 204
    assert script.get("/api/v1/me").status_code == 401


@pytest.mark.slow
def test_guessing_is_paused_for_a_while_and_only_for_the_guesser(lab, client):
    joined(lab, client)
    guesser = lab.anonymous()
    assert [sign_in(guesser, password="wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert sign_in(guesser).status_code == 429
    with lab.sessions() as db:
        assert accounts.sign_in(db, "ana", PASSWORD, "another address").username == "Ana"
        db.execute(update(SignInAttempt).values(created=now() - timedelta(minutes=16)))
        db.commit()
    assert sign_in(guesser).status_code == 200


@pytest.mark.slow
def test_a_new_password_needs_the_old_one_and_signs_other_browsers_out(lab, client):
    _, browser = joined(lab, client)
    other = lab.anonymous()
    sign_in(other)
    change = {"current": "not it", "new": "another long password"}
    assert browser.put("/api/v1/me/password", json=change).status_code == 403
    assert browser.put("/api/v1/me/password", json=change | {"current": PASSWORD}).status_code == 204
    assert (browser.get("/api/v1/me").status_code, other.get("/api/v1/me").status_code) == (200, 401)
    assert sign_in(other, password=change["new"]).status_code == 200


def test_signing_out_ends_the_session_on_the_server(lab, client):
    _, browser = joined(lab, client)
    copy = lab.anonymous()
    copy.cookies.update(dict(browser.cookies))
    assert copy.get("/api/v1/me").status_code == 200
    browser.delete("/api/v1/session")
    assert copy.get("/api/v1/me").status_code == 401


def test_a_reset_ends_every_way_in_but_the_new_link(lab, client):
    member_id, browser = joined(lab, client)
    script = lab.client("Ana")
    link = client.post(f"/api/v1/members/{member_id}/reset").json()["url"]
    assert {one.get("/api/v1/me").status_code for one in (browser, script)} == {401}
    assert sign_in(lab.anonymous()).status_code == 401
    assert accept(lab.anonymous(), link).status_code == 200


def test_removal_ends_access_links_and_jobs_and_erasure_spares_what_was_taken_over(lab, client):
    member_id, browser = joined(lab, client)
    analysis = f"/api/v1/analyses/{browser.post('/api/v1/demos/architectures').json()['id']}"
    browser.patch(analysis, json={"shared_with_lab": True})
    link = browser.post(f"{analysis}/shares").json()["url"]
    assert client.delete(f"/api/v1/members/{member_id}").status_code == 204
    assert browser.get("/api/v1/me").status_code == 401
    assert lab.anonymous().get(link).status_code == 404
    assert client.patch(analysis, json={"name": "Inherited"}).json()["state"] == "cancelled"
    assert client.delete(f"/api/v1/members/{member_id}?erase=true").status_code == 204
    assert client.get(analysis).json()["name"] == "Inherited"
    assert client.delete("/api/v1/members/owner").status_code == 409


def test_a_name_keeps_its_spelling_and_signs_in_under_any_case(lab, client):
    _, browser = joined(lab, client, "Weiß")
    assert "Signed in as Weiß" in browser.get("/account").text
    assert sign_in(lab.anonymous(), "WEISS").json()["username"] == "Weiß"
    assert "named Weiß" in client.post("/api/v1/members", json={"username": "weiss"}).text
    assert browser.patch("/api/v1/me", json={"username": "McWeiß"}).json()["username"] == "McWeiß"
    change = {"current": PASSWORD, "new": "another long password"}
    assert browser.put("/api/v1/me/password", json=change).status_code == 204


@pytest.mark.slow
def test_reset_owner_signs_old_browsers_out_and_only_the_new_link_sets_a_password(lab, client):
    old, new = lab.anonymous(), lab.anonymous()
    with lab.sessions() as db:
        old.get(accounts.entry_path(db, accounts.owner(db)))
    old.headers["X-CSRF-Token"] = csrf_token(old)
    run = sftlab("reset-owner", data_dir=lab.settings.data_dir, database_url=lab.settings.database_url)
    new.get(run.stdout.strip())
    new.headers["X-CSRF-Token"] = csrf_token(new)
    answers = [one.put("/api/v1/me/password", json={"new": PASSWORD}) for one in (old, client, new)]
    assert [answer.status_code for answer in answers] == [401, 403, 204]
    assert "reset on the server" in answers[0].text and "tokens still work" in run.stderr


def test_a_member_is_told_of_a_reset_even_if_the_owner_used_the_link_first(lab, client):
    member_id, browser = joined(lab, client)
    script, told = lab.client("Ana"), "owner reset your access on"
    assert told not in browser.get("/").text
    accept(lab.anonymous(), client.post(f"/api/v1/members/{member_id}/reset").json()["url"])
    link = client.post(f"/api/v1/members/{member_id}/reset").json()["url"]
    for answer in (script.get("/api/v1/me"), browser.get("/", follow_redirects=True), browser.get(link)):
        assert told in answer.text
    accept(browser, link)
    assert told in browser.get("/").text
    with lab.sessions.begin() as db:
        db.execute(update(User).values(access_reset=now() - timedelta(days=8)))
    assert told not in browser.get("/").text and told in browser.get("/account").text


def test_a_second_invitation_is_no_reset(lab, client):
    member_id = client.post("/api/v1/members", json={"username": "Ana"}).json()["id"]
    link = client.post(f"/api/v1/members/{member_id}/reset").json()["url"]
    assert "Welcome to the lab" in lab.anonymous().get(link).text


def test_each_refusal_of_entry_says_what_to_do(lab):
    for headers, way_on in [
        ({}, "Sign in first"),
        ({"Authorization": "Bearer sft_old"}, "Make a new one"),
        ({"X-CSRF-Token": "of a page"}, "Sign in again"),
    ]:
        message = lab.anonymous(**headers).get("/api/v1/me").json()["error"]["message"]
        assert way_on in message and "Bearer" not in message
    assert "copied whole" in lab.anonymous().get("/no/such/page").text


def test_the_owner_keeps_what_a_removed_member_had_shared_until_they_come_back(lab, client):
    ana, ben = lab.client("ana"), lab.client("ben")
    shared, private = (
        f"/api/v1/analyses/{ana.post('/api/v1/demos/architectures').json()['id']}" for _ in "12"
    )
    ana.patch(shared, json={"shared_with_lab": True})
    member = f"/api/v1/members/{ana.get('/api/v1/me').json()['id']}"
    client.delete(member)
    link = client.post(f"{shared}/shares").json()
    client.patch(shared, json={"shared_with_lab": False}).raise_for_status()
    assert (ben.get(shared).status_code, client.get(private).status_code) == (404, 404)
    assert client.get("/api/v1/analyses").json()["total"] == 1
    assert client.delete(f"{shared}/shares/{link['id']}").status_code == 204
    assert lab.anonymous().get(link["url"]).status_code == 404
    client.post(f"{member}/reset")
    assert (client.get(shared).status_code, lab.client("ana").get(shared).status_code) == (404, 200)
