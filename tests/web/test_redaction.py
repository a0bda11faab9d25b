"""Everything that a link can fetch, searched for what should have stayed in the lab."""

import io
import json
import re
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import sftlab
from sftlab.data.load import Upload
from sftlab.report.exports import bundle
from tests.web.test_walk import routes

FILE, GONE, RAW, FILTERED, ADDRESS = SECRETS = ("Lastname", "Zebedee", "Quentin", "Ursula", "elm street")
CONDITION = "OR"
WALKED = {
    "",
    *("/files", "/files/{name}", "/findings", "/curves", "/figures", "/figures/{name}"),
    *("/tables", "/tables/{name}", "/workbook", "/text", "/page/{kind}/{name}"),
}


def trials():
    """Small cells with a few errors, and a cell of two trials. Capacity is limited from start to end."""
    frame = sftlab.simulate("serial_and", participants=3, trials=15).assign(Condition=CONDITION)
    frame["Subject"] = np.array(["P1", "P2", "P3"])[frame["Subject"].factorize()[0]]
    frame["RT"] = 1000 * frame["RT"] + np.random.default_rng(1).random(len(frame))
    frame.loc[::23, "Correct"] = 0
    frame["Session"] = 1 + frame.index % 2
    pair = frame[:2].assign(Channel1=0, Channel2=0, Correct=1, RT=[611.123456, 733.654321])
    return pd.concat([frame, pair], ignore_index=True)


@cache
def analysed(model):
    """A timeout of unknown length is censored at the participant's longest RT."""
    frame = trials()
    frame.loc[frame.query("Subject == 'P2' and Channel1 == Channel2 == 1").index[:2], "RT"] = -1
    design = {
        "cleaning": {"timeouts": {"codes": [{"column": "RT", "values": ["-1", "-1.0"]}], "action": "remove"}}
    }
    return sftlab.analyze(
        frame, unit="ms", model=model, design=design, **{"bins": 4} if model == "paper" else {}
    ).result


def stored(client, result, name="bundle.zip"):
    made = client.post("/api/v1/bundles", files={"bundle": (name, bundle.dumps(result))}).raise_for_status()
    return f"/api/v1/analyses/{made.json()['id']}"


def holder(lab, client, path, **choices):
    guest = lab.anonymous()
    guest.params = {"share": client.post(f"{path}/shares", json=choices).json()["secret"]}
    return guest


def as_text(name, data):
    if name.endswith(".parquet"):
        return pd.read_parquet(io.BytesIO(data)).to_csv()
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return "\n".join(as_text(member, archive.read(member)) for member in archive.namelist())
    # Plotly's own code, which ends report.html, is full of numbers and words.
    return data.decode(errors="replace").partition("<script>/**")[0]


def everything(guest, path, subject="P1"):
    """The text of every answer, by its address."""
    found = {}

    def fetch(address, **query):
        response = guest.get(address, params={**guest.params, **query})
        assert response.status_code in (200, 422), (address, response.text)
        found[f"{address} {query}"] = as_text("", response.content)
        return response

    who = {"subject": subject, "condition": CONDITION}
    for part in ("", "/findings", "/workbook", "/text", "/page/participant/1", "/page/tile/1"):
        fetch(path + part)
    fetch(path.removeprefix("/api/v1"))
    for tab in ("overlay", "group", "tables", "text", "files"):
        fetch(f"{path}/page/tab/{tab}")
    for file in fetch(f"{path}/files").json()["items"]:
        fetch(file["url"])
    for table in fetch(f"{path}/tables").json():
        fetch(f"{path}/tables/{table['name']}")
        fetch(f"{path}/page/table/{table['name']}", **who)
    for source in ("posterior", "empirical"):
        fetch(f"{path}/curves", source=source, band="none")
        for figure in fetch(f"{path}/figures").json():
            view = {"source": source, "band": "none"} | ({} if "fpca" in figure["name"] else who)
            fetch(f"{path}/figures/{figure['name']}", format="json", **view)
            fetch(f"{path}/page/plots/{figure['name']}", **view)
    return found


