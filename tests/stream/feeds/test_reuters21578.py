import collections

import pytest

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


@pytest.mark.parametrize(
    "saved",
    [b"\xef\xbb\xbf" + SGML, SGML.replace(b"\n", b"\r\n"), SGML.replace(b"\n", b"\r"), b"\n \n" + SGML.rstrip()],
    ids=["bom", "crlf", "cr", "blank lines"],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, saved):
    assert read("a.sgm", saved) == read("a.sgm", SGML)


def test_the_zone_is_a_setting(read):
    assert read("a.sgm", SGML, timezone="Europe/London")[0]["published_at"] == "1987-03-02T08:30:01.250000Z"


def test_an_unclosed_record_costs_only_itself(read):
    unclosed, *rest = read("a.sgm", SGML.replace(b"</REUTERS>\n", b"", 1))
    assert (unclosed.reason, unclosed.source[-7:]) == ("undecodable", "a.sgm:2")
    assert [story["id"] for story in rest] == ["2", "3"]


def test_sgml_saved_as_utf_8_is_refused_rather_than_garbled(read):
    assert "saved as UTF-8" in read("a.sgm", SGML.decode("latin-1").encode())[0].detail


def test_all_of_reuters_21578_is_read(data, read_path):
    stories = read_path(data / "reuters21578.tar.gz")
    assert stories.pop(12792).detail == "a story needs a body or a headline"  # Record 12793 is empty.
    assert [story["id"] for story in stories] == [str(number) for number in range(1, 21579) if number != 12793]
    assert collections.Counter(story.get("kind") for story in stories)["flash"] >= 1798
