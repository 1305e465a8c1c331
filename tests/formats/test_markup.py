"""WebAnno, BioC and inline marks, by their specifications."""

import pytest

import nereval
from nereval import InputError
from nereval.formats.shared.marks import unmark
from tests.helpers import counts, extents, notices

HEADER = (
    "#FORMAT=WebAnno TSV 3.3\n#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value\n"
)
WEBANNO = HEADER + (
    "#T_SP=webanno.custom.Role|\n#T_RL=webanno.custom.Rel|kind|BT_webanno.custom.Role\n\n\n"
    "#Sentence.id=s1\n#Text=🎉 Oslo\\_s\n#Text=bank\n"
    "1-1\t0-2\t🎉\t_\t_\t*\t_\t_\t\n"
    "1-2\t3-9\tOslo\\_s\t*[1]\tORG\\|x\\[2\\][1]\t_\t_\t_\t\n"
    "1-2.1\t3-7\tOslo\thttp://www.wikidata.org/entity/Q585\tLOC\t_\t_\t_\t\n"
    "1-3\t10-14\tbank\t*[1]\tORG\\|x\\[2\\][1]\t_\t_\t_\t\n\n"
    "#Text=Bo\n2-1\t20-22\tBo\t*[3]|*[4]\tPER[3]|*[4]\t_\t_\t_\t\n"
)


def test_webanno(write):
    corpus = nereval.read(write("f", WEBANNO))
    assert corpus.documents[0].text == "🎉 Oslo_s\nbank      Bo"
    assert extents(corpus) == [(3, 14, "ORG|x[2]"), (3, 7, "LOC"), (20, 22, "PER"), (20, 22, None)]
    assert '"spans": "Role"' in corpus.notices[0].message
    assert extents(nereval.read(write("f", WEBANNO), field="spans=Role")) == [(0, 2, None)]


def test_a_project_export_has_documents_and_annotators(write):
    for user in ("ann", "bo"):
        path = write(f"annotation/news.txt/{user}.tsv", HEADER + "\n\n#Text=Bo\n1-1\t0-2\tBo\t*\tPER\n")
    with pytest.raises(InputError, match=r"annotation/\*/\*\.tsv"):
        nereval.read(path.parent.parent)
    corpus = nereval.read(f"{path.parent.parent}/*/*.tsv")
    assert [(span.docid, span.annotator) for span in corpus] == [("news", "ann"), ("news", "bo")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("#Text=Bo\n1-1\t0-2\tBo\t*", "line 4: .*5 cells"),
        ("#Text=Bo\n", "lacks its tokens"),
        ("#Text=Bo\n1-1\t99999999999-99999999999\tBo\t_\t_\n", "far past"),
    ],
)
def test_damaged_webanno(write, body, cause):
    with pytest.raises(InputError, match=cause):
        nereval.read(write("f", HEADER + body))


def bioc(passages, prolog=""):
    return (
        f'<?xml version="1.0"?>{prolog}\n<collection><document><id>d</id>\n{passages}</document></collection>'
    )


def annotation(text, *places, **infons):
    infons = "".join(f'<infon key="{key}">{value}</infon>' for key, value in ({"type": "X"} | infons).items())
    locations = "".join(f'<location offset="{offset}" length="{length}"/>' for offset, length in places)
    return f"<annotation>{infons}{locations}<text>{text}</text></annotation>"


def test_bioc_sentences_fragments_and_ids(write):
    found = annotation("a c", (4, 1), (8, 1), identifier="D2|D1") + annotation("b", (6, 1), NCBI_Gene="7")
    sentence = f"<sentence><offset>4</offset><text>a b c</text>{found}</sentence>"
    body = f"<passage><offset>4</offset>{sentence}</passage>"
    path = write("f", bioc(body, '<!DOCTYPE collection SYSTEM "BioC.dtd">'))
    run = [{"docid": "d", "fragments": [[4, 5], [8, 9]], "type": "X", "entity_id": "D1|D2"}]
    report = nereval.score(path, run, measures="nerd")
    assert (counts(report), report.inputs[0].unread) == ((1, 0, 1), ["NCBI_Gene"])
    assert [span.entity_id for span in nereval.read(path, field="entity_id=NCBI_Gene")] == [None, "7"]


