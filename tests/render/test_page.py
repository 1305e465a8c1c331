import pytest

import nereval
from nereval.tasks.report import sample
from tests.helpers import FIXTURES

RUNS = [FIXTURES / "run.jsonl", FIXTURES / "baseline.jsonl"]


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
    monkeypatch.setattr(sample, "BUDGET", 20_000)
    gold = [
        {"docid": n, "text": f"Ada {n}", "spans": [[0, 3, "RARE" if n == 777 else "A"]]} for n in range(2000)
    ]
    page = nereval.report(gold, {"run": []}, trials=10)
    assert len(page) < 60_000 and "of the 2,000 documents" in page and "Ada 777" in page and "1,999" in page
    assert page == nereval.report(gold, {"run": []}, trials=10)


def state(page):
    controls = [page.input_value(f"#{name}") for name in ("run", "class", "type", "search")]
    return controls, page.text_content("#count"), kinds(page)


def test_a_view_can_be_reloaded_gone_back_to_and_sent(visit, browser):
    page = visit(FIXTURES / "gold.jsonl", RUNS)
    page.select_option("#run", label="baseline")
    page.select_option("#class", "all")
    page.select_option("#type", "PER")
    before = state(page)
    page.locator("#search").press_sequentially("ada l")
    chosen = state(page)
    assert chosen != before
    page.click("nav [data-at=scores]")
    page.reload()
    other = browser.new_page()
    other.goto(page.url)
    assert state(page) == state(other) == chosen
    other.click("article h3 a")
    other.reload()
    assert (other.locator("article").count(), other.text_content("#only")) == (1, "Document d1 ✕")
    other.close()
    page.go_back()
    page.go_back()
    page.wait_for_function("() => !document.getElementById('search').value")
    assert state(page) == before


LINKED = [
    {
        "id": f"Doc-{n}",
        "text": "Straße in Paris, Paris Hilton",
        "spans": [[0, 6, "LOC", "Q1"], [10, 15, "LOC", "Q90"]],
    }
    for n in range(3)
]
LINKED[2]["spans"][0][3] = "NIL"
LINKERS = {
    "a": [
        {"id": d["id"], "spans": [[0, 6, "LOC", "Q1"], [10, 15, "LOC", "NIL"], [17, 22, "LOC", "Q90"]]}
        for d in LINKED
    ],
    "b": [
        {"id": d["id"], "spans": [[0, 6, "ORG", "Q2"], [10, 15, "LOC", "Q90"], [17, 29, "PER", "Q5"]]}
        for d in LINKED
    ],
}


@pytest.mark.parametrize("measure", ["ner", "mention", "link", "entity", "partial", "strings", "covered"])
def test_every_number_opens_that_many_examples(visit, measure):
    page = visit(LINKED, LINKERS, measures=measure)
    opened = page.evaluate(
        r"""() => [...document.querySelectorAll("main button[data-class], main button[data-string]")]
          .filter((button) => button.offsetParent)
          .map((b) => [(b.dataset.string ? b.parentElement : b).textContent.match(/\d+/), b])
          .filter(([found]) => found)
          .map(([said, b]) => (b.click(), [+said[0], document.querySelectorAll(".items li").length]))"""
    )
    assert len(opened) >= 5
    assert [said for said, _ in opened] == [listed for _, listed in opened]


@pytest.mark.parametrize(("measure", "expected"), [("ner", [3, 6, 0, 3]), ("mention", [0, 3, 0, 3])])
def test_fixed_and_broke_follow_the_measure_and_count_false_positives(visit, measure, expected):
    page = visit(LINKED, LINKERS, measures=measure)
    page.select_option("#run", label="a")
    assert [
        int(page.text_content(f"#{name}").split()[1]) for name in ("fixed", "removed", "broke", "added")
    ] == expected


def test_links_by_kind_and_by_entity(visit):
    page = visit(LINKED, {"a": LINKERS["a"]}, measures="link")
    page.select_option("#detail", "wrongly linked")
    assert kinds(page) == ["link, wrongly linked"]
    page.click("[type=reset]")
    page.fill("#entity", "q1")
    assert kinds(page) == ["link, wrongly linked"]
    page.click("[type=reset]")
    for query, size in (("doc-1", 2), ("q90", 6), ("STRASSE", 7), ("Q404", 0)):
        page.fill("#search", query)
        assert len(kinds(page)) == size


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("زار الرئيس Big Apple في 2020 مع Acme Inc. أمس", ["Apple", "2020", "Acme Inc.", "الرئيس"]),
        ("We met דוד בן גוריון 1948 in תל אביב today", ["בן גוריון", "1948", "אביב"]),
    ],
    ids=["arabic", "hebrew"],
)
def test_labels_stand_beside_their_words_and_the_text_keeps_its_order(visit, text, names):
    spans = [[text.index(name), text.index(name) + len(name), "X"] for name in names]
    page = visit([{"id": 1, "text": text, "spans": spans}], {"run": []})
    gaps, marked, plain = page.evaluate(
        """() => {
          const passage = document.querySelector(".passage");
          const box = (node, at) => {
            const range = new Range();
            range.setStart(node, at);
            range.setEnd(node, at + 1);
            return range.getBoundingClientRect();
          };
          const order = () => {
            const walker = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT), found = [];
            for (let node; (node = walker.nextNode()); )
              [...node.data].forEach((c, at) => found.push([box(node, at).x, c]));
            return found.filter(([, c]) => c !== " ").sort((a, b) => a[0] - b[0]).map(([, c]) => c).join("");
          };
          const gaps = [...passage.querySelectorAll(".tag")].map((tag) => {
            const [a, b] = [tag, tag.previousSibling].map((node) => node.getBoundingClientRect());
            return Math.max(a.left - b.right, b.left - a.right);
          });
          const marked = order();
          passage.textContent = passage.textContent;
          return [gaps, marked, order()];
        }"""
    )
    assert (len(gaps), marked) == (len(names), plain)
    assert max(gaps) < 2


