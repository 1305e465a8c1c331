import shutil

import pytest

import nereval
from tests.helpers import library, need


@pytest.fixture(scope="module")
def browser():
    api = library("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    need(program, "Chromium")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser, tmp_path):
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url)
    )

    def visit(gold, runs, **options):
        nereval.report(gold, runs, tmp_path / "report.html", trials=200, **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield visit
    page.close()
    assert trouble == []
