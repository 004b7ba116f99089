import gzip
import json
import os
from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("WIREDESK_TEST_DATA", ROOT.parent / "shared" / "data"))
EXAMPLES = ROOT / "examples" / "stories.jsonl"


def examples():
    return json_lines(EXAMPLES.read_text())


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def headline_corpus(split):
    with gzip.open(DATA / "headlines" / f"{split}.jsonl.gz", "rt") as file:
        return json_lines(file.read())
