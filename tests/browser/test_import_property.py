"""Random edits, with saves that are slow, lost, unanswered or late.

Every save passes through the test, which alone writes to the server. So what is stored cannot change between
a look at the page and a look at the server, and the property holds however the page's retries fall.
"""

import random
import re
from contextlib import suppress

import pytest
from playwright.sync_api import Error

from tests.browser.import_page import SAVES, begin, part, step, unfold
from tests.data.samples import study
from tests.harness import until

pytestmark = pytest.mark.slow

STEPS = 50
PEOPLE = ["Ann", "Bo", "Cy"]
NUMBERS = {
    "Shortest RT (ms)": ("min_rt_ms", ["", "150", "250", "0", "soon"]),
    "Longest RT (ms)": ("max_rt_ms", ["", "200", "1500", "2500", "-1"]),
    "SDs from the mean": ("max_sd", ["", "2.5", "3", "2,5"]),
    "Lowest percentile": ("min_percentile", []),
}
SCREEN = """() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const ticked = (within) => all("input:checked", within).map((box) => box.labels[0].textContent).sort();
  const fields = all("#cleaning .field:has(input)");
  const title = (field) => field.firstChild.textContent;
  const line = (test) => [test.firstChild.value, ticked(test)];
  return {
    says: document.getElementById("saving").textContent,
    ready: document.getElementById("status").textContent.includes("Ready."),
    numbers: Object.fromEntries(fields.map((field) => [title(field), field.querySelector("input").value])),
    filters: all(".filter").map((filter) => all(".test", filter).map(line)),
    names: all("[aria-label=Participant] .codes input").map((input) => input.value),
    excluded: ticked(document.querySelector("[aria-label='Participants to exclude']")),
    refused: fields.filter((field) => field.querySelector(".fault")).map(title),
    unfinished: all(".filter").map((filter) => filter.querySelector(".fault") !== null),
  };
}"""