def test_optional_gold_leaks_and_failed_replies(visit):
    spans = [[0, 9, "PER"], {"start": 15, "end": 19, "type": "LOC", "optional": True}]
    gold = [{"id": docid, "text": "Ada Byron left Oslo", "spans": spans} for docid in "ab"]
    run = [{"id": "a", "reply": '{"PER": ["Ada"], "LOC": ["Oslo"]}'}, {"id": "b", "reply": '{"PER": ["A'}]
    page = visit(gold, {"run": run}, measures="covered", pred_field="response=reply")
    for name, expected in (("optional", ["optional"] * 2), ("excused", ["excused"])):
        page.click(f"button[data-class={name}]")
        assert kinds(page) == expected
    page.click("button[data-class=leaks]")
    assert [text.strip() for text in page.locator(".leak").all_text_contents()] == ["Byron", "Ada Byron"]
    page.click("button[data-class=failed]")
    assert page.locator(".reply").all_text_contents() == ['{"PER": ["A']


def test_on_a_phone_the_examples_are_beside_their_controls(visit):
    page = visit(LINKED, LINKERS)
    page.set_viewport_size({"width": 375, "height": 667})
    page.click("#fixed")
    boxes = [page.locator(name).first.bounding_box() for name in ("#run", "#class", "#search", ".passage")]
    assert all(0 <= box["y"] < 600 for box in boxes)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


SLICED = FIXTURES / "slices"
SLICES = {
    "by": ["entity:views", "span:hard"],
    "entities": SLICED / "entities.csv",
    "bins": {"entity:views": [1000]},
}


def test_each_count_of_a_slice_opens_as_many_examples(visit):
    page = visit(SLICED / "gold.jsonl", [SLICED / "context.jsonl", SLICED / "prior.jsonl"], **SLICES)
    for run in ("context", "prior"):
        page.select_option("#run", label=run)
        buttons = page.locator("#slices [data-run] button:not([data-side='']):visible").all()
        assert len(buttons) >= 10
        for button in buttons:
            button.click()
            assert page.text_content("#count").startswith(f"{run}: {button.text_content()} item")


def test_a_runs_rate_in_a_slice_opens_that_runs_examples_and_survives_a_reload(visit):
    page = visit(SLICED / "gold.jsonl", [SLICED / "context.jsonl", SLICED / "prior.jsonl"], **SLICES)
    page.click("#slices [data-slice='span:hard: true'][data-select='1']")
    page.reload()
    assert (page.input_value("#run"), page.text_content("#only")) == ("1", "span:hard: true ✕")
    assert kinds(page) == ["link, wrong entity"] * 8
    page.click("#only")
    assert page.locator("#only").is_hidden()


def test_each_stage_opens_its_examples(visit):
    gold, run = SLICED / "gold.jsonl", SLICED / "context.jsonl"
    page = visit(gold, [run])
    stages = {stage: count for stage, count in nereval.errors(gold, run).stages.items() if count}
    assert page.locator("[data-stage]").count() == len(stages) > 2
    for stage, count in stages.items():
        page.click(f"[data-stage={stage}]")
        assert (len(kinds(page)), page.text_content("#only")) == (count, f"Stage {stage} ✕")


def test_a_slices_name_stays_text(visit):
    odd = '"><b id=x>{{7*7}}&amp;'
    gold = [{"docid": "d", "start": 0, "end": 1, odd: odd}, {"docid": "d", "start": 1, "end": 2}]
    page = visit(gold, {"run": []}, by=f"span:{odd}")
    page.locator("#slices button").first.click()
    assert (page.locator("#x").count(), kinds(page)) == (0, ["missed"])
    assert page.text_content("#only") == f"span:{odd}: {odd} ✕"


def test_a_sample_has_examples_of_a_small_slice(monkeypatch):
    monkeypatch.setattr(sample, "BUDGET", 20_000)
    gold = [{"docid": n, "text": f"Ada {n}", "rare": n == 777, "spans": [[0, 3]]} for n in range(2000)]
    assert "Ada 777" not in nereval.report(gold, {"run": []}, trials=10)
    assert "Ada 777" in nereval.report(gold, {"run": []}, trials=10, by="rare")
