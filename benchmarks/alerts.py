"""What rules and symbols cost a record, on the Reuters test stories, and what a full memory takes."""

import itertools
import random
import resource
import time
from collections import Counter
from datetime import UTC, datetime, timedelta

from tests.support.data import headline_corpus

from .harness import in_own_process, seconds, show

START = datetime(1987, 3, 1, tzinfo=UTC)
TICKERS = [f"T{number}" for number in range(5000)]
TOPICS = [f"topic{number}" for number in range(100)]


def records():
    from tests.support.stories import request_for
    from workers.compose import compose

    chance = random.Random(1)
    return [
        compose(
            request_for(
                id=str(number),
                headline=row["headline"],
                body=row["body"],
                published_at=(START + timedelta(minutes=number)).isoformat(),
                tickers=chance.sample(TICKERS, 2),
                topics=chance.sample(TOPICS, 2),
                urgency=chance.randint(1, 5),
            ),
            None,
        )
        for number, row in enumerate(headline_corpus("test"))
    ]


def vocabulary(stories):
    """The corpus' own words, the commonest first."""
    counts = Counter(word for story in stories for word in set((story.body or "").lower().split()) if word.isalpha())
    return sorted(counts, key=lambda word: (-counts[word], word))


def rule_text(number, mix, chance, words):
    def listed(pool, count):
        return str(chance.sample(pool, count))

    common, rare = words[50:1000], words[2000:]
    phrase = " ".join(chance.sample(common, 2))
    kinds = [
        f"tickers = {listed(TICKERS, 2)}\nkeywords = {listed(common, 5)}",
        f"keywords = {[chance.choice(rare), phrase]}\nexclude = {listed(common, 2)}\nurgency = 2",
        f'keywords = {listed(rare, 2)}\nscope = "{chance.choice(["headline", "summary"])}"\nmax_age = "5m"',
        f'topics = {listed(TOPICS, 1)}\nfigures = {{ above = "${chance.randint(1, 5000)} billion" }}',
    ]
    body = {"mixed": kinds[number % 4], "keywords only": f"keywords = {[chance.choice(rare), phrase]}"}[mix]
    return f'[[rule]]\nname = "rule {number}"\n{body}\n'


def rules(count, mix):
    from stream.alerts.journal import headers_of
    from stream.alerts.judge import Judge
    from stream.alerts.matcher import Matcher, Reading
    from stream.alerts.memory import Memory, collect_rarely
    from stream.alerts.order import read_record

    collect_rarely()
    stories, chance = records(), random.Random(2)
    words = vocabulary(stories)
    text = "".join(rule_text(number, mix, chance, words) for number in range(count))
    began = time.perf_counter()
    matcher = Matcher.parse(text)
    figures = {"load s": time.perf_counter() - began}

    def micros(step, inputs):
        return seconds(lambda: all(step(one) is not None for one in inputs)) / len(inputs) * 1e6

    first, second = (Judge(lambda: matcher, Memory(), by_arrival=False) for _ in range(2))

    def whole(value):
        return [(one.alert.to_json(), headers_of(one, (0, 0))) for one in second.consider(read_record(value))]

    return figures | {
        "judge µs": micros(first.consider, stories),  # First, while the matcher's caches are cold.
        "match µs": micros(lambda story: matcher.match(Reading(story), timedelta()), stories),
        "bytes to bytes µs": micros(whole, [story.to_json() for story in stories]),
        "matches a record": sum(len(matcher.match(Reading(one), timedelta())) for one in stories) / len(stories),
        "records": len(stories),
    }


def symbols(count):
    from stream.symbols import parse_symbols

    stories, chance = records(), random.Random(3)
    words = [word.title() for word in vocabulary(stories)[300:]]
    names = (" ".join(chance.sample(words, 2)) for _ in range(count))
    rows = [
        f"S{n},{name} Inc.,{name}|{chance.choice(words) if n % 50 == 0 else f'Brand{n}'}"
        for n, name in enumerate(names)
    ]
    began = time.perf_counter()
    table = parse_symbols("\n".join(["symbol,name,aliases", *rows]))
    loaded, texts = time.perf_counter() - began, [f"{story.wire_headline}\n{story.body}" for story in stories]
    return {"load s": loaded, "tag µs": seconds(lambda: list(map(table.find, texts))) / len(texts) * 1e6}


def full_memory():
    """At its worst: every record is another story, and has one alert."""
    from stream.alerts.judge import Judge
    from stream.alerts.matcher import Matcher
    from stream.alerts.memory import MOST_ALERTS, Memory

    matcher, stories = Matcher.parse('rule = [{name = "all", urgency = 9}]'), records()
    judge, figures = Judge(lambda: matcher, Memory(), by_arrival=False), {}
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for number, story in enumerate(itertools.islice(itertools.cycle(stories), MOST_ALERTS * 5 // 4), 1):
        own = {"id": f"story-{number}", "event_id": f"{number:032x}", "wire_headline": f"{number}"}
        judge.consider(story.model_copy(update=own))
        if number % (MOST_ALERTS // 4) == 0:
            figures[f"MB after {number:,}"] = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    return figures


if __name__ == "__main__":
    for count, mix in (10, "mixed"), (10_000, "mixed"), (10_000, "keywords only"):
        show(f"{count:,} rules, {mix}", in_own_process("alerts", "rules", count, mix))
    show("50,000 symbols", in_own_process("alerts", "symbols", 50_000))
    show("a full memory", in_own_process("alerts", "full_memory"))
