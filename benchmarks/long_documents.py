"""What an annual report of 52,000 words costs: python -m benchmarks.long_documents [FOLDER OF train longform]"""

import gzip
import statistics
import sys

from schemas.settings import Settings
from tests.support.data import DATA, json_lines
from tests.support.reports import annual_report
from tests.support.stories import request_for

from .harness import seconds, show

WORDS = 52_000


def reports():
    calls = json_lines(gzip.decompress((DATA / "ectsum" / "test.jsonl.gz").read_bytes()).decode())
    spoken = " ".join("\n".join(call["text"] for call in calls[:40]).split(" ")[:WORDS])
    return {
        "generated, as a PDF's text": annual_report(WORDS),
        "calls end to end": spoken,
        "one call": calls[0]["text"],
    }


def milliseconds(step):
    return 1000 * statistics.median(seconds(step) for _ in range(5))


def measure(body, extractor):
    request = request_for(body=body)
    figures = {"words": len(body.split()), "summary words": len(" ".join(request.summary()).split())}
    figures["auto ms"] = milliseconds(lambda: request_for(body=body))
    if extractor:
        figures["pointer ms"] = milliseconds(lambda: extractor.generate(extractor.parts(request), 1))
    return figures


if __name__ == "__main__":
    from workers.extractors.contract import load_extractor

    trained = load_extractor(Settings(extractor="pointer", extractor_model=sys.argv[1])) if sys.argv[1:] else None
    for name, text in reports().items():
        show(name, measure(text, trained))
