"""One built site, opened from disk in one headless Chromium."""

import math
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from harness.scoring.comparison import compare_runs
from harness.tables import percent
from tests.leaderboard.sample_site import MBERT, REPOSITORY, SCRIPT, XLM_R

TABLE = "pages/task-wino6.html"
PHONE, DESKTOP = (360, 640), (1280, 600)


@pytest.fixture(scope="module")
def browser():
    binary = shutil.which("chromium") or shutil.which("google-chrome")
    driver = shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    # Containers run as root, where Chromium does not start with its sandbox.
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


class Visitor:
    def __init__(self, browser, site):
        self.browser, self.site, self.run = browser, site.as_uri(), browser.execute_script

    def open(self, page, screen=DESKTOP, scheme="light"):
        size = {"width": screen[0], "height": screen[1], "deviceScaleFactor": 1, "mobile": False}
        colours = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": colours})
        self.browser.get(f"{self.site}/{page}")
        self.wait_until_drawn()

    def wait_until_drawn(self):
        frames = "requestAnimationFrame(() => " * 3 + "arguments[0]())))"
        self.browser.execute_async_script(frames)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def follow(self, text):
        self.browser.find_element("partial link text", text).send_keys(Keys.ENTER)

    def shown(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(e => e.checkVisibility()).map(e => (e.innerText ?? e.textContent).trim())",
            selector,
        )

    def column(self, key, track):
        """The figures under a heading, in the rows of a track."""
        place = self.find(f"th[data-sort={key}]").get_property("cellIndex") + 1
        cells = self.shown(f"tbody[data-track={track}] tr:not(.band) > :nth-child({place})")
        return [cell.split("\n")[0] for cell in cells]

    def is_on_top(self, element):
        """Whether both its ends can be seen."""
        self.wait_until_drawn()
        return self.run(
            """const [element] = arguments;
            const box = element.getClientRects()[0], y = box.top + box.height / 2;
            const tops = [box.left + 2, box.right - 2].map(x => document.elementFromPoint(x, y));
            return tops.every(top => element.contains(top));""",
            element,
        )


@pytest.fixture
def visitor(browser, sample):
    yield Visitor(browser, sample.site)
    # Script errors, missing files and anything that the page's policy blocks are all logged.
    assert browser.get_log("browser") == []


def accuracy(sample, model, method):
    return percent(sample.entry(model, method)["results"][0]["accuracy"])


def test_the_one_table_starts_with_the_best_system_though_it_has_no_variants(visitor, sample):
    visitor.open(TABLE)
    assert len(visitor.shown("table.results")) == 1
    assert visitor.shown(".results .entry a")[0] == "xlm-roberta-large probe-plus"
    assert visitor.shown("td.main span")[0] == accuracy(sample, XLM_R, "probe-plus")
    assert visitor.column("robust", "english")[0] == "–"
    assert visitor.column("rank", "english") == ["1", "2", "3", *["4="] * 5]
    assert visitor.column("rank", "other-task") == ["–"]


def test_a_figure_on_other_variants_is_marked_and_never_sorted_among_the_rest(visitor):
    for order in ("ascending", "descending"):
        visitor.open(f"{TABLE}?sort=robust&order={order}")
        assert [cell[0] for cell in visitor.column("robust", "zero-shot")] == list("––‡–")
    assert not any("released" in name for name in visitor.shown(".points a"))


def test_the_front_page_names_each_leader_and_whether_it_is_ahead(visitor, sample):
    visitor.open("index.html")
    leaders = {text.split("\n")[0]: text for text in visitor.shown(".leaders li")}
    assert accuracy(sample, XLM_R, "probe-plus") in leaders["Trained on English"]
    assert "Significant lead" in leaders["Trained on English"]
    assert "Lead not significant" in leaders["Zero-shot"]
    assert "Trained on another task" not in leaders
    assert REPOSITORY in visitor.shown("#submit pre")[0]
    visitor.follow("Lead not significant")
    assert "not significant" in visitor.find(".outcome").text


def test_the_matrix_shows_the_best_of_a_track(visitor, sample):
    visitor.open("index.html")
    assert visitor.shown(".suite td")[0].split() == [
        accuracy(sample, XLM_R, "probe-plus"),
        "probe-plus",
    ]
    Select(visitor.find("select")).select_by_value("zero-shot")
    visitor.find("input").send_keys("mbert")
    assert visitor.shown(".suite tbody td") == [f"{accuracy(sample, MBERT, 'mlm')}\nmlm"]
    visitor.follow("bert-base")
    assert visitor.find("h1").text == MBERT
    assert len(visitor.shown(".entry a")) == 7


