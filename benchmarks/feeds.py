"""The speed and memory of reading: python -m benchmarks.feeds [reuters] [messages] [formats] [refusals] [members]."""

import csv
import gzip
import io
import json
import lzma
import random
import resource
import statistics
import sys
import tarfile
import tempfile
import time
import zipfile
from datetime import date, timedelta
from pathlib import Path

from schemas.settings import Settings
from stream.feeds.files import Inputs
from stream.feeds.items import Item
from stream.feeds.messages import read_message
from stream.feeds.unpacking import Walk
from tests.support.data import DATA

from .harness import in_own_process, seconds, show

ARCHIVE = DATA / "reuters21578.tar.gz"
FIRMS = "Acme Borel Corvid Dunmore Elkhart Fenwick Galena Halden".split()
MEASURES = "profit revenue output debt spending".split()
TIME = "2026-10-20T06:00:00Z"


def invented(number, sentences=12):
    """A headline and paragraphs of about RCV1's length, different for each number."""
    chance = random.Random(number)
    firm = chance.choice(FIRMS)
    paragraphs = [
        f"{firm} said its {chance.choice(MEASURES)} {chance.choice(['rose', 'fell'])} {chance.randint(1, 60)} percent "
        f"to {chance.randint(2, 900)} million pounds in the quarter, against the same period a year earlier."
        for _ in range(sentences)
    ]
    return f"{firm} reports results", paragraphs


def html_of(paragraphs):
    return "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs)


