from hypothesis import given
from hypothesis import strategies as st

from stream.runtime.repeats import Seen, advance, is_repeat, place


def link(topic, after, through):
    return Seen(topic, ((after, through),))


def published(links):
    mark, kept = None, []
    for one in links:
        if not is_repeat(mark, one):
            mark = Seen.parse(str(advance(mark, one)))  # As after a commit and a handover.
            kept.append(one)
    return kept


def run(topic, first, last):
    return [link(topic, offset - 1, offset) for offset in range(first, last + 1)]


def test_what_an_agent_sends_again_is_dropped():
    assert published(run("a", 0, 9) + run("a", 4, 12)) == run("a", 0, 12)


def test_a_dead_letter_between_two_requests_is_no_gap():
    links = [link("a", -1, 0), link("a", 0, 5), link("a", 5, 6)]
    assert published(links + links) == links


def test_a_gap_forgets_nothing_and_hides_nothing():
    early, missed, late = run("a", 0, 4), run("a", 5, 6), run("a", 7, 9)
    assert published(early + late + early + missed + late) == early + late + missed


def test_the_items_of_a_message_lie_in_order_between_its_neighbours():
    places = [place(6), place(7, items_after=2), place(7, items_after=1), place(7), place(8, items_after=1)]
    assert places == sorted(set(places))


def test_a_recreated_topic_starts_afresh():
    assert published(run("a", 0, 9) + run("b", 0, 3)) == run("a", 0, 9) + run("b", 0, 3)


def test_a_mark_of_another_version_is_ignored():
    assert [Seen.parse(text) for text in (None, "", "2 a 1 2", "1 a 1", "1 a x 2")] == [None] * 5


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 15), st.lists(st.booleans(), max_size=10))))
def test_no_request_is_dropped_unless_it_was_published(runs):
    """Agents start anywhere, and any of their sends may be lost."""
    links = [
        link(topic, first + n - 1, first + n)
        for topic, first, sent in runs
        for n, arrived in enumerate(sent)
        if arrived
    ]
    assert set(published(links)) == set(links)