def test_a_view_survives_a_reload_a_link_and_a_visit_to_an_entry(visitor):
    def view():
        fields = [visitor.find(f"[name={name}]").get_property("value") for name in ("q", "track")]
        return fields, visitor.shown("th[aria-sort=ascending] span"), visitor.shown(".entry > a")

    visitor.open(TABLE)
    visitor.find("input").send_keys("XLM probe")
    Select(visitor.find("[name=track]")).select_by_value("english")
    visitor.find("thead .main button").click()
    visitor.find("thead .main button").send_keys(Keys.ENTER)
    chosen, address = view(), visitor.browser.current_url
    assert chosen[:2] == (["XLM probe", "english"], ["Accuracy"])
    assert chosen[2][:2] == ["xlm-roberta-large probe", "xlm-roberta-large probe-plus"]
    assert visitor.shown("[data-track=control] code") == ["chance", "first"]
    visitor.browser.refresh()
    assert view() == chosen
    for go_back in (visitor.browser.back, lambda: visitor.follow("← wino6")):
        visitor.follow("xlm-roberta-large probe")
        assert visitor.find("h1").text == f"{XLM_R} · probe"
        go_back()
        assert view() == chosen
    visitor.open("index.html")
    visitor.browser.get(address)
    assert view() == chosen


def test_a_head_map_keeps_its_name_after_going_back(visitor, sample):
    visitor.open(TABLE)
    assert "(2, 2), (0, 0)." in visitor.shown(".caption")[0].replace("\xa0", " ")
    Select(visitor.find("[name=heads]")).select_by_value(sample.entry(MBERT, "probe")["id"])
    visitor.follow("probe-plus")
    visitor.browser.back()
    assert "bert-base" in Select(visitor.find("[name=heads]")).first_selected_option.text
    [caption] = visitor.shown(".caption")
    assert "(0, 1), (1, 1), (0, 0)." in caption.replace("\xa0", " ")


def test_every_point_has_its_own_name_and_room_and_every_map_a_scale(visitor):
    visitor.open(TABLE)
    names = visitor.shown(".points a")
    assert len(set(names)) == len(names) == 7
    assert visitor.shown(".marker text") == visitor.shown(".points b")
    boxes = [c.rect for c in visitor.browser.find_elements("css selector", ".marker circle")]
    for one, other in combinations(boxes, 2):
        assert math.dist((one["x"], one["y"]), (other["x"], other["y"])) >= one["width"]
    assert [scale.split("\n") for scale in visitor.shown(".scale")] == [
        ["≤ 20", "50", "≥ 80"],
        ["−0.9", "0", "+0.9"],
    ]


def test_an_entry_that_abstains_shows_its_coverage_wherever_it_is(visitor, sample):
    precision = percent(sample.entry(None, "kb")["results"][0]["precision"])
    for page in ("index.html", sample.page(None, "kb"), TABLE):
        visitor.open(page)
        assert f"answers 40.0%, and {precision}% of those rightly" in visitor.find("body").text
    assert visitor.column("coverage", "knowledge") == ["40.0"]


def test_a_prompted_entry_has_its_figure_in_both_orders(visitor, sample):
    visitor.open(TABLE)
    both = sample.entry("chat", "choice")["results"][0]["both_orders_accuracy"]
    assert visitor.column("orders", "prompted") == [percent(both)]
    assert set(visitor.column("orders", "english")) == {"–"}


def test_what_a_table_shows_is_explained_on_its_page(visitor):
    visitor.open(TABLE, PHONE)
    defined = set(visitor.shown("dt"))
    assert set(visitor.shown(".entry a code")) <= defined
    assert {*visitor.shown("thead th:not(.entry, [data-sort^=in-]) span"), "‡"} <= defined
    assert all(visitor.shown(".band .aside"))


