import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.records import DeadLetter
from schemas.settings import Settings
from stream.feeds import unpacking
from stream.feeds.files import Inputs
from stream.feeds.unpacking import Member, Walk
from stream.runtime.errors import CannotRun
from tests.support.data import ROOT
from wiredesk.evaluation.examples import to_example

LINES = b'{"id": "a", "body": "One."}\n{"id": "b", "body": "Two."}\n'
STORIES = [json.loads(line) for line in LINES.splitlines()]


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def saved(folder, members):
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


PACKED = {
    "a.JSONL.gz": gzip.compress(LINES),
    "a.jsonl.bz2": bz2.compress(LINES),
    "a.jsonl.xz": lzma.compress(LINES[:9]) + b"\0" * 4 + lzma.compress(LINES[9:]),
    "a.tgz": gzip.compress(tarred({"README.txt": b"Notes.", "._a.jsonl": b"\0", "a.jsonl": LINES})),
    "a.tar.xz": lzma.compress(tarred({"day.zip": zipped({"é/a.jsonl.gz": gzip.compress(LINES)})})),
    "a.zip": zipped({"folder/": b"", "folder/day.zip": zipped({"a.jsonl": LINES}, zipfile.ZIP_STORED)}),
}


@pytest.mark.parametrize("name", PACKED)
def test_compressed_files_and_archives(read, name):
    assert read(name, PACKED[name]) == STORIES


@pytest.mark.parametrize("kept", [-3, 50, 12])
@pytest.mark.parametrize("name", PACKED)
def test_a_file_cut_short_is_reported(read, name, kept):
    assert "cannot be read" in read(name, PACKED[name][:kept])[-1].detail


def test_a_tar_that_breaks_off_between_members_is_reported(read):
    whole = tarred({"a.jsonl": LINES, "b.jsonl": LINES})
    for broken in (whole[:1024], whole[:1024] + b"?" + whole[1025:]):
        *stories, letter = read("a.tar", broken)
        assert (stories, letter.reason) == (STORIES, "undecodable")


def test_a_damaged_member_of_a_zip_costs_only_itself(read):
    whole = zipped({"a.txt": b"Profit was 41.", "b.jsonl": LINES}, zipfile.ZIP_STORED)
    letter, *stories = read("a.zip", whole.replace(b"was 41", b"was 14"))
    assert ("CRC" in letter.detail, letter.source[-11:], stories) == (True, "a.zip/a.txt", STORIES)


def test_a_folder_is_read_in_order_of_name_and_nothing_in_it_vanishes(tmp_path):
    files = {"b/2.txt": b"Three.", "a.jsonl": LINES, "c.parquet": b"PAR1", "LICENSE": b"Terms.", "b/1.png": b""}
    (saved(tmp_path, files) / "b" / "loop").symlink_to(tmp_path)
    inputs = Inputs([tmp_path], Settings())
    for _ in range(2):
        *stories, letter = inputs
        assert [Path(story.where).name for story in stories] == ["a.jsonl:1", "a.jsonl:2", "2.txt"]
        assert (Path(letter.source).name, inputs.skipped) == ("c.parquet", 2)
        assert inputs.bytes_read == inputs.total_bytes == sum(map(len, files.values()))


def test_an_archive_with_no_stories_is_reported(read):
    assert read("a.zip", zipped({"README": b"Notes."}))[0].detail == "it holds no file of stories"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing.jsonl", "no such file"), ("a.xyz", "give --format"), ("a.xlsx", "give --format"), ("empty", "is empty")],
)
def test_what_cannot_be_read_fails_before_any_work(tmp_path, name, cause):
    (saved(tmp_path, {"a.xyz": b"?", "a.xlsx": zipped({"sheet.xml": b"<a/>"})}) / "empty").mkdir()
    with pytest.raises(CannotRun, match=cause):
        Inputs([tmp_path / name], Settings())


