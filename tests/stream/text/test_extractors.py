import itertools
import math
import random
import tracemalloc

import networkx
import pytest

from stream.text.extractors import EXTRACTORS, lead, lexrank, textrank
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


@pytest.mark.parametrize("extractor", [lead, textrank, lexrank])
@pytest.mark.parametrize(("text", "picked"), [("", []), ("One. Two.", [0, 1]), ("A\nB\n!\nD\nE", [0, 1, 2])])
def test_short_or_unconnected_text_gives_its_first_sentences(extractor, text, picked):
    assert extractor(text, split_sentences(text), 3) == picked


@pytest.mark.parametrize("seed", range(8))
def test_lexrank_agrees_with_pagerank_on_the_papers_graph(seed):
    words, text = document(seed, 15)
    rarity = {word: math.log(15 / sum(word in other for other in words)) for one in words for word in one}
    vectors = [[one.count(word) * weight for word, weight in rarity.items()] for one in words]
    graph = networkx.empty_graph(15)
    for (i, one), (j, other) in itertools.combinations(enumerate(vectors), 2):
        if sum(x * y for x, y in zip(one, other, strict=True)) > 0.1 * math.hypot(*one) * math.hypot(*other):
            graph.add_edge(i, j)
    ranks = networkx.pagerank(graph, tol=1e-12, max_iter=500)
    assert lexrank(text, split_sentences(text), 3) == sorted(sorted(ranks, key=lambda i: -round(ranks[i], 9))[:3])


def test_random_picks_the_same_for_one_story_and_every_place_over_many():
    texts = [document(seed, 6)[1] for seed in range(30)]
    picks = [[EXTRACTORS["random"](text, split_sentences(text), 2) for text in texts] for _ in range(2)]
    assert picks[0] == picks[1]
    assert all(first < second for first, second in picks[0])
    assert set(itertools.chain(*picks[0])) == set(range(6))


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