@pytest.mark.parametrize("screen", [PHONE, DESKTOP, (1600, 600)])
def test_headings_stay_and_the_focus_is_never_hidden(visitor, screen):
    visitor.open(TABLE, screen)
    visitor.run("document.querySelector('.scroll').scrollIntoView()")
    visitor.run("document.querySelector('[data-track=knowledge]').scrollIntoView({block: 'end'})")
    for heading in (".entry", ".main"):
        assert visitor.is_on_top(visitor.find(f"thead {heading} span"))
    buttons = visitor.browser.find_elements("css selector", "thead button")
    links = visitor.browser.find_elements("css selector", ".results .entry a")
    visitor.run("arguments[0].focus()", links[-1])
    for element in reversed([*buttons, *links[:-1]]):
        ActionChains(visitor.browser).key_down(Keys.SHIFT).send_keys(Keys.TAB).perform()
        assert visitor.browser.switch_to.active_element == element
        assert visitor.is_on_top(element), element.text
    ActionChains(visitor.browser).key_up(Keys.SHIFT).perform()


def test_a_table_that_is_cut_off_says_so(visitor):
    visitor.open(TABLE, PHONE)
    assert [hint.split()[-2] for hint in visitor.shown(".hint")] == ["columns", "rows"]
    visitor.open(TABLE, (1600, 600))
    assert visitor.shown(".hint") == []


def test_a_model_is_found_by_its_alias(visitor):
    for page in (TABLE, "pages/language-ja.html"):
        visitor.open(page)
        visitor.find("input").send_keys("mBERT")
        found = [name.split()[0] for name in visitor.shown(".results .entry a")]
        assert found == ["bert-base-multilingual-uncased"] * 7


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (("xlm-r-plus", XLM_R, "mlm"), ("mbert", MBERT, "probe")),
        (("solver", None, "kb"), ("leaky", "leaky", "probe")),
    ],
)
def test_two_entries_differ_as_compare_says(visitor, sample, a, b):
    visitor.open("pages/compare-wino6.html")
    for side, (_, *name) in zip("ab", (a, b), strict=True):
        Select(visitor.find(f"[name={side}]")).select_by_value(sample.entry(*name)["id"])
    visitor.browser.refresh()
    one, other = (sample.runs[name] for name, *_ in (a, b))
    # Only the items matter here, and `compare` also asks for the same variants.
    other = replace(
        other, record=other.record.model_copy(update={"benchmark": one.record.benchmark})
    )
    [expected] = compare_runs(one, other, [a[2]], b[2])

    def signed(share):
        return f"{'−' if share < 0 else '+'}{percent(abs(share))}"

    assert [" ".join(row.split()[1:]) for row in visitor.shown(".difference tbody tr")] == [
        f"{signed(d.difference)} {signed(d.ci95[0])} to {signed(d.ci95[1])} "
        f"{'< 0.001' if d.p < 0.001 else f'{d.p:.3f}'} "
        f"{percent(d.a)} {percent(d.b)} {d.only_a:,} {d.only_b:,} {d.n:,}"
        for d in (expected.results[-1], *expected.results[:-1])
    ]


def test_a_users_text_stays_text(visitor):
    visitor.open("index.html")
    assert visitor.find("h1").text == SCRIPT
    visitor.open(f"{TABLE}?q=alert&sort=<b>&track=<b>&heads=<b>")
    visitor.follow(f"{SCRIPT} mlm")
    assert visitor.find("h1").text == f"{SCRIPT} · mlm"
    assert SCRIPT in visitor.find(".command code").text
    visitor.follow("Compare with")
    assert Select(visitor.find("[name=a]")).first_selected_option.text == f"{SCRIPT} · mlm"


def test_every_kind_of_page_fits_a_phone_and_has_a_dark_mode(visitor, sample):
    pages = ["index.html", TABLE, "pages/compare-wino6.html", "pages/language-zh.html"]
    pages += ["pages/model-facebookai-xlm-roberta-large.html", sample.page(MBERT, "probe")]
    for page in pages:
        visitor.open(page, PHONE, "dark")
        assert visitor.run("return document.documentElement.scrollWidth") <= PHONE[0], page
    dark = visitor.find("body").value_of_css_property("background-color")
    visitor.open("index.html")
    assert visitor.find("body").value_of_css_property("background-color") != dark


def test_the_site_works_from_a_servers_sub_path(visitor, sample):
    handler = partial(SimpleHTTPRequestHandler, directory=sample.site.parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            visitor.site = f"http://127.0.0.1:{server.server_port}/some/path"
            visitor.open("")
            visitor.follow("Significant lead")
            assert "which is significant" in visitor.find(".outcome").text
        finally:
            server.shutdown()
