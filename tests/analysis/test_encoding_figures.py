import bpe
from bpe.analysis import encoding, training
from bpe.display.run import make_run
from bpe.teaching.examples import PROSE, TEXTBOOK

BYTES = bpe.train("", 0).tokenizer()


def test_figures_count_bytes_and_not_characters():
    summary = encoding.summarise(BYTES, BYTES.explain("né 你"))
    assert list(summary.figures.values()) == ["4", "7", "2", "7", "1.00"]
    assert not summary.lossy


def test_each_loss_is_named():
    tokenizer = TEXTBOOK["sennrich"].trace().tokenizer()
    said = encoding.losses(tokenizer, tokenizer.explain("low  z"))
    assert all(part in said for part in ("character 5", "unknown token (z)", "dropped", "marker"))


def test_hidden_characters_and_nfc_are_priced_in_tokens():
    costs = encoding.hidden_costs(BYTES, "a\u200b\u200b\u00a0e\u0301", True, lambda *_: None)
    assert costs.table.iloc[:, 3:].to_numpy().tolist() == [
        [2, "E2 80 8B", 3, 6],
        [1, "C2 A0", 2, 1],
    ]
    assert "11 instead of 12 tokens" in costs.nfc


def test_the_word_table_is_the_textbooks():
    example = TEXTBOOK["jurafsky-earlier"]
    run = make_run(tuple(example.corpus.items()), example.settings)
    assert training.word_table(run, 2).to_numpy().tolist() == [
        [5, "l o w _"],
        [2, "l o w e s t _"],
        [6, "n e w er_"],
        [3, "w i d er_"],
        [2, "n e w _"],
    ]


def test_the_heat_map_has_left_tokens_as_rows():
    grid = training.pair_grid(bpe.train("abab", 0).pairs(0))
    assert (grid.loc["a", "b"], grid.loc["b", "a"]) == (2, 1)


def test_the_heat_map_has_every_pair_of_its_tokens():
    trace = bpe.train(PROSE, 0)
    grid = training.pair_grid(training.leading_pairs(trace, 0))
    for pair in trace.pairs(0):
        left, right = pair.left.decode(), pair.right.decode()
        if left in grid.index and right in grid.columns:
            assert grid.loc[left, right] == pair.count
