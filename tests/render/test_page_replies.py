"""Failed replies on the page."""

import nereval
from nereval.tasks.report import sample

READING = {"pred_field": "response=reply"}
GOLD = [
    {"id": "a", "text": "Ada sang", "spans": [[0, 3, "PER"]]},
    {"id": "b", "text": "Oslo froze", "spans": [[0, 4, "LOC"]]},
    {"id": "c", "text": "It rained", "spans": []},
]
LONG = [{"id": "a", "text": "Ada " + "la " * 2000 + "Oslo", "spans": [[0, 3, "PER"], [6004, 6008, "LOC"]]}]


def replies(**by_id):
    return [{"id": docid, "reply": reply} for docid, reply in by_id.items()]


def documents(page):
    return page.locator("article h3 a bdi").all_text_contents()


def shows_its_end(page):
    box, text = (page.locator(name).last.bounding_box() for name in (".reply", ".reply span"))
    return text["y"] + text["height"] <= box["y"] + box["height"]


def test_a_long_reply_shows_its_start_its_end_and_how_much_is_left_out(visit):
    reply = '{"PER": [' + '"🎉 Ada",\n' * 1000 + '"</pre><b id=x>the end'
    page = visit(GOLD[:1], {"run": replies(a=reply)}, **READING)
    start, end = page.locator(".reply").all_text_contents()
    assert reply.startswith(start) and reply.endswith(end) and end.endswith("<b id=x>the end")
    assert f"{len(reply) - len(start) - len(end):,} characters left out" in page.text_content("article")
    assert shows_its_end(page)


def test_a_reply_that_just_fits_is_whole(visit):
    reply = '{"PER": ["'.ljust(3000, "a")
    page = visit(GOLD[:1], {"run": replies(a=reply)}, **READING)
    assert page.locator(".reply").all_text_contents() == [reply]
    assert "left out" not in page.text_content("article")
    assert shows_its_end(page)


def test_filters_narrow_failed_replies_and_search_reads_them(visit):
    page = visit(
        GOLD, {"run": replies(a='{"PER": ["Quota', b='{"LOC": ["Os', c='{"PER": ["Timeout')}, **READING
    )
    page.select_option("#class", "failed")
    assert documents(page) == ["a", "b", "c"]
    page.select_option("#type", "LOC")
    assert documents(page) == ["b"]
    page.select_option("#type", "")
    for query, expected in (("QUOTA", ["a"]), ("timeout", ["c"]), ("froze", ["b"]), ("nowhere", [])):
        page.fill("#search", query)
        assert documents(page) == expected


def test_a_reply_is_shown_once_with_whichever_parts_are_listed(visit):
    page = visit(LONG, {"run": replies(a='{"PER": ["A')}, **READING)
    page.select_option("#class", "failed")
    assert (documents(page), page.locator(".reply").count()) == (["a", "a"], 1)
    page.select_option("#type", "LOC")
    assert (documents(page), page.locator(".reply").count()) == (["a"], 1)


def test_a_sample_of_a_documents_parts_keeps_its_reply(monkeypatch):
    monkeypatch.setattr(sample, "BUDGET", 10_000)
    spans = [[start, start + 3, "PER"] for start in range(0, 120_000, 4000)]
    gold = [{"id": "a", "text": "Ada " * 30_000, "spans": spans}]
    # A notice quotes a little of the reply, so the word to find stands far from both of its ends.
    run = replies(a='{"PER": ["' + "Quota".center(1000, "a"))
    for seed in range(4):
        assert "Quota" in nereval.report(gold, {"run": run}, trials=10, seed=seed, **READING)


def test_where_two_runs_meet_the_marks_and_the_reply_name_their_runs(visit):
    page = visit(
        GOLD[:1], {"new": replies(a='{"PER": ["A'), "old": replies(a='{"PER": ["Ada", "sang"]}')}, **READING
    )
    for run, changes in (("new", "removed"), ("old", "added"), ("old", "fixed")):
        page.select_option("#run", label=run)
        page.click(f"#{changes}")
        assert "marks of old" in page.text_content("article h3")
        assert page.text_content(".sample.pred") == "old: dashed, below"
        assert "The reply of new failed" in page.text_content("article")
    page.select_option("#run", label="new")
    page.click("#removed")
    page.click("article h3 a")
    assert "marks of old" in page.text_content("article h3")
    assert page.locator(".reply").count() == 0
