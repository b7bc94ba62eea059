from collections import Counter

from tests.tables.random_files import round_trip, survives

CHANCE_SUMS = [3412, 5957, 6545]  # seeds in which some customers happen to add up like totals


def test_a_random_file_gives_exactly_its_table_at_once_or_after_a_question():
    outcomes = list(map(round_trip, [*range(300), *CHANCE_SUMS]))
    assert sum(not asked for _, asked in outcomes) > 200
    # However long a column is, three digits after its only mark prove nothing.
    assert {asked for n_rows, asked in outcomes if n_rows >= 40} == {(), ("decimal",)}


def test_a_damaged_file_is_read_or_refused_plainly():
    assert min(Counter(map(survives, range(200))).values()) > 30
