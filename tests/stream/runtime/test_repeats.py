from hypothesis import given
from hypothesis import strategies as st

from stream.runtime.repeats import Span, advance, is_repeat


def published(links):
    mark, kept = None, []
    for link in links:
        if not is_repeat(mark, link):
            mark = Span.parse(str(advance(mark, link)))  # As after a commit and a handover.
            kept.append(link)
    return kept


def run(topic, first, last):
    return [Span(topic, offset - 1, offset) for offset in range(first, last + 1)]


def test_what_an_agent_sends_again_is_dropped():
    assert published(run("a", 0, 9) + run("a", 4, 12)) == run("a", 0, 12)


def test_a_dead_letter_between_two_requests_is_no_gap():
    links = [Span("a", -1, 0), Span("a", 0, 5), Span("a", 5, 6)]
    assert published(links + links) == links


def test_a_recreated_topic_starts_afresh():
    assert published(run("a", 0, 9) + run("b", 0, 3)) == run("a", 0, 9) + run("b", 0, 3)


def test_a_mark_of_another_version_is_ignored():
    assert [Span.parse(text) for text in (None, "", "2 a 1 2", b"\xff", "1 a x 2")] == [None] * 5


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 15), st.lists(st.booleans(), max_size=10))))
def test_no_request_is_dropped_unless_it_was_published(runs):
    """Agents start anywhere, and any of their sends may be lost."""
    links = [
        Span(topic, first + n - 1, first + n)
        for topic, first, sent in runs
        for n, arrived in enumerate(sent)
        if arrived
    ]
    assert set(published(links)) == set(links)
