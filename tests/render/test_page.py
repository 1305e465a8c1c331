import shutil

import pytest

import nereval
from nereval.tasks.report import passages
from tests.helpers import FIXTURES, library, need

RUNS = [FIXTURES / "run.jsonl", FIXTURES / "baseline.jsonl"]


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


def kinds(page):
    return page.locator(".items .kind").all_text_contents()


def marks(page, side):
    return page.locator(f".piece[data-sides*={side}]").all_text_contents()


def test_filters_and_search(visit):
    page = visit(FIXTURES / "gold.jsonl", RUNS)
    assert len(kinds(page)) == 6
    page.select_option("#class", "boundary")
    assert kinds(page) == ["boundary, too short", "boundary, too long"]
    page.select_option("#type", "LOC")
    assert kinds(page) == ["boundary, too long"]
    page.click("[type=reset]")
    page.fill("#search", "LIVERPOOL")
    assert kinds(page) == ["type", "spurious"]
    page.select_option("#run", label="baseline")
    assert (kinds(page), page.locator("#scores h2:visible").text_content()) == ([], "Scores of baseline")


def test_a_confusion_cell_by_click_and_by_keyboard(visit):
    page = visit(FIXTURES / "gold.jsonl", RUNS)
    page.click("[data-gold=ORG][data-pred=LOC]:visible")
    assert kinds(page) == ["type+boundary, too short", "type"]
    page.focus("[data-gold=LOC][data-pred='(missed)']:visible")
    page.keyboard.press("Enter")
    assert (kinds(page), page.evaluate("document.activeElement.id")) == (["missed"], "documents-title")


def test_fixed_and_broke_match_their_counts(visit):
    page = visit(FIXTURES / "gold.jsonl", RUNS)
    [pair] = nereval.compare(FIXTURES / "gold.jsonl", RUNS).pairs
    for button, expected in (("#fixed", pair.only_a), ("#broke", pair.only_b)):
        page.click(button)
        assert len(kinds(page)) == expected > 0
        assert f": {expected} " in page.text_content(button)


def test_marks_are_at_the_right_place(visit):
    text = "👩‍💻🎉 ولد نجيب محفوظ"
    page = visit(
        [{"docid": 1, "text": text, "spans": [[9, 19, "A"], [9, 13, "B"]]}], {"run": [(1, 5, 13, "A")]}
    )
    assert (marks(page, "gold"), marks(page, "pred")) == (["نجيب", " محفوظ"], ["ولد ", "نجيب"])
    assert page.text_content(".passage") == text


def test_users_text_stays_text(visit):
    odd = '</script><b id=x>"{{7*7}}&amp;'
    page = visit(
        [{"docid": odd, "text": odd, "spans": [[0, 9, odd, odd]]}], {odd: [(odd, 0, 9, "T", "Q42")], "b": []}
    )
    page.select_option("#run", label=odd)
    page.locator("[data-gold]:visible").first.click()
    assert (page.locator("#x").count(), page.text_content(".passage")) == (0, odd)
    assert page.locator(".items a").evaluate_all("links => links.map(a => a.href)") == [
        "https://www.wikidata.org/wiki/Q42"
    ]


def test_without_text_on_a_narrow_dark_screen(visit):
    page = visit([("d", 0, 3, "A")], {"run": [("d", 0, 2, "A")]})
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 340, "height": 600})
    assert "0-2" in page.text_content(".items")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_a_long_document_is_shown_in_parts(visit):
    gold = [
        {"docid": 1, "text": "🎉 Ada " * 2000, "spans": [[n + 2, n + 5, "A"] for n in range(0, 12000, 600)]}
    ]
    page = visit(gold, {"run": []})
    assert (marks(page, "gold"), "".join(page.locator(".passage").all_text_contents())) == (
        ["Ada"] * 20,
        gold[0]["text"],
    )
    assert page.locator("article").count() > 1


def test_a_large_corpus_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(passages, "BUDGET", 20_000)
    gold = [
        {"docid": n, "text": f"Ada {n}", "spans": [[0, 3, "RARE" if n == 777 else "A"]]} for n in range(2000)
    ]
    page = nereval.report(gold, {"run": []}, trials=10)
    assert len(page) < 60_000 and "of the 2,000 documents" in page and "Ada 777" in page and "1,999" in page
    assert page == nereval.report(gold, {"run": []}, trials=10)
