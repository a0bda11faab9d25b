"""The manual as it is served: nothing in it, and nothing that points into it, is dead."""

import re
import tomllib
from html.parser import HTMLParser
from urllib.parse import urldefrag

import pytest
from markdown_it import MarkdownIt

from sftlab.api.analysis import Analysis
from sftlab.assets import DOCS, FRONTEND
from sftlab.report.exports import bundle
from sftlab.report.page import offline
from sftlab.report.page.result_page import TABS
from sftlab.report.topics import TOPICS
from sftlab.web import manual
from tests.fixtures import Lab
from tests.report import study
from tests.support import ROOT

SITE = "https://lab.example"
BASE = "/sft/manual"


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.ids, self.links, self.helps, self.images = [], [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.ids += [found["id"]] if "id" in found else []
        if tag == "a" and "href" in found:
            self.links.append(found["href"])
            self.helps += [found["href"]] * (found.get("class") == "help")
        elif tag == "img":
            self.images.append(found["src"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("manual"), public_url=f"{SITE}/sft") as lab:
        yield lab


@pytest.fixture(scope="module")
def pages(site):
    """Every page under a sub-path, as someone with no account gets it."""
    visitor = site.anonymous()
    addresses = [BASE, *(f"{BASE}/{path.stem}" for path in DOCS.glob("*.md"))]
    return {each: Markup(visitor.get(SITE + each).raise_for_status().text) for each in addresses}


def dead(links, pages, here=None):
    places = ((link, *urldefrag(link)) for link in links)
    return [
        link
        for link, page, anchor in places
        if (page or here) not in pages or (anchor and anchor not in pages[page or here].ids)
    ]


def test_no_link_or_anchor_is_dead(pages):
    found = {}
    for address, page in pages.items():
        assert len(set(page.ids)) == len(page.ids), address
        inside = [link for link in page.links if link != "/sft/" and not link.startswith("https://")]
        found[address] = dead(inside, pages, address)
    assert {address: links for address, links in found.items() if links} == {}
    wrong = [f"{BASE}/tasks#nothing", f"{BASE}/nothing", "/manual/tasks"]
    assert dead([*wrong, f"{BASE}/tasks#the-task"], pages) == wrong


def test_every_image_is_served_and_every_figure_is_used(site, pages):
    shown = {image for page in pages.values() for image in page.images if "/static/" not in image}
    assert shown == {f"{BASE}/figures/{path.name}" for path in (DOCS / "figures").iterdir()}
    for image in shown:
        response = site.anonymous().get(SITE + image)
        assert response.headers["content-type"] == "image/png" and response.content.startswith(b"\x89PNG")


def test_the_navigation_and_the_readme_reach_every_page(pages):
    names = set(manual.sources()) - {manual.INDEX}
    assert sorted(name for part in manual.contents().values() for name in part) == sorted(names)
    assert {f"{BASE}/{name}" for name in names} <= set(pages[f"{BASE}/glossary"].links)
    assert names <= set(re.findall(r"\(docs/([\w-]+)\.md\)", (ROOT / "README.md").read_text()))


def test_links_between_the_manual_and_the_repository_hold(pages):
    """Those that leave docs/ are plain text when served, and links when the files are read in a checkout."""
    for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md")):
        written = Markup(MarkdownIt().render(path.read_text(encoding="utf-8")))
        local = [each for each in written.links + written.images if not each.startswith("https://")]
        assert [each for each in local if not (path.parent / urldefrag(each).url).exists()] == [], path
        into = [f"{BASE}/{each[5:].replace('.md', '')}" for each in local if re.match(r"docs/.*\.md", each)]
        assert dead(into, pages) == [], path
    methods = manual.page("process-models", BASE).html
    assert "flexible.py lists them" in re.sub(r"\s+", " ", methods) and "backend/" not in methods


def test_every_topic_leads_to_a_heading_and_is_used(pages):
    assert all("#" in place for place in TOPICS.values())
    assert dead([f"{BASE}/{place}" for place in TOPICS.values()], pages) == []
    sources = [*FRONTEND.glob("templates/**/*.html"), *FRONTEND.glob("static/js/importing/*.js")]
    code = "\n".join(path.read_text(encoding="utf-8") for path in sources)
    assert set(re.findall(r"""help\(["'](\w+)["']\)""", code)) <= set(TOPICS)
    assert [topic for topic in TOPICS if f'"{topic}"' not in code] == []


@pytest.fixture(scope="module")
def analysis(site):
    """One with every part, opened from its bundle."""
    result = study.bayesian().result
    files = {"bundle": ("bundle.zip", bundle.dumps(result))}
    return result, site.client().post(f"{SITE}/sft/api/v1/bundles", files=files).json()["id"]


def test_a_link_holder_is_led_from_each_verdict_to_its_paragraph(site, pages, analysis):
    api = f"{SITE}/sft/api/v1/analyses/{analysis[1]}"
    share, visitor = {"share": site.client().post(f"{api}/shares").json()["secret"]}, site.anonymous()
    whole = Markup(visitor.get(f"{SITE}/sft/analyses/{analysis[1]}", params=share).text)
    assert BASE in whole.links
    parts = ["participant/1", *(f"tab/{name}" for name in TABS if name != "participant")]
    helps = {
        part: Markup(visitor.get(f"{api}/page/{part}", params=share).json()["html"]).helps for part in parts
    }
    for part, links in {"page": whole.helps, **helps}.items():
        assert links and dead(links, pages) == [], part
    verdicts = {f"{BASE}/{TOPICS[topic]}" for topic in ("architecture", "capacity")}
    assert verdicts <= set(whole.helps) and {*verdicts, f"{BASE}/{TOPICS['influence']}"} <= set(
        helps["participant/1"]
    )


@pytest.mark.slow
def test_the_planner_links_its_settings_and_its_answers(site, pages):
    member = site.client()
    request = {"request": {"trials": [20], "simulations": 20}}
    plan = member.post(f"{SITE}/sft/api/v1/plans", json=request).json()["id"]
    site.work()
    for path, topic in (("planner", "plan_settings"), (f"plans/{plan}", "plan_reading")):
        links = Markup(member.get(f"{SITE}/sft/{path}").text).helps
        assert f"{BASE}/{TOPICS[topic]}" in links and dead(links, pages) == []


def test_what_is_read_with_no_server_has_no_link_to_it(analysis):
    result, _ = analysis
    for html in (offline.report(result).decode(), Analysis(result)._repr_html_()):
        assert "Capacity" in html and "/manual/" not in html and "See the manual" not in html


@pytest.mark.parametrize("name", ["nothing", "figures/nothing.png", "figures", "%2e%2e/README", "%00"])
def test_only_the_manual_is_served(site, name):
    response = site.anonymous().get(f"{SITE}{BASE}/{name}")
    assert response.status_code == 404 and "nothing at this address" in response.text


def test_the_image_gets_every_folder_that_the_wheel_ships():

    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    recipe, ignored = (ROOT / "Dockerfile").read_text(), (ROOT / ".dockerignore").read_text().split()
    for folder in wheel["force-include"]:
        assert f"COPY {folder} /src/{folder}\n" in recipe and f"!{folder}" in ignored
    (imports,) = re.findall(r'RUN python -c "(from sftlab[^;]*);', recipe)
    exec(imports, {})