class Visit:
    """Each edit is made on the page and noted here, so that a lost one is found too."""

    def __init__(self, page, server, seed):
        self.page, self.http, self.random = page, server.http, random.Random(seed)
        self.numbers, self.filters = dict.fromkeys(NUMBERS, ""), []
        self.names, self.excluded = list(PEOPLE), set()
        self.waiting, self.late = [], []
        self.path = begin(page, server, study(subjects=PEOPLE))
        page.route(SAVES, lambda route: self.waiting.append(route))
        self.open_folds()

    def open_folds(self):
        self.page.wait_for_selector("#wizard")
        step(self.page, "cleaning")
        unfold(part(self.page, "columns", "Participant"), "Rename")

    def type_number(self):
        label = self.random.choice([label for label, (_, texts) in NUMBERS.items() if texts])
        self.numbers[label] = self.random.choice(NUMBERS[label][1])
        self.page.locator("#cleaning").get_by_label(label).fill(self.numbers[label])
        self.page.keyboard.press("Tab")

    def rename(self):
        place = self.random.randrange(len(PEOPLE))
        self.names[place] = f"{PEOPLE[place]}{self.random.randrange(100)}"
        self.page.get_by_label(re.compile(rf"^{PEOPLE[place]} \d+ rows")).fill(self.names[place])
        self.page.keyboard.press("Enter")

    def exclude(self):
        place = self.random.randrange(len(PEOPLE))
        self.excluded ^= {place}
        self.page.get_by_role("checkbox", name=self.names[place], exact=True).click()

    def edit_filter(self):
        """Take one of the filters a step further, or begin another."""
        place = self.random.randrange(min(len(self.filters) + 1, 2))
        if place == len(self.filters):
            self.filters.append([["", []]])
            return self.page.get_by_role("button", name="Add a filter").click()
        tests, box = self.filters[place], self.page.locator(".filter").nth(place)
        line = box.locator(".test").last
        if not tests[-1][0]:
            tests[-1][0] = self.random.choice(["Channel1", "Channel2"])
            return line.get_by_role("combobox", name="Column").select_option(tests[-1][0])
        if not tests[-1][1] or self.random.random() < 0.5:
            value = self.random.choice("012")
            tests[-1][1] = sorted(set(tests[-1][1]) ^ {value})
            return line.get_by_label(value, exact=True).click()
        if self.random.random() < 0.5:
            tests.append(["", []])
            return box.get_by_role("button", name="And…").click()
        tests.pop()
        self.filters = [tests for tests in self.filters if tests]
        return line.get_by_role("button", name="Delete").click()

    def reload(self):
        self.late += [route.request.post_data_json for route in self.waiting]
        self.waiting.clear()
        self.page.reload()
        self.open_folds()

    def next_save(self):
        """The save that the page is waiting for, or None once it has nothing to save."""

        def arrived():
            again = "document.querySelector('#saving button')?.click()"
            return self.waiting or self.page.evaluate(again) or "are saved" in self.screen()["says"]

        until(arrived)
        return self.waiting.pop(0) if self.waiting else None

    def deliver(self, body):
        return self.http.put(f"{self.path}/entries", json=body)

    def network(self, fate=None):
        fate = fate or self.random.choice(
            ["answered", "answered", "unanswered", "late", "failed", "overtaken"]
        )
        if not (route := self.next_save()):
            return False
        body = route.request.post_data_json
        if fate == "overtaken":
            self.edit_elsewhere()
        answer = None if fate in ("late", "failed") else self.deliver(body)
        self.late += [body] if fate == "late" else []
        # The page that sent it may have been reloaded.
        with suppress(Error):
            if fate in ("answered", "overtaken"):
                route.fulfill(status=answer.status_code, body=answer.text)
            elif fate == "failed":
                route.fulfill(status=503, body="")
            else:
                route.abort()
        return True

    def deliver_late(self):
        if self.late:
            self.deliver(self.late.pop(self.random.randrange(len(self.late))))

    def edit_elsewhere(self):
        draft, share = self.http.get(self.path).json(), self.random.randrange(1, 10)
        draft["entries"]["design"]["cleaning"]["min_percentile"] = share
        body = {"revision": draft["revision"], "save": "elsewhere", "entries": draft["entries"]}
        self.deliver(body).raise_for_status()
        self.numbers["Lowest percentile"] = str(share)

    def screen(self):
        return self.page.evaluate(SCREEN)

    def check(self):
        """Whether the page says that all is saved, which must then be so."""
        screen = self.screen()
        assert (screen["filters"], screen["names"]) == (self.filters, self.names)
        assert screen["excluded"] == sorted(self.names[place] for place in self.excluded)
        assert all(screen["numbers"][label] == self.numbers[label] for label in NUMBERS if NUMBERS[label][1])
        if "All changes are saved" not in screen["says"]:
            assert screen["says"].startswith(("Saving…", "Not saved."))
            return False
        design = self.http.get(self.path).json()["design"]
        cleaning = design["cleaning"]
        for label, (key, _) in NUMBERS.items():
            text = screen["numbers"][label]
            assert text == self.numbers[label]
            assert cleaning[key] == (float(text) if text and label not in screen["refused"] else None)
        used = [
            tests for tests, held in zip(screen["filters"], screen["unfinished"], strict=True) if not held
        ]
        assert used == [[[t["column"], sorted(t["values"])] for t in f["where"]] for f in cleaning["filters"]]
        assert screen["names"] == [design["participant"]["values"].get(name, name) for name in PEOPLE]
        assert screen["excluded"] == sorted(cleaning["exclude_participants"])
        if screen["refused"] or any(screen["unfinished"]):
            assert not screen["ready"] and "to settle" in screen["says"]
        return True

    def catch_up(self):
        while self.network("answered"):
            pass


@pytest.mark.parametrize("seed", range(2))
def test_the_stored_design_is_the_one_on_screen_or_the_page_says_that_it_is_not(page, server, seed):
    visit = Visit(page, server, seed)
    weights = {
        visit.type_number: 3,
        visit.edit_filter: 7,
        visit.rename: 1.5,
        visit.exclude: 1.5,
        visit.network: 7,
        visit.deliver_late: 2,
        visit.catch_up: 1.5,
        visit.reload: 1,
    }
    said = set()
    for act in visit.random.choices(list(weights), list(weights.values()), k=STEPS):
        act()
        said.add(visit.check())
    visit.catch_up()
    while visit.late:
        visit.deliver_late()
    assert visit.check() and False in said
