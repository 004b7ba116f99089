import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES
from stream.feeds import json_files
from stream.feeds.files import Inputs
from stream.feeds.unpacking import Member

STORIES = [{"id": "a", "body": 'Café "one" }{ ] \\'}, {"id": "b", "body": "Two.", "topics": ["x"]}]
LINES = "".join(json.dumps(story, ensure_ascii=False) + "\n" for story in STORIES)
SETTINGS = Settings()


def entries(content, chunk_bytes, **options):
    chunks = (content[start : start + chunk_bytes] for start in range(0, len(content), chunk_bytes))
    return list(json_files.read(Member("f", content[:512], chunks, True), SETTINGS, **options))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.dataset"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n"),
        "\n \n" + LINES.replace("\n", "\r").rstrip(),
        json.dumps(STORIES),
        "\ufeff" + json.dumps(STORIES, indent=2),
        json.dumps(STORIES, indent=0),
        "".join(json.dumps(story, indent=1) for story in STORIES),
        "\n".join(json.dumps([story]) for story in STORIES),
        json.dumps({"status": "ok", "articles": STORIES, "next": None}, indent=1),
    ],
)
def test_every_layout_gives_the_same_stories(read, name, content):
    assert read(name, content) == STORIES


def test_a_bad_line_costs_only_itself(read):
    first, broken, latin, last = read("a.jsonl", b'{"body": "x"}\n\n{"body": \n{"body": "\xe9"}\n{"body": "y"}')
    assert (first["body"], last["body"]) == ("x", "y")
    assert (broken.reason, broken.original, broken.source[-9:]) == ("undecodable", b'{"body": ', "a.jsonl:3")
    assert "at line 3" in broken.detail
    assert "not UTF-8" in latin.detail


@pytest.mark.parametrize("around", ["[%s]", '{"news": [%s], "next": 1}'])
@pytest.mark.parametrize(
    "broken",
    ['{"body": "x",}', '{"body": "a 5" disk"}', '{"body": "x"', '{"topics": ["x"}', "17", '{"a":' * 999 + "}" * 999],
    ids=lambda broken: broken[:20],
)
def test_a_bad_element_of_an_array_costs_only_itself(read, around, broken):
    first, letter, last = read(
        "a.json", around % f'\n{{"id": "a", "body": "x"}},\n{broken},\n{{"id": "c", "body": "y"}}\n'
    )
    assert (first["id"], last["id"]) == ("a", "c")
    assert letter.source.endswith(("a.json:3", "a.json:2#2"))


def test_an_array_cut_short_is_reported(read):
    assert "cut short" in read("a.json", json.dumps(STORIES)[:-1])[-1].detail


def test_an_archive_of_mrn_larger_than_any_record_is_streamed(read):
    items = [{"guid": "g", "data": {"altId": f"n{number}", "body": "x" * 50_000}} for number in range(50)]
    stories = read("a.json", json.dumps({"RIC": "MRN_STORY", "Items": items, "Count": 50}))
    assert [story["id"] for story in stories] == [f"n{number}" for number in range(50)]


@pytest.mark.parametrize("around", [b"%s\n%s", b"[%s,%s]"])
def test_an_oversized_record_keeps_a_prefix_and_a_hash(read, around):
    record = b'{"body": "' + b"x" * 2 * MAX_STORY_BYTES + b'"}'
    letter, story = read("a.jsonl", around % (record, b'{"body": "y"}'))
    assert (letter.reason, letter.size, letter.sha256) == ("too_large", len(record), hashlib.sha256(record).hexdigest())
    assert (letter.original, story["body"]) == (record[:10_000], "y")


def test_deep_nesting_is_refused(read):
    deep = "[" * 100_000 + "]" * 100_000
    assert "recursion limit" in read("a.jsonl", f'{{"body": "x", "y": {deep}}}')[0].detail
    assert "nest more than" in read("a.json", deep)[0].detail


@pytest.mark.parametrize(
    ("record", "story"),
    [
        ({"id": "c", "article": "Rose.", "highlights": "Up"}, {"id": "c", "body": "Rose."}),
        ({"document": "rose .", "summary": "Up"}, {"body": "rose ."}),
        (
            {"url": "u", "title": "T", "text": "Rose.", "summary": "Up", "date": 20160610193000},
            {"id": "u", "headline": "T", "body": "Rose.", "published_at": "2016-06-10T19:30:00Z"},
        ),
        (
            {"url": "u", "title": "T", "text": "Rose.", "summary": "Up", "date": "2016061019"},
            {"published_at": "2016-06-10T19:59:59Z"},
        ),
    ],
    ids=["CNN/DailyMail", "Gigaword", "NEWSROOM", "NEWSROOM to the hour"],
)
def test_data_sets_keep_their_summary_out_of_the_story(tmp_path, record, story):
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    (item,) = Inputs([tmp_path / "a.jsonl"], SETTINGS)
    assert json.loads(item.value).items() >= story.items()
    assert (item.references, b"Up" in item.value) == (("Up",), False)


def test_the_format_can_be_forced(read):
    record = '{"altId": "m", "id": "own", "body": "x"}'
    assert [read("a.json", record, format=format)[0]["id"] for format in (None, "fields")] == ["m", "own"]


@given(
    st.lists(st.text('x"{}:, é', max_size=90) | st.just('{"body": "x"}')),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 200),
)
def test_every_line_has_one_outcome_wherever_chunks_end(lines, newline, chunk_bytes):
    lines = ['{"body": "x"}', *lines]
    found = entries(newline.join(lines).encode(), chunk_bytes, lines=True)
    assert [entry.line for entry in found] == [number for number, line in enumerate(lines, 1) if line.strip()]


@given(
    st.lists(st.text('x"\\{}[]:,\n é').map(lambda text: {"body": text + ".", "more": [{"a": [text]}, [{}]]})),
    st.sampled_from([None, 0, 2]),
    st.integers(1, 50),
)
def test_every_element_is_found_wherever_chunks_end(records, indent, chunk_bytes):
    found = entries(json.dumps(records, indent=indent, ensure_ascii=False).encode(), chunk_bytes)
    assert [json.loads(entry.original) for entry in found] == records