def test_bioc_annotations_correct_a_passages_offset(write):
    passages = "<passage><offset>0</offset><text>it&apos;s</text></passage><passage><offset>10</offset>"
    corpus = nereval.read(
        write("f", bioc(f"{passages}<text>Ada</text>{annotation('Ada', (5, 3))}</passage>"))
    )
    assert (corpus.documents[0].text, notices(corpus)) == ("it's Ada", {"realigned": 1})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bioc("&b;", '<!DOCTYPE collection [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>'), "entity 'a'"),
        (bioc("&x;", '<!DOCTYPE collection SYSTEM "other.dtd">'), "entity 'x'"),
        (bioc("<passage>" * 200), "nested more than 100"),
        (bioc("")[:-5], "line 3: this is not valid XML"),
    ],
    ids=range(4),
)
def test_xml_past_the_limits(write, content, cause):
    with pytest.raises(InputError, match=cause):
        nereval.read(write("f", content))


def test_inline_marks(write):
    lines = '<DOC DOCNO="a">\n[Ada](PER) said [hi] at <URL>\n'
    lines += "<ORG> Bank of <LOC>Oslo</LOC> </ORG>\nno one\n</DOC>\n"
    corpus = nereval.read(write("f", lines))
    assert [document.text for document in corpus.documents] == [
        "Ada said [hi] at <URL>",
        " Bank of Oslo ",
        "no one",
    ]
    assert extents(corpus) == [(0, 3, "PER"), (1, 13, "ORG"), (9, 13, "LOC")]
    assert notices(corpus) == {"skipped-record": 3}
    with pytest.raises(InputError, match="line 2: the mark '<PER>' has no partner"):
        nereval.read(write("f", "<PER>Ada</PER> left\n<PER>Bo left\n"))


@pytest.mark.parametrize("piece", ["[", "<A>", "</A>", "<A ", "](A)"])
def test_unclosed_marks_mark_nothing(piece):
    assert unmark(piece * 20_000).spans == []


def test_types_in_other_places(write):
    rasa = write("f", '[Bo]{"entity": "PER"} in [NYC](LOC:New York), see [this](http://x.org)\n')
    assert extents(nereval.read(rasa)) == [(0, 2, "PER"), (6, 9, "LOC")]
    genia = write("f", '<cons sem="protein">IL-2</cons> binds\n')
    assert '"type": "sem"' in nereval.read(genia).notices[0].message
    assert extents(nereval.read(genia, field="type=sem")) == [(0, 4, "protein")]


@pytest.mark.parametrize(
    ("line", "spans"),
    [
        ('<span class="PER">Ada</span> left', [(0, 3, "PER")]),
        ("<SPAN CLASS=PER>Ada</SPAN> left", [(0, 3, "PER")]),
        ('<span class="entity" label="PER">Ada</span> left', [(0, 3, "PER")]),
        ('<span class="ORG">A <span>B</span> C</span> fell', [(0, 18, "ORG")]),
        ('<b class="big">So</b> <PER>Ada</PER> left', [(22, 25, "PER")]),
    ],
)
def test_the_class_of_a_span_is_its_type(write, line, spans):
    corpus = nereval.read(write("run.html", f"{line}\n"))
    assert ([(one.start, one.end, one.type) for one in corpus], notices(corpus)) == (spans, {})


def test_an_attribute_beside_a_class_is_named(write):
    path = write("run.html", '<span class="entity" data-kind="PER">Ada</span> left\n')
    assert notices(nereval.read(path)) == {"unread-field": 1}
    assert [span.type for span in nereval.read(path, field={"type": "data-kind"})] == ["PER"]


def test_ontonotes_marks_may_cover_part_of_a_token(write):
    line = 'An <ENAMEX TYPE="GPE" S_OFF="{}" E_OFF="5">anti-Oslo-Bonn</ENAMEX> bloc\n'
    corpus = nereval.read(write("a.name", line.format(5)))
    assert ([(one.start, one.end) for one in corpus], notices(corpus)) == ([(8, 12)], {"realigned": 1})
    for bad in (9, -1, "x"):
        with pytest.raises(nereval.InputError, match="line 1: S_OFF and E_OFF"):
            nereval.read(write("b.name", line.format(bad)))
