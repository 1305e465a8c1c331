"""Users' text on the page: long documents, frequent strings, numbers in right-to-left text, long names."""

import pytest

import nereval
from nereval.tasks.report import sample


def test_a_string_is_found_in_a_run_that_does_not_list_it(visit):
    words = [f"name{n:02}" for n in range(10) for _ in range(4)] + ["Zurich"] * 3
    gold = [{"id": n, "text": word, "spans": [[0, 6, "X"]]} for n, word in enumerate(words)]
    page = visit(gold, {"good": [(n, 0, 6, "X") for n in range(41)], "bad": []})
    page.click("[data-string=Zurich]")
    assert page.text_content("#count") == "good: 2 items in 2 documents"
    page.select_option("#run", label="bad")
    assert page.locator("[data-string=Zurich]:visible").count() == 0
    assert page.text_content("#count") == "bad: 3 items in 3 documents"
    page.select_option("#run", label="good")
    page.select_option("#class", "fixed")
    assert page.text_content("#count") == "good: 1 item in 1 document"


def test_a_sample_has_examples_of_a_listed_string(monkeypatch):
    monkeypatch.setattr(sample, "BUDGET", 20_000)
    gold = [{"id": n, "text": f"{n:04} sang", "spans": [[0, 4, "X"]]} for n in range(2000)]
    gold[777]["text"] = gold[778]["text"] = "Anna sang"
    assert nereval.report(gold, {"run": []}, trials=10).count("Anna sang") == 2


@pytest.mark.parametrize("words_before", [990, 1100, 5000])
def test_a_long_document_keeps_an_opening_without_spans(visit, words_before):
    text = "Preface " + "la " * words_before + "Ada" + " la" * 1500 + " Ada"
    spans = [[start, start + 3, "PER"] for start in (text.index("Ada"), text.rindex("Ada"))]
    page = visit([{"id": "d", "text": text, "spans": spans}], {"run": []})
    page.locator("article h3 a").first.click()
    page.wait_for_selector("#only")
    parts = page.locator(".passage").all_text_contents()
    assert "".join(parts) == text
    assert page.locator("article h3").last.text_content() == f"Document d, part {len(parts)} of {len(parts)}"
    page.click("[type=reset]")
    page.select_option("#class", "all")
    page.fill("#search", "preface")
    assert page.locator(".passage").all_text_contents() == parts[:1]


ORDERS = """() => [...document.querySelectorAll(".passage")].map((passage) => {
  const order = () => {
    const walker = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT), range = new Range(), found = [];
    for (let node; (node = walker.nextNode()); ) {
      [...node.data].forEach((char, at) => {
        range.setStart(node, at);
        range.setEnd(node, at + 1);
        if (char !== " ") found.push([range.getBoundingClientRect().x, char]);
      });
    }
    return found.sort((a, b) => a[0] - b[0]).map(([, char]) => char).join("");
  };
  const marked = order();
  passage.textContent = passage.textContent;
  return [marked, order()];
})"""


@pytest.mark.parametrize(
    "sentence",
    [
        "נולד {} בחיפה",
        "ولد {} هنا",
        "Born דוד {} in Haifa",
        "Born ولد {} in Haifa",
        "נולד Acme {} שם",
        "{} שם",
    ],
    ids=["hebrew", "arabic", "hebrew in english", "arabic in english", "english in hebrew", "first"],
)
def test_no_label_reorders_a_number(visit, sentence):
    start, gold = sentence.index("{"), []
    for number in ("12/05/2020", "1,250.75", "10:30", "03-555", "50%", "$40", "١٢/٠٥", "(7)"):
        for length in range(1, len(number) + 1):
            for first in {start, start + length - 1}:
                spans = [[first, start + length, "X"]]
                gold.append({"id": len(gold), "text": sentence.format(number), "spans": spans})
    page = visit(gold, {"run": []})
    page.evaluate(
        "() => { const more = document.getElementById('more'); while (!more.hidden) more.click(); }"
    )
    assert page.locator(".tag").count() == len(gold)
    orders = zip(gold, page.evaluate(ORDERS), strict=True)
    assert [document for document, (marked, plain) in orders if marked != plain] == []


@pytest.mark.parametrize("width", [320, 375, 700])
def test_long_names_neither_widen_the_page_nor_hide_the_verdict(visit, width):
    name = "an_unusually_long_name_" * 8
    gold = [{"id": f"{name}{n}", "text": f"Ada {name}", "spans": [[0, 3, name]]} for n in range(3)]
    page = visit(gold, {name: gold[:2], f"{name}2": [(f"{name}0", 0, 3, f"{name}2")]})
    page.set_viewport_size({"width": width, "height": 667})
    for button in ("#fixed", "#removed", "[data-gold]:visible", "article h3 a"):
        page.locator(button).first.click()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    verdict = page.locator("#leaderboard td, #leaderboard small").filter(has_text="too close", visible=True)
    box, table = verdict.bounding_box(), page.locator("#leaderboard .scroll").bounding_box()
    assert box["x"] + box["width"] <= table["x"] + table["width"]