def rcv1_files(stories):
    """Runs of one day's stories, in a folder for that day. The days are shuffled, and come round again."""
    days = [date(1996, 8, 20) + timedelta(offset) for offset in range(365)]
    random.Random(0).shuffle(days)
    run = max(1, stories // (2 * len(days)))
    for number in range(stories):
        day, (headline, paragraphs) = days[number // run % len(days)], invented(number)
        document = (
            '<?xml version="1.0" encoding="iso-8859-1" ?>\n'
            f'<newsitem itemid="{number}" id="root" date="{day}" xml:lang="en">\n<title>UK: {headline}</title>\n'
            f"<headline>{headline}</headline>\n<text>\n{html_of(paragraphs)}</text>\n"
            '<metadata><codes class="bip:topics:1.0"><code code="C15"/></codes></metadata>\n</newsitem>\n'
        )
        yield f"rcv1/{day:%Y%m%d}/{number}newsML.xml", document.encode("latin-1")


def write_rcv1(path, stories):
    """A .tar.xz of so many invented stories, in RCV1's layout and not in order of time."""
    write_tar_xz(path, rcv1_files(stories))


def write_tar_xz(path, files):
    with lzma.open(path, "wb", preset=0) as file:
        for name, content in files:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            file.write(member.tobuf() + content + bytes(-len(content) % tarfile.BLOCKSIZE))
        file.write(bytes(2 * tarfile.BLOCKSIZE))


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files:
            archive.writestr(name, content)


def own(number, headline, paragraphs):
    return json.dumps({"id": number, "published_at": TIME, "headline": headline, "body": "\n".join(paragraphs)})


def mrn(number, headline, paragraphs):
    return json.dumps({"altId": number, "versionCreated": TIME, "headline": headline, "body": "\n".join(paragraphs)})


def ninjs(number, headline, paragraphs):
    return json.dumps({"uri": number, "versioncreated": TIME, "headline": headline, "body_html": html_of(paragraphs)})


def benzinga(number, headline, paragraphs):
    content = {"title": headline, "body": html_of(paragraphs)}
    return json.dumps({"data": {"action": "created", "id": number, "timestamp": TIME, "content": content}})


def alpaca(number, headline, paragraphs):
    news = {"T": "n", "id": number, "updated_at": TIME, "headline": headline, "content": html_of(paragraphs)}
    return json.dumps([news])


def newsroom(number, headline, paragraphs):
    record = {"url": number, "date": "20261020060000", "title": headline, "summary": paragraphs[0]}
    return json.dumps(record | {"text": "\n".join(paragraphs)})


def newsml_g2(number, headline, paragraphs):
    return (
        f'<newsItem guid="{number}"><itemMeta><versionCreated>{TIME}</versionCreated></itemMeta>'
        f"<contentMeta><headline>{headline}</headline></contentMeta><contentSet><inlineXML><nitf><body><body.content>"
        f"{html_of(paragraphs)}</body.content></body></nitf></inlineXML></contentSet></newsItem>"
    )


def rss(number, headline, paragraphs):
    return (
        f"<item><guid>{number}</guid><title>{headline}</title><pubDate>Tue, 20 Oct 2026 06:00:00 GMT</pubDate>"
        f"<description><![CDATA[{html_of(paragraphs)}]]></description></item>"
    )


def sgml(number, headline, paragraphs):
    return (
        f'<REUTERS NEWID="{number}"><DATE>2-MAR-1987 08:30:01.25</DATE><TEXT><TITLE>{headline}</TITLE>'
        f"<BODY>{' '.join(paragraphs)}</BODY></TEXT></REUTERS>"
    )


def row(number, headline, paragraphs):
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow([number, TIME, headline, "\n".join(paragraphs)])
    return line.getvalue()


def many(record, start="", between="\n", end=""):
    def write(path, stories):
        with path.open("w") as file:
            file.write(start)
            for number in range(stories):
                file.write(between * bool(number) + record(str(number), *invented(number)))
            file.write(end)

    return write


def one(text_of):
    return lambda path, words: path.write_text(text_of(invented(0, words // 22)[1]))


# Each file's writer, and its usual size: in stories, or in words for a file that is one story.
FILES = {
    "own.jsonl": (many(own), 3000),
    "array.json": (many(own, "[", ",", "]"), 3000),
    "mrn.jsonl": (many(mrn), 3000),
    "ninjs.jsonl": (many(ninjs), 3000),
    "benzinga.jsonl": (many(benzinga), 3000),
    "alpaca.jsonl": (many(alpaca), 3000),
    "newsroom.jsonl": (many(newsroom), 3000),
    "table.csv": (many(row, "id,date,title,text\n", ""), 3000),
    "reuters.sgm": (many(sgml), 3000),
    "newsml-g2.xml": (many(newsml_g2, "<newsMessage><itemSet>", end="</itemSet></newsMessage>"), 3000),
    "rss.xml": (many(rss, "<rss><channel>", end="</channel></rss>"), 3000),
    "rcv1.tar.xz": (write_rcv1, 3000),
    "rcv1.zip": (lambda path, stories: write_zip(path, rcv1_files(stories)), 3000),
    "report.txt": (one("\n\n".join), 25_000),
    "report.html": (one(html_of), 25_000),
}


def write_bomb(path):
    path.write_bytes(gzip.compress(b"x" * 10**7) * 1000)


def write_laughs(path):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    path.write_text(f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]><rss><channel><item>&e9;</item></channel></rss>')


REFUSALS = {
    "10-GB-line.jsonl.gz": write_bomb,
    "10-GB-row.csv.gz": lambda path: path.write_bytes(gzip.compress(b"id,text\n") + gzip.compress(b"x" * 10**7) * 1000),
    "10-GB.txt.gz": write_bomb,
    "billion-laughs.xml": write_laughs,
    "million-deep.json": lambda path: path.write_text('{"a":' * 10**6),
    "million-deep.xml": lambda path: path.write_text("<newsitem>" + "<a>" * 10**6),
    "long.html": lambda path: path.write_text(f"<div><p>{'Profit rose. ' * 3}</p></div>" * 149_000),
    "million-tags.html": lambda path: path.write_text("<p>x" * 10**6),
}


def peak_megabytes():
    """Linux's own count: getrusage would start from the parent's peak."""
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1000
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def read(path):
    began, stories, rejected = time.perf_counter(), 0, 0
    for item in Inputs([Path(path)], Settings()):
        stories += isinstance(item, Item)
        rejected += not isinstance(item, Item)
    elapsed = time.perf_counter() - began
    return {"stories": stories, "rejected": rejected, "seconds": elapsed, "peak MB": peak_megabytes()}


def written_and_read(name, write, *size):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, name), *size)
        return in_own_process("feeds", "read", str(Path(folder, name)))


def reuters():
    runs = [in_own_process("feeds", "read", str(ARCHIVE)) for _ in range(5)]
    rates = [(run["stories"] + run["rejected"]) / run["seconds"] for run in runs]
    show("Reuters-21578", {"records/s": statistics.median(rates), "least": min(rates), "most": max(rates)} | runs[0])


def messages():
    settings = Settings()
    for record in (own, mrn, ninjs, benzinga, alpaca, newsml_g2):
        values = [record(str(number), *invented(number)).encode() for number in range(3000)]
        runs = [seconds(list, (read_message(None, value, settings) for value in values)) for _ in range(5)]
        show(record.__name__, {"µs a message": statistics.median(runs) / len(values) * 1e6})


def formats():
    for name, (write, usual) in FILES.items():
        for size in (usual, 10 * usual):
            show(f"{name} x{size // usual}", written_and_read(name, write, size))


def refusals():
    for name, write in REFUSALS.items():
        show(name, written_and_read(name, write))


def walk(path):
    began, count = time.perf_counter(), sum(bool(member.head) for member in Walk().members(Path(path)))
    return {"members": count, "seconds": time.perf_counter() - began, "peak MB": peak_megabytes()}


def members(names=("members.tar.xz", "members.zip")):
    """The archives' own memory at RCV1's size, with members too small to matter and no parsing."""
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            files = ((f"{number}.txt", b"Profit rose.") for number in range(800_000))
            (write_zip if name.endswith(".zip") else write_tar_xz)(Path(folder, name), files)
            show(name, in_own_process("feeds", "walk", str(Path(folder, name))))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reuters, messages, formats, refusals, members)}
    for name in sys.argv[1:] or ["reuters", "messages", "formats", "refusals"]:
        parts[name]()
