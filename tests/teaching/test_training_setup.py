"""Setting a run up in a form: examples, picks and their undoing."""

from dataclasses import replace

import pytest

from bpe.display.run import make_run
from bpe.teaching.texts.examples import RIVALS, TEXTBOOK
from bpe.teaching.training_setup import Setup, read_counts

LOW = Setup(source="counts", merges=6, min_count=1)  # low 5, lower 2, newest 6, widest 3


def run_of(setup):
    text, is_table = setup.given()
    return make_run(read_counts(text) if is_table else text, setup.chosen_settings())


def made(setup):
    return [(step.left + step.right).decode() for step in run_of(setup).trace.steps]


def picked(setup, step, left, right):
    run = run_of(setup)
    ids = (run.tokenizer.token_id(token) for token in (left, right))
    return setup.with_pick(run, step, *ids)


@pytest.mark.parametrize("key", [*TEXTBOOK, *RIVALS])
def test_an_example_takes_its_books_steps(key):
    ours, books = run_of(Setup(**Setup().of_example(key))).trace, (TEXTBOOK | RIVALS)[key].trace()
    assert [step.id for step in ours.steps] == [step.id for step in books.steps]
    assert ours.tokens(len(ours.steps)) == books.tokens(len(books.steps))


def test_steps_before_a_pick_follow_a_new_tie_rule_and_one_undo_is_enough():
    setup = replace(picked(LOW, 4, "w", "i"), ties="greatest")
    assert made(setup)[:5] == ["st", "est", "ow", "low", "wi"]  # CS336's first four
    assert run_of(setup).trace.by_hand == [5]
    assert setup.without_last_pick().picks == ()


def test_undoing_an_earlier_pick_brings_the_later_ones_back():
    two = picked(picked(LOW, 3, "w", "i"), 4, "n", "e")
    other = picked(two, 0, "e", "r")
    assert run_of(other).trace.by_hand == [1]
    assert made(other.without_last_pick()) == made(two)
    assert run_of(two).trace.by_hand == [4, 5]


def test_a_pick_that_is_no_longer_possible_is_passed_over_and_named():
    setup = replace(picked(LOW, 1, "w", "es"), ties="greatest")  # which makes st, and no es
    assert made(setup) == made(replace(LOW, ties="greatest"))
    assert "w + es" in setup.lapsed(run_of(setup))
    assert setup.undo_label(run_of(setup))


def test_picking_the_pair_that_wins_anyway_only_steps_on():
    assert picked(LOW, 0, "e", "s") == replace(LOW, step=1)


def test_a_tables_marker_is_taken_when_it_appears_and_stays_off_once_cleared():
    def changed(setup, **fields):
        return replace(setup, **fields).follow(setup, set(fields))

    marked = changed(LOW, counts="l o w </w> 5\nn e w </w> 6")
    assert (marked.end_of_word, marked.attach_end) == ("</w>", False)
    cleared = changed(marked, end_of_word="")
    assert changed(cleared, counts="l o w </w> 7\nn e w </w> 6").end_of_word == ""
    assert changed(replace(LOW, end_of_word="_"), counts=marked.counts).end_of_word == "_"
