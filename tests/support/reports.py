"""An invented annual report, as a PDF's text: a contents page, running headers, and lines broken anywhere."""

import random
import textwrap

RESULTS = [
    "Group revenue rose 12% to £412.6 million, and underlying profit before tax was £58.1 million.",
    "Adjusted earnings per share were 31.4p, up from 27.9p a year before.",
    "The Board recommends a final dividend of 8.2p per share, a rise of 9% on the year.",
]
_OPENING = "This report contains forward-looking statements. We are glad to welcome our shareholders to this report."
_SECTIONS = "Chairman's statement|Strategy|Operating review|People|Risks|Governance|Remuneration|Accounts".split("|")
_SUBJECTS = "We|Our teams|The committee|Our depots|The directors|Our engineers|Local managers".split("|")
_VERBS = "reviewed|improved|extended|simplified|measured|discussed|replaced".split("|")
_NOUNS = "safety training supplier fleet warehouse pension apprentice software energy customer".split()
_THINGS = "programme policy contract process standard system survey schedule".split()


def annual_report(words, header="Norvale plc Annual Report 2026  {page}", seed=1):
    """With no header, it is the clean text: a paragraph a line."""
    chance = random.Random(seed)

    def sentence():
        things = [f"the {chance.choice(_NOUNS)} {chance.choice(_THINGS)}" for _ in range(3)]
        cost = f" at a cost of £{chance.randrange(2, 900)},000" * (chance.random() < 0.2)
        return (
            f"{chance.choice(_SUBJECTS)} {chance.choice(_VERBS)} {things[0]} and {things[1]}{cost} before {things[2]}."
        )

    paragraphs = [_OPENING, *(" ".join(sentence() for _ in range(5)) for _ in range(words // 72))]
    for number, result in enumerate(RESULTS):
        paragraphs[3 + 4 * number] += f" {result}"
    paragraphs.append(RESULTS[0])
    if not header:
        return "\n\n".join(paragraphs)
    contents = ["Contents", *(f"{name} {'.' * 20} {3 + 7 * n}" for n, name in enumerate(_SECTIONS)), ""]
    lines = contents + [line for paragraph in paragraphs for line in [*textwrap.wrap(paragraph, 70), ""]]
    pages = ["\n".join(lines[first : first + 31]) for first in range(0, len(lines), 31)]
    return "".join(f"{text}\n\n{header.format(page=page)}\n\f" for page, text in enumerate(pages, 1))
