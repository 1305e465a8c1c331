"""Moving about the page: its links, the keyboard's focus, and Back."""

import pytest

from tests.helpers import FIXTURES

MANY = [{"id": f"d{n}", "text": "Ada sang", "spans": [[0, 3, "PER"]]} for n in range(80)]


def wait_for_cards(page, count):
    page.wait_for_function("n => document.querySelectorAll('article').length === n", arg=count)


def test_each_section_has_a_link_that_works_twice_and_takes_the_focus(visit):
    page = visit(FIXTURES / "gold.jsonl", [FIXTURES / "run.jsonl", FIXTURES / "baseline.jsonl"], by="length")
    page.select_option("#run", label="baseline")
    for section in page.locator("section").evaluate_all("all => all.map(section => section.id)"):
        for _ in range(2):
            page.evaluate("scrollTo(0, 0)")
            page.locator(f"nav [data-at={section}]").press("Enter", timeout=2000)
            heading = page.locator(f"#{section} h2:visible")
            assert heading.evaluate("heading => heading === document.activeElement")
            assert page.evaluate("scrollY") > 0
            assert 0 < heading.bounding_box()["y"] < page.viewport_size["height"]


def test_the_link_to_the_open_document_works_too(visit):
    page = visit(MANY, {"run": []})
    for _ in range(2):
        page.locator("article h3 a").first.click()
        wait_for_cards(page, 1)
        assert page.evaluate("document.activeElement.id") == "documents-title"


@pytest.mark.parametrize("reloads", [False, True])
def test_back_from_a_document_returns_to_its_place_in_the_list(visit, reloads):
    page = visit(MANY, {"run": []})
    page.click("#more")
    link = page.locator("article h3 a").nth(40)
    link.scroll_into_view_if_needed()
    place = link.bounding_box()
    link.click()
    wait_for_cards(page, 1)
    if reloads:
        page.reload()
    page.go_back()
    page.wait_for_function("() => document.querySelectorAll('article').length > 1")
    assert page.locator("article").count() == 50
    assert link.bounding_box() == pytest.approx(place, abs=1)
    assert link.evaluate("link => link === document.activeElement")


def test_back_from_a_number_returns_to_its_table(visit):
    page = visit(MANY, {"run": []})
    page.click("nav [data-at=documents]")
    button = page.locator("button[data-gold]")
    button.scroll_into_view_if_needed()
    place = button.bounding_box()
    button.click()
    page.go_back()
    page.wait_for_function("() => document.getElementById('only').hidden")
    assert button.bounding_box() == pytest.approx(place, abs=1)
    assert button.evaluate("button => button === document.activeElement")


def test_a_reload_keeps_the_place_in_the_list(visit):
    page = visit(MANY, {"run": []})
    page.click("#more")
    page.evaluate("scrollTo(0, 5000)")
    page.wait_for_function("() => history.state?.top === 5000", timeout=2000)
    page.reload()
    assert (page.locator("article").count(), page.evaluate("scrollY")) == (50, 5000)
