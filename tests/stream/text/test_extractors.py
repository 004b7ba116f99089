import math
import random
import tracemalloc

import networkx
import pytest

from stream.text.extractors import lead, textrank
from stream.text.sentences import split_sentences


def document(seed, sentences):
    rng = random.Random(seed)
    words = [[f"w{rng.randrange(40)}" for _ in range(rng.randint(4, 14))] for _ in range(sentences)]
    return words, "\n".join(" ".join(sentence) for sentence in words)


@pytest.mark.parametrize("seed", range(8))
def test_textrank_agrees_with_pagerank_on_the_papers_graph(seed):
    words, text = document(seed, 15)
    graph = networkx.Graph()
    for i, one in enumerate(words):
        for j, other in enumerate(words[:i]):
            graph.add_edge(i, j, weight=len(set(one) & set(other)) / (math.log(len(one)) + math.log(len(other))))
    ranks = dict.fromkeys(graph, 1.0)
    for _ in range(150):
        ranks = {
            i: 0.15 + 0.85 * sum(edge["weight"] / graph.degree(j, "weight") * ranks[j] for j, edge in graph[i].items())
            for i in graph
        }
    assert textrank(text, split_sentences(text), 3) == sorted(sorted(ranks, key=ranks.get)[-3:])


@pytest.mark.parametrize("extractor", [lead, textrank])
@pytest.mark.parametrize(("text", "picked"), [("", []), ("One. Two.", [0, 1]), ("A\nB\n!\nD\nE", [0, 1, 2])])
def test_short_or_unconnected_text_gives_its_first_sentences(extractor, text, picked):
    assert extractor(text, split_sentences(text), 3) == picked


def test_textrank_ranks_a_vast_vocabulary_in_little_memory():
    lines = [" ".join(f"w{row}x{n}" for n in range(250)) for row in range(399)]
    text = "\n".join([*lines, "w1x1 w200x1 w398x249"])
    tracemalloc.start()
    picked = textrank(text, split_sentences(text), 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert picked == [399]
    assert peak < 60e6


def test_textrank_reaches_the_end_of_a_long_document():
    text = "\n".join([*(f"w{n} x{n}" for n in range(20_000)), "w19990 w19991 w19992 w19993"])
    assert textrank(text, split_sentences(text), 1) == [20_000]
