import os
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest

from kdaloc import InputError
from kdaloc.builder.pdf import launch_browser

INSPECT_PAGE = """async () => {
    await window.MathJax?.startup?.promise;
    const all = selector => [...document.querySelectorAll(selector)];
    return {
        unrendered: all('.math:not(:has(mjx-container)), mjx-merror').length,
        without_alt: all('article img').filter(i => !i.alt || /\\.png$/.test(i.alt)).length,
        overflow: document.documentElement.scrollWidth - innerWidth,
        links: all('a[href]').map(a => a.href).filter(address => address.startsWith('file:')),
        ids: all('[id]').map(element => element.id),
    };
}"""


@pytest.fixture
def check_site():
    """Open every page in Chromium, offline and at the width of a phone."""
    sync_api = pytest.importorskip("playwright.sync_api")

    def check_pages(site_directory):
        with sync_api.sync_playwright() as playwright:
            try:
                browser = launch_browser(playwright)
            except InputError:
                if os.environ.get("KDALOC_REQUIRE_BROWSER"):
                    raise
                pytest.skip("requires Chromium")
            page = browser.new_page(offline=True, viewport={"width": 375, "height": 700})
            errors = []
            page.on(
                "console", lambda message: message.type == "error" and errors.append(message.text)
            )
            page.on("pageerror", lambda error: errors.append(str(error)))
            inspections = {}
            for path in [
                *site_directory.glob("book/*.html"),
                *site_directory.glob("notebooks/*.html"),
            ]:
                page.goto(path.as_uri())
                inspection = inspections[path] = page.evaluate(INSPECT_PAGE)
                assert not errors, path
                for defect in "unrendered", "without_alt", "overflow":
                    assert inspection[defect] == 0, (path, defect)
            urls = {*inspection["links"] for inspection in inspections.values()}
            for link in map(urlsplit, urls):
                target = Path(url2pathname(link.path))
                assert target.exists(), link
                if link.fragment:
                    assert unquote(link.fragment) in inspections[target]["ids"], link

            page.goto((site_directory / "search.html").as_uri() + "?q=jackknife")
            page.wait_for_selector("#search-results a[href*='04_jackknife']")
            page.goto((site_directory / "notebooks" / "06_sigma.html").as_uri())
            visible_frame = page.locator(".slider img:visible")
            before = visible_frame.get_attribute("alt")
            page.locator(".slider input").press("ArrowRight")
            assert visible_frame.get_attribute("alt") != before

    return check_pages
