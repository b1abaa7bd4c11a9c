"""`kdaloc book --pdf`: Chromium prints each page of the site, and pypdf merges them."""

import io
import shutil
from pathlib import Path
from typing import Any

lazy from playwright.sync_api import Browser, Error, Playwright, sync_playwright
lazy from pypdf import PdfWriter

from kdaloc.errors import InputError
from kdaloc.io.output import write_file_atomically

_BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome")
_PREPARE_FOR_PRINT = """async () => {
    const select = selector => document.querySelectorAll(selector);
    select('.tag_hide-cell details, details:not(.hide)').forEach(details => details.open = true);
    select('a[href]').forEach(link => link.protocol == 'file:' && link.removeAttribute('href'));
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
}"""
_FOOTER = """<div style="font: 8px sans-serif; width: 100%; text-align: center">
<span class="title"></span>, page <span class="pageNumber"></span></div>"""


def launch_browser(playwright: Playwright) -> Browser:
    """Launch the Chromium or Chrome on the PATH, or else Playwright's own."""
    executable_path = next(filter(None, map(shutil.which, _BROWSER_NAMES)), None)
    try:
        return playwright.chromium.launch(executable_path=executable_path)
    except Error:
        message = "Chromium failed to start. Install it with: playwright install chromium"
        raise InputError(message) from None


def write_pdf(index_path: Path, pdf_path: Path) -> None:
    """Follow the "next" links from the first page, and print each page with a bookmark."""
    writer = PdfWriter()
    margins: Any = dict.fromkeys(("top", "bottom", "left", "right"), "18mm")
    with sync_playwright() as playwright:
        page = launch_browser(playwright).new_page(color_scheme="light", offline=True)
        url = index_path.as_uri()
        while url:
            page.goto(url)
            page.wait_for_selector("article h1")  # the index redirects
            page.wait_for_load_state()
            url = page.evaluate("document.querySelector('link[rel=next]')?.href")
            page.evaluate(_PREPARE_FOR_PRINT)
            content = page.pdf(
                format="A4",
                scale=0.78,
                margin=margins,
                display_header_footer=True,
                header_template="<span></span>",
                footer_template=_FOOTER,
            )
            writer.append(io.BytesIO(content), outline_item=page.title().partition(" — ")[0])
    with write_file_atomically(pdf_path, overwrite=True) as temporary_path:
        writer.write(temporary_path)
