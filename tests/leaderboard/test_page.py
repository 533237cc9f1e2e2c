"""The built site, opened from disk in headless Chromium."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from harness.leaderboard.boards import make_boards
from harness.leaderboard.checking import check_runs
from harness.leaderboard.site import write_site
from tests.leaderboard.simulation import store
from tests.results.synthetic import ZERO_SHOT, trained

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def browser():
    binary = shutil.which("chromium") or shutil.which("google-chrome")
    driver = shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    # Containers run as root, where Chromium does not start with its sandbox.
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1280,900"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture(scope="module")
def site(tmp_path_factory, wino6):
    folder = tmp_path_factory.mktemp("page")
    for number, (model, skill) in enumerate({"plain": 0.9, SCRIPT: 0.7, "=1+1": 0.5}.items()):
        for lang in ("en", "fr"):
            methods = {"probe": trained(lang, head_weights=[[0.1, -0.4], [0.0, 0.2]])}
            methods |= {"mlm": ZERO_SHOT} if lang == "en" else {}
            run = wino6.run(model, dict.fromkeys(methods, skill), methods)
            store(run, folder / "runs" / f"{number}-{lang}", packed=True)
    write_site(make_boards(check_runs([folder / "runs"])), [], folder / "site", SCRIPT)
    return folder / "site"


@pytest.fixture
def page(browser, site):
    browser.get((site / "index.html").as_uri())
    yield browser
    # Script errors, missing files and anything that the page's policy blocks are all logged.
    assert browser.get_log("browser") == []


def find(page, selector):
    return page.find_element("css selector", selector)


def shown(page, selector):
    return [text for e in page.find_elements("css selector", selector) if (text := e.text)]


def zero_shot_models(page):
    return [name.removesuffix(" mlm") for name in shown(page, "[data-track=zero-shot] .entry a")]


def test_sorting_by_mouse_and_keyboard(page):
    assert zero_shot_models(page) == ["plain", SCRIPT, "=1+1"]
    button = find(page, "thead .main button")
    button.click()
    button.send_keys(Keys.ENTER)
    assert zero_shot_models(page) == ["=1+1", SCRIPT, "plain"]
    assert find(page, "thead .main").get_attribute("aria-sort") == "ascending"
    find(page, "thead .edge button").click()
    assert zero_shot_models(page) == ["plain", SCRIPT, "=1+1"]


def test_filtering_keeps_the_controls(page):
    find(page, "input").send_keys("PLAIN probe")
    assert shown(page, ".results .entry a") == ["plain probe"] * 2
    Select(find(page, ".filters select")).select_by_value("english")
    assert find(page, "output").text == "1 of 9 entries"
    assert shown(page, "[data-track=control] code") == ["chance", "first"]


def test_an_entry_opens_and_its_name_stays_text(page):
    assert find(page, "h1").text == SCRIPT
    page.find_element("link text", f"{SCRIPT} probe").send_keys(Keys.ENTER)
    assert find(page, "h1").text == f"{SCRIPT} · probe"
    assert find(page, ".command code").text == f"harness eval --model {SCRIPT} --task toy"
    assert "f" * 40 in find(page, ".provenance").text
    assert page.execute_script("return document.scripts.length") == 1


def test_charts_have_menus(page):
    Select(find(page, ".choice select")).select_by_visible_text("=1+1 · probe")
    assert shown(page, ".matrix tbody th") == ["en", "fr"]
    assert all(float(cell) < 65 for cell in shown(page, ".matrix td"))
    assert "(0, 1), (1, 1), (0, 0)." in find(page, ".caption").text


def test_a_phone_in_dark_mode(page):
    def colour():
        return find(page, "body").value_of_css_property("background-color")

    light = colour()
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    dark = [{"name": "prefers-color-scheme", "value": "dark"}]
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": dark})
    width, darkened = page.execute_script("return document.documentElement.scrollWidth"), colour()
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    assert width <= 360
    assert darkened != light