@pytest.mark.parametrize("start", [LINES[:28], b'{\n "id": "a", "body": "One."\n}\n'], ids=["line", "indented"])
def test_standard_input_gives_a_story_without_waiting_for_the_next_or_loading_lxml(start):
    script = """import pathlib, sys
from schemas.settings import Settings
from stream.feeds.files import Inputs
print(next(iter(Inputs([pathlib.Path("-")], Settings()))).key, "lxml" in sys.modules)"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=ROOT
    ) as child:
        child.stdin.write(start)
        child.stdin.flush()
        child.wait(30)
        assert child.stdout.read() == b"b'a' False\n"


@pytest.mark.parametrize("packing", ["folder", "zip"])
def test_fns_reports_are_stories_and_gold_summaries_their_references(tmp_path, packing):
    files = {
        "annual_reports/17.txt": b"Annual report\n\nProfit rose.",
        "gold_summaries/17_1.txt": b" \n",
        "gold_summaries/17_2.txt": b"Profit rose.",
        "gold_summaries/17_3.txt": b"It rose.",
        "gold_summaries/170_1.txt": b"Another firm's.",
    }
    path = saved(tmp_path, files) if packing == "folder" else saved(tmp_path, {"a.zip": zipped(files)}) / "a.zip"
    (item,) = Inputs([path], Settings())
    assert (item.key, json.loads(item.value)["body"]) == (b"17", "Annual report\n\nProfit rose.")
    assert to_example(item, "summary").references == ["Profit rose.", "It rose."]


def test_a_tables_summary_is_its_reference(tmp_path):
    (item,) = Inputs([saved(tmp_path, {"a.csv": b"article,highlights\nProfit rose.,Up\n"})], Settings())
    assert to_example(item, "summary").references == ["Up"]


@pytest.mark.parametrize("pack", [tarred, zipped])
def test_a_bomb_is_refused_and_costs_only_itself(read, monkeypatch, pack):
    monkeypatch.setattr(unpacking, "FREE_EXPANSION_BYTES", 100_000)
    bomb = gzip.compress(gzip.compress(b"\n" * 20_000_000))
    letter, *stories = read("a.gz", gzip.compress(pack({"bomb.jsonl.gz.gz": bomb, "a.jsonl": LINES})))
    assert (letter.reason, "500 times its size" in letter.detail, stories) == ("too_large", True, STORIES)


def test_other_limits_of_archives(read):
    nested = LINES
    for _ in range(unpacking.MOST_LAYERS + 1):
        nested = zipped({"a.jsonl": nested})
    assert "layers" in read("a.zip", nested)[0].detail
    assert "only stored and deflated" in read("a.zip", zipped({"a.jsonl": LINES}, zipfile.ZIP_BZIP2))[0].detail
    assert read("a.tar", tarred({"a" * 2_000_000: LINES}))[0].reason == "too_large"


@pytest.mark.parametrize("pack", [tarred, zipped])
def test_memory_does_not_grow_with_an_archives_members(tmp_path, pack):
    peaks = []
    for count in (300, 3000):
        (tmp_path / "a").write_bytes(pack({f"{number}.txt": b"Profit rose." for number in range(count)}))
        tracemalloc.start()
        assert sum(1 for _ in Walk().members(tmp_path / "a")) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 200_000


@given(
    st.dictionaries(
        st.text("abé/", max_size=150).map("x{}x".format), st.binary(max_size=2000).map(b"x".__add__), min_size=1
    ),
    st.sampled_from([tarred, zipped, lambda members: lzma.compress(tarred(members), preset=0)]),
    st.booleans(),
)
def test_whatever_the_standard_library_packs_is_read_back(tmp_path_factory, members, pack, zip64):
    path = tmp_path_factory.getbasetemp() / "packed"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 0 if zip64 else zipfile.ZIP64_LIMIT)
        path.write_bytes(pack(members))
    found = {member.name: isinstance(member, Member) and b"".join(member.chunks) for member in Walk().members(path)}
    assert found == {f"{path}/{name}": content for name, content in members.items()}


def test_every_official_example_with_text_is_a_story(data):
    inputs = Inputs([data / "formats"], Settings())
    items = list(inputs)
    refused = {Path(item.source).name[:10] for item in items if isinstance(item, DeadLetter)}
    assert refused == {"LISTING_24", "LISTING_28"}  # Placeholders for items, and a fragment of metadata.
    stories = [json.loads(item.value) for item in items if not isinstance(item, DeadLetter)]
    assert len(stories) == 25
    assert all(story["headline"] for story in stories)
    assert sum("body" not in story for story in stories) == sum("published_at" not in story for story in stories) == 1
