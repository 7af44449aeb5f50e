import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import QUIET, Visitor, serving


@pytest.fixture(scope="session")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visitor(browser, home):
    """A first visit. Whatever the test does, no page may ask for anything from outside."""
    with serving(home) as address:
        visitor = Visitor(browser, address)
        yield visitor
        visitor.page.context.close()
    assert visitor.outside_requests() == visitor.violations == []
    assert "Traceback" not in (home / "server.log").read_text()
