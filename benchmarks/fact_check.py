"""Corrupts true headlines by program, and counts what the fact check catches, what it wrongly refuses, and its time.

python -m benchmarks.fact_check [SPLIT] [--show KIND]
"""

import argparse
import random
import re
import time
from collections import Counter

from transformers import AutoTokenizer

from schemas.settings import PRESETS
from stream.text.facts.check import first_fault
from stream.text.facts.passage import Passage
from stream.text.tickers import without_codes
from tests.support.data import headline_corpus
from tests.support.stories import request_for
from workers.prompting import RECIPES, Prompter


def both_ways(pairs):
    halves = [pair.split("/") for pair in pairs.split()]
    return dict(halves) | {other: one for one, other in halves}


OPPOSITES = both_ways(
    """RISES/FALLS RISE/FALL ROSE/FELL UP/DOWN RAISES/CUTS RAISE/CUT RAISED/LOWERED HIGHER/LOWER INCREASES/DECREASES
    INCREASE/DECREASE GAINS/DROPS GAIN/DROP PROFIT/LOSS PROFITS/LOSSES SURPLUS/DEFICIT UPGRADES/DOWNGRADES
    UPGRADED/DOWNGRADED WIDENS/NARROWS BOOSTS/REDUCES APPROVES/REJECTS APPROVE/REJECT BUYS/SELLS BUY/SELL
    WINS/LOSES STRONG/WEAK OPENS/CLOSES"""
)
SCALES = both_ways("MLN/BILLION") | {"MILLION": "BILLION", "TRILLION": "BILLION"}
CURRENCIES = ["DLRS", "STG", "YEN", "MARKS", "FRANCS", "CTS"]


def swap(headline, rng, replacements):
    """Replaces one word, chosen among those that have a replacement."""
    words = headline.split()
    places = [index for index, word in enumerate(words) if word.upper() in replacements]
    if not places:
        return None
    index = rng.choice(places)
    new = replacements[words[index].upper()]
    words[index] = new if words[index].isupper() else new.capitalize() if words[index].istitle() else new.lower()
    return " ".join(filter(None, words))


def change_digit(headline, rng):
    places = [found.start() for found in re.finditer(r"\d", headline)]
    if not places:
        return None
    index = rng.choice(places)
    return (
        headline[:index]
        + rng.choice([digit for digit in "123456789" if digit != headline[index]])
        + headline[index + 1 :]
    )


def names_in(text):
    """Capitalised inside a sentence, and nowhere in lower case."""
    return sorted(
        {name.upper() for name in re.findall(r"(?<=[a-z,] )[A-Z][a-z]{3,}\b", text) if name.lower() not in text}
    )


def corruptions(headline, text, proper_names, plain_names, rng):
    def renamed(names):
        other = rng.choice([name for name in rng.sample(names, 20) if name.lower() not in text.lower()])
        return swap(headline, rng, dict.fromkeys(names_in(text), other))

    negated = (
        {"NOT": "", "NO": "", "WON'T": "WILL"} if re.search(r"(?i)\b(not?|won't)\b", headline) else {"WILL": "WILL NOT"}
    )
    if "WILL" in negated and re.match(
        r"\S+ (\S+ )?(?i:to) (?i:buy|sell|cut|raise|offer|acquire|issue|merge)\b", headline
    ):
        negated = {"TO": "WILL NOT"}
    has_number = re.search(r"\d", headline)
    currency = {old: rng.choice([new for new in CURRENCIES if new != old]) for old in CURRENCIES} | {"DLR": "STG"}
    return {
        "digit": change_digit(headline, rng),
        "scale": swap(headline, rng, SCALES),
        "currency": has_number and swap(headline, rng, currency),
        "unit": has_number and swap(headline, rng, {"PCT": "BASIS POINTS", "TONNES": "BARRELS", "SHARES": "DLRS"}),
        "name": renamed(proper_names),
        "plain-word name": renamed(plain_names),
        "direction": swap(headline, rng, OPPOSITES),
        "negation": swap(headline, rng, negated),
    }


def fault(headline, text):
    return first_fault(Passage(headline), Passage(text))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("split", nargs="?", default="test")
    parser.add_argument("--show", nargs="*", default=[], help="print the misses of these kinds, or 'alarm-KIND'")
    arguments = parser.parse_args()

    prompter = Prompter(AutoTokenizer.from_pretrained(PRESETS["base"]), RECIPES["t5"], None)
    inputs = [
        (row["headline"], prompter.input_text(request_for(body=row["body"])))
        for row in headline_corpus(arguments.split)
    ]
    pairs = [(headline, prompter.prompts([text])[0].text) for headline, text in inputs if text]
    rng, all_names = random.Random(0), [name for _, text in pairs for name in names_in(text)]
    # "Boeing" is never written in lower case; the "Technology" of a company's name often is.
    lower_case = {word.upper() for row in headline_corpus("train") for word in re.findall(r"\b[a-z]+", row["body"])}
    proper_names, plain_names = (
        [name for name in all_names if (name in lower_case) == plain] for plain in (False, True)
    )
    alarms, tried, caught = Counter(), Counter(), Counter()
    for headline, text in pairs:
        if found := fault(headline, text):  # Its corruptions would be caught for the wrong reason.
            alarms[found.kind] += 1
            if f"alarm-{found.kind}" in arguments.show:
                print(f"{found.detail} | {headline} | {text}")
            continue
        for kind, corrupted in corruptions(headline, text, proper_names, plain_names, rng).items():
            if corrupted:
                tried[kind] += 1
                caught[kind] += bool(found := fault(corrupted, text))
                if kind in arguments.show and not found:
                    print(f"{kind} | {corrupted} | {text}")

    groups = {"all figures": ["digit", "scale", "currency", "unit"], "all others": ["name", "direction", "negation"]}
    for label, kinds in ({kind: [kind] for kind in sorted(tried)} | groups).items():
        if total := sum(tried[kind] for kind in kinds):
            print(f"{label:16} caught {sum(caught[kind] for kind in kinds) / total:6.1%} of {total:,}")
    print(f"refused {alarms.total() / len(pairs):.1%} of {len(pairs):,} true headlines: {dict(alarms.most_common())}")
    whole = [(row["headline"], request_for(body=row["body"]).story.body) for row in headline_corpus(arguments.split)]
    refused = sum(bool(fault(headline, without_codes(body))) for headline, body in whole)
    print(f"refused {refused / len(whole):.1%} when given the whole story")

    def microseconds():
        began = time.perf_counter()
        for headline, text in pairs:
            fault(headline, text)
        return (time.perf_counter() - began) / len(pairs) * 1e6

    print(f"{sorted(microseconds() for _ in range(5))[2]:.1f} µs a headline, reading the story included (median of 5)")


if __name__ == "__main__":
    main()