def test_the_walk_knows_every_route_that_reads_an_analysis(lab):
    prefix = "/api/v1/analyses/{analysis_id}"
    reads = {route.path for route in routes(lab.app) if route.method == "GET" and prefix in route.path}
    closed_to_links = {"/shares", "/provisional/page/shell", "/provisional/page/{kind}/{name}"}
    assert reads == {prefix + part for part in WALKED | closed_to_links}


def exact_rts(text):
    """The RTs that stand in a text to nine digits, which no other number does by chance."""
    numbers = np.array(re.findall(r"\d+\.\d{5,}", text), float)
    return set(np.intersect1d(numbers.round(6), trials()["RT"].round(6)))


@pytest.mark.parametrize("model", ["none", "smooth", pytest.param("paper", marks=pytest.mark.slow)])
def test_nothing_behind_a_results_only_link_holds_an_exact_rt(lab, client, model):
    path = stored(client, analysed(model))
    assert exact_rts(client.get(f"{path}/curves").text)
    assert model == "none" or exact_rts(client.get(f"{path}/files/participants.csv").text)
    shown = everything(holder(lab, client, path, names=True), path)
    assert {address: rts for address, text in shown.items() if (rts := exact_rts(text))} == {}
    assert any("Observed RT, smoothed" in text for text in shown.values()) == (model != "none")


@pytest.mark.slow
def test_a_figure_is_the_same_whichever_trials_gave_the_same_means(lab, client):
    """Figures round their numbers, so a search for exact RTs could miss them there."""
    result = analysed("smooth")
    frame = result.dataset.trials.copy()
    cell = frame.query("subject == 'P1' and channel1 == 2 and channel2 == 2").sort_values("rt")
    frame.loc[cell.index[:5], "rt"] = np.exp(np.log(cell["rt"][:5]).mean()) * np.exp(np.arange(-2, 3) / 1e4)
    twin = replace(result, dataset=replace(result.dataset, trials=frame))

    def figures(result, **choices):
        path = stored(client, result)
        guest, view = holder(lab, client, path, **choices), {"subject": "P1", "condition": CONDITION}
        view |= {"source": "empirical", "band": "none", **guest.params}
        names = ("qq", "prior_hazard", "survivor", "sic", "capacity")
        return [guest.get(f"{path}/page/plots/{name}", params=view).raise_for_status().text for name in names]

    assert figures(result) == figures(twin)
    assert figures(result, trials=True)[0] != figures(twin, trials=True)[0]


def test_a_link_gives_the_labs_tests_and_means_but_not_those_of_two_trials(lab, client):
    path = stored(client, analysed("smooth"))
    guest = holder(lab, client, path)
    for name in ("participants.csv", "classical.csv"):
        tables = (pd.read_csv(io.BytesIO(one.get(f"{path}/files/{name}").content)) for one in (client, guest))
        pd.testing.assert_frame_equal(*(each.filter(regex="^(?!mic_limit|note)") for each in tables))
    own, shown = (pd.DataFrame(one.get(f"{path}/tables/cells").json()) for one in (client, guest))
    pair = own["trials"] == 2
    assert own[pair]["sd_rt"].notna().item() and shown[pair][["mean_rt", "sd_rt"]].isna().all(axis=None)
    pd.testing.assert_frame_equal(own[~pair], shown[~pair])


