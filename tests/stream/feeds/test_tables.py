import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.story import MAX_STORY_BYTES
from stream.feeds.tables import MOST_EMPTY_ROWS
from stream.runtime.errors import CannotRun

CLEAN = (
    'id,headline,body,published_at,tickers\n1,Up,"Café rose, 5"" wide.\nMore.",2026-10-20T06:00:00Z,A B\n2,,Fell.,,\n'
)
STORIES = [
    {
        "id": "1",
        "published_at": "2026-10-20T06:00:00Z",
        "headline": "Up",
        "body": 'Café rose, 5" wide.\nMore.',
        "tickers": ["A", "B"],
    },
    {"id": "2", "body": "Fell."},
]


def written(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + written(csv.reader(io.StringIO(CLEAN)), delimiter=";"),
        written(csv.reader(io.StringIO(CLEAN)), delimiter="\t", quoting=csv.QUOTE_ALL),
        CLEAN.replace("id,headline,body,published_at", "ID, Title ,TEXT,Date"),
        "Headlines\nTitle,Our export\n,,\n" + CLEAN.replace("\n2", "\n,,,,\n\n2") + ",,,,\n",
        CLEAN.replace("2026-10-20T06:00:00Z", "20/10/2026 6:00").replace("Fell.,,", "Fell.,N/A"),
        CLEAN.replace("published_at", "date,time").replace("T06:00:00Z", ",06:00"),
        CLEAN + CLEAN.partition("\n")[0],
    ],
)
def test_a_table_as_people_save_it_reads_as_a_clean_one(read, saved):
    assert read("a.csv", saved) == STORIES


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b'2,"Never closed,', "quote in this row is never closed"),
        (b"2,Rose 1,200 points,2026-10-20", "has 4 cells, but the header has 3"),
        (b"2", "has 1 cells"),
        (b"2,Caf\xe9,", "not UTF-8"),
        (b"2,x,01/02/2026", "'01/02/2026' could have the day or the month first"),
        (b"2," + b"x" * 2 * MAX_STORY_BYTES + b",", "limit of 2,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_row_is_named_and_costs_only_itself(read, row, cause):
    first, letter, *rest = read("a.csv", b'id,text,date\n1,"One\nline.",\n' + row + b'\n3,Three.,\n4,"Four.",\n')
    assert [story["id"] for story in (first, *rest)] == ["1", "3", "4"]
    assert letter.source.endswith("a.csv:4")
    assert cause in letter.detail


def test_endless_empty_rows_are_refused(read):
    story, letter = read("a.csv", "id,text\n1,One.\n" + ",\n" * (MOST_EMPTY_ROWS + 1))
    assert (story["id"], letter.reason) == ("1", "too_large")


def test_quotation_marks_in_unquoted_tsv_are_text(read):
    bodies = ['"We grew," he said.', '"We will', 'be fine."']
    stories = read("a.tsv", "id\ttext\n" + "".join(f"{number}\t{body}\n" for number, body in enumerate(bodies)))
    assert [story["body"] for story in stories] == bodies


def test_columns_can_be_named(read):
    options = {"fields": {"body": "Full Story", "published_at": "when"}, "date_order": "dmy", "timezone": "Asia/Tokyo"}
    (story,) = read("a.csv", "when;full story;text\n01.02.2026 09:00;Rose.;other\n", **options)
    assert (story["body"], story["published_at"]) == ("Rose.", "2026-02-01T00:00:00Z")


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        (b"a,b\n1,2\n", {}, "give --field body=COLUMN"),
        (b"text,when\nx,y\n", {"published_at": "wen"}, "published_at=wen names no column"),
        (b"id,text,text\n1,x,y\n", {}, "two columns named 'text'"),
        ("id,text\n1,x\n".encode("utf-16"), {}, "save it as UTF-8"),
    ],
)
def test_a_header_that_cannot_be_used_stops_the_job_at_once(read, content, fields, cause):
    with pytest.raises(CannotRun, match=cause):
        read("a.csv", content, fields=fields)


def test_reports_of_100_000_words_in_one_column(read):
    report = "Revenue rose again. " * 33_334
    assert [story["body"] for story in read("a.csv", written([["text"]] + [[report]] * 5))] == [report.strip()] * 5


@given(st.lists(st.text('ab ,;|"\né', max_size=20).map(lambda text: f"<{text}>")), st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_is_read_back(read, bodies, delimiter):
    content = written([("id", "body"), *enumerate(bodies)], delimiter=delimiter)
    assert read("a.csv", content) == [{"id": str(number), "body": body} for number, body in enumerate(bodies)]
