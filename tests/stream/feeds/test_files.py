import collections
import gzip
import hashlib
import io
import json
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.records import DeadLetter
from schemas.settings import Settings
from schemas.story import MAX_STORY_BYTES
from stream.feeds import json_lines, records
from stream.feeds.files import Inputs
from stream.runtime.errors import CannotRun

LINES = b'{"id": "a", "body": "Caf\xc3\xa9 one."}\n{"id": "b", "body": "Two."}\n'
SGML = b"""<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" OLDID="9" NEWID="1">
<DATE> 2-MAR-1987 08:30:01.25RM</DATE>
<TOPICS><D>acq</D><D>earn</D></TOPICS><PLACES><D>usa</D></PLACES>
<TEXT>&#2;
<TITLE>ACME &lt;ACM> BUYS B&amp;Q</TITLE>
<DATELINE>    OSLO, March 2 - </DATELINE><BODY>Acme Inc said it bought
M\xfcller.
 Reuter
&#3;</BODY></TEXT>
</REUTERS>
<REUTERS NEWID="2">
<DATE>31-MAR-1987 605:12:19.12</DATE>
<TEXT TYPE="BRIEF">&#2;
******<TITLE>ACME HALTED
</TITLE>Blah blah blah.
&#3;</TEXT>
</REUTERS>
<REUTERS NEWID="3">
<DATE>1-JUN-1987 10:00:00.00</DATE>
<TEXT TYPE="UNPROC">&#2;
ACME WEEKLY REPORT
    Output.....12 vs 11
&#3;</TEXT>
</REUTERS>
"""


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content)
        return [
            item if isinstance(item, DeadLetter) else json.loads(item.value)
            for item in Inputs([tmp_path / name], Settings())
        ]

    return read


def archive(**members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name.replace("_", "."))
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def test_the_three_kinds_of_reuters_record(read):
    story, flash, untagged = read("a.sgm", SGML)
    assert story == {
        "id": "1",
        "published_at": "1987-03-02T13:30:01.250000Z",
        "headline": "ACME <ACM> BUYS B&Q",
        "body": "Acme Inc said it bought\nMüller.\n Reuter",
        "source": "reuters",
        "language": "en",
        "topics": ["acq", "earn"],
    }
    assert flash == {"id": "2", "kind": "flash", "headline": "ACME HALTED", "source": "reuters", "language": "en"}
    assert (untagged["headline"], untagged["body"].strip()) == ("ACME WEEKLY REPORT", "Output.....12 vs 11")
    assert untagged["published_at"] == "1987-06-01T14:00:00Z"


@pytest.mark.parametrize(("name", "clean"), [("a.jsonl", LINES), ("a.sgm", SGML)], ids=["jsonl", "sgm"])
@pytest.mark.parametrize(
    "save",
    [
        lambda content: b"\xef\xbb\xbf" + content,
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: content.replace(b"\n", b"\r"),
        lambda content: content.rstrip(),
        lambda content: b"\n \n" + content + b"\n\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, name, clean, save):
    assert read(name, save(clean)) == read(name, clean)


def test_compressed_files_and_archives(read):
    assert read("a.JSONL.gz", gzip.compress(LINES)) == read("a.jsonl", LINES)
    assert read("a.tar.gz", archive(README_txt=b"notes", a_sgm=SGML)) == read("a.sgm", SGML)


@pytest.mark.parametrize("kept", [-3, 120, 5])
def test_a_truncated_archive_is_reported(read, kept):
    assert "cannot be read" in read("a.tar.gz", archive(a_sgm=SGML)[:kept])[-1].detail


def test_a_bad_record_costs_only_itself(read):
    first, broken, latin, last = read("a.jsonl", b'{"body": "x"}\n\n{"body": \n{"body": "\xe9"}\n{"body": "y"}')
    assert (first["body"], last["body"]) == ("x", "y")
    assert (broken.reason, broken.original, broken.source[-9:]) == ("undecodable", b'{"body": ', "a.jsonl:3")
    assert "not UTF-8" in latin.detail

    unclosed, *rest = read("a.sgm", SGML.replace(b"</REUTERS>\n", b"", 1))
    assert (unclosed.reason, unclosed.source[-7:]) == ("undecodable", "a.sgm:2")
    assert [story["id"] for story in rest] == ["2", "3"]


def test_sgml_saved_as_utf_8_is_refused_rather_than_garbled(read):
    assert "saved as UTF-8" in read("a.sgm", SGML.decode("latin-1").encode())[0].detail


def test_an_oversized_record_keeps_a_prefix_and_a_hash(read):
    line = b'{"body": "' + b"x" * 2 * MAX_STORY_BYTES + b'"}'
    letter, *rest = read("a.jsonl", line + b"\n" + LINES)
    assert (letter.reason, letter.size, letter.sha256) == ("too_large", len(line), hashlib.sha256(line).hexdigest())
    assert letter.original == line[:10_000]
    assert len(rest) == 2


def test_deep_nesting_is_refused(read):
    (letter,) = read("a.jsonl", b'{"body": "x", "y": ' + b"[" * 100_000 + b"]" * 100_000 + b"}")
    assert "recursion limit" in letter.detail


@given(
    st.lists(st.binary(max_size=90) | st.just(b'{"body": "x"}')), st.sampled_from([b"\n", b"\r\n"]), st.integers(1, 200)
)
def test_every_line_has_one_outcome_wherever_chunks_end(lines, newline, chunk):
    content = newline.join(lines)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_CHUNK_BYTES", chunk)
        items = list(json_lines.read(io.BytesIO(content), "f"))
    numbers = [number for number, line in enumerate(content.splitlines(), 1) if line.strip()]
    assert [item.source if isinstance(item, DeadLetter) else item.where for item in items] == [
        f"f:{n}" for n in numbers
    ]


@pytest.mark.parametrize(("name", "cause"), [("missing.jsonl", "no such file"), ("a.xyz", "give --format")])
def test_what_cannot_be_read_fails_before_any_work(tmp_path, name, cause):
    (tmp_path / "a.xyz").touch()
    with pytest.raises(CannotRun, match=cause):
        Inputs([tmp_path / name], Settings())


def test_all_of_reuters_21578_is_read(data):
    items = list(Inputs([data / "reuters21578.tar.gz"], Settings()))
    assert items.pop(12792).detail == "a story needs a body or a headline"  # Record 12793 is empty.
    stories = [json.loads(item.value) for item in items]
    assert [story["id"] for story in stories] == [str(number) for number in range(1, 21579) if number != 12793]
    assert collections.Counter(story.get("kind") for story in stories)["flash"] >= 1798