@cache
def named():
    """A study with a name in every place that can hold one."""
    frame = trials().assign(Address="campus")
    others = [frame[:30].assign(Subject=GONE), frame[:30].assign(Subject=FILTERED)]
    others.append(frame[:30].assign(Subject="P9", Address=ADDRESS))
    frame = pd.concat([frame.replace({"Subject": {"P2": RAW}}), *others], ignore_index=True)
    frame.loc[3, "RT"] = np.nan
    files = [
        Upload(f"Firstname_{FILE}.csv", frame.to_csv(index=False).encode()),
        Upload(f"{FILE} again.csv", frame[:5].to_csv(index=False).encode()),
    ]
    filters = [
        {"where": [{"column": "Subject", "values": [FILTERED]}]},
        {"where": [{"column": "Address", "values": [ADDRESS]}]},
        {"where": [{"column": "RT", "operator": ">", "values": ["1500"]}], "reason": f"asleep, like {GONE}"},
        {"where": [{"column": "RT", "operator": "<", "values": ["1"]}], "reason": "a stuck key"},
    ]
    cleaning = {"exclude_files": [files[1].name], "exclude_participants": [GONE], "filters": filters}
    design = {"participant": {"columns": "Subject", "values": {RAW: "P2"}}, "cleaning": cleaning}
    design["session"] = {"columns": "(file)", "pattern": f"_({FILE})"}
    return sftlab.analyze(files, design=design, unit="ms", model="none")


def secrets_in(*texts):
    return {secret for secret in SECRETS for text in texts if secret.lower() in text.lower()}


@pytest.mark.slow
def test_names_pass_through_a_link_only_if_the_sharer_chose_so(lab, client):
    path = stored(client, named().result, f"{FILE}.zip")
    guest = holder(lab, client, path, trials=True)
    assert secrets_in(*everything(guest, path).values()) == set()
    assert guest.get(f"{path}/files/bundle.zip", params={**guest.params, "names": True}).status_code == 403

    trusted = holder(lab, client, path, trials=True, names=True)
    whole = trusted.get(f"{path}/files/bundle.zip", params={**trusted.params, "names": True})
    assert secrets_in(as_text("", whole.content)) == set(SECRETS)
    assert FILE in trusted.get(path).json()["name"]
    assert FILE in client.get(path.removeprefix("/api/v1")).text.partition("About this analysis")[2]


def test_exported_files_keep_trials_counts_and_checksums_and_names_only_when_asked(client, tmp_path):
    analysis = named()
    path = stored(client, analysis.result)
    for keep in (False, True):
        for file in analysis.save(tmp_path, keep_names=keep):
            served = client.get(f"{path}/files/{file.name}", params={"names": keep}).content
            for data in (file.read_bytes(), served):
                found = secrets_in(as_text("", data))
                assert keep or not found, file.name
                assert (FILE in found) == (keep and file.stem in ("report", "bundle")), file.name
        before, after = analysis.result.dataset, sftlab.load(tmp_path).result.dataset
        pd.testing.assert_frame_equal(before.trials, after.trials)
        assert list(before.reasons().values()) == list(after.reasons().values())
        assert [each.sha256 for each in before.sources] == [each.sha256 for each in after.sources]
        assert after.design.cleaning.filters[3].reason == "a stuck key"


@pytest.mark.parametrize(
    ("file", "name", "shown"),
    [
        (f"{FILE}.csv", "", "Shared analysis"),
        (FILE, "", "Shared analysis"),
        (f"Firstname_{FILE}.csv", f"Firstname {FILE}, day 2", "Shared analysis"),
        (f"{FILE}.csv", "Experiment 2.1", "Experiment 2.1"),
    ],
)
def test_a_name_taken_from_a_file_is_withheld_also_before_there_is_a_result(lab, client, file, name, shown):
    parts = {"files": {"files": (file, trials().to_csv(index=False))}}
    made = client.post(
        "/api/v1/analyses", **parts, data={"name": name, "options": json.dumps({"unit": "ms"})}
    )
    path = f"/api/v1/analyses/{made.json()['id']}"
    guest = holder(lab, client, path)
    assert guest.get(path).json()["name"] == shown
    page = guest.get(path.removeprefix("/api/v1")).text
    assert shown in page and FILE not in page
