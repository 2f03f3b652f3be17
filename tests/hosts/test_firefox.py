"""The saved page in Firefox. Playwright drives only its own build, so Marionette does it here."""

import shutil

import pytest

import modeldiff_nb as md

from ..browser import story
from ..browser.acts import LAYOUT_FAULTS

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
OFFLINE = {
    "app.update.disabledForTesting": True,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.dns.disabled": True,
    "toolkit.telemetry.enabled": False,
}
CSS, BACKSPACE = "css selector", "\ue003"

# Marionette calls deprecated functions, and leaves sockets unclosed.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")


@pytest.fixture
def firefox(tmp_path, port):
    marionette = pytest.importorskip("marionette_driver.marionette", reason="run `make hosts`")
    if FIREFOX is None:
        pytest.skip("Firefox is not on the PATH")
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    driver = marionette.Marionette(
        app="fxdesktop",
        bin=FIREFOX,
        port=port,
        headless=True,
        gecko_log="-",
        prefs=OFFLINE | downloads,
    )
    try:
        driver.start_session()
        driver.timeout.implicit = 20
        yield driver
    finally:
        driver.cleanup()


def test_the_page_reads_at_any_width_and_exports_what_was_typed(firefox, tmp_path):
    from marionette_driver import Wait

    report = story.awkward_report()
    report.to_html(tmp_path / "page.html")
    firefox.navigate((tmp_path / "page.html").as_uri())
    tabs = firefox.find_elements(CSS, "[role=tab]")
    assert len(tabs) == 4
    for tab in tabs:
        tab.click()
        for width in (360, 450, 760):
            script = f"""document.querySelector("main").style.width = "{width - 32}px";
                const faults = {LAYOUT_FAULTS};
                return faults(document.querySelector(".mdn"));"""
            assert firefox.execute_script(script, sandbox=None) == [], (tab.text, width)

    tabs[1].click()
    firefox.find_element(CSS, ".mdn-settings input").send_keys(BACKSPACE, "1234.5")
    firefox.find_element("xpath", "//button[text()='Download suite']").click()
    saved = tmp_path / "checks.json"
    Wait(firefox, 20).until(lambda _: saved.exists() and saved.stat().st_size)
    suite = report.export_checks()
    tuned = suite.with_check_settings(suite.checks[0].id, max_loss_increase=1234.5)
    assert md.CheckSuite.load(saved).to_json() == tuned.to_json()
