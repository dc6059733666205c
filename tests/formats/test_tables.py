import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe import BPEError
from bpe.formats import files
from bpe.formats.tables import read_rows, write_csv
from bpe.formats.typed_lists import read_ids
from bpe.formats.word_counts import added_up, read_word_table, write_word_counts
from tests.strategies import texts


def read_word_counts(text):
    return read_word_table(text).counts


@pytest.mark.parametrize(
    "text",
    [
        "low 5\nnew 1200",
        "low: 5\r\n\r\nnew : 1,200\r\n",
        "   5 low\n1200 new",
        "low 5, new 1200",
        "low 2\nnew 1200\nlow 3",
        "{'low': 5, 'new': 1200}",
        '{\n "low": 5,\n "new": 1200\n}',
        "low,5\nnew,1200",
        "word count\nlow 5\nnew 1200",
        "\ufeffsep=;\nWord;COUNT\nlow;5,0\n;\nnew;1200;\n",
        'My words,,\n\n,Frequency,Token\n0,5.0,"low"\n1,"1,200",new',
        '{"low":5,"new":1200}',
        "Counter({'low': 5, 'new': 1200})",
        "```csv\nword,count\nlow,5E+00\nnew,1.2E+03\n```\n",
        "low 5e0\nnew 1\u00a0200",
        "word;count\nlow;５\nnew;1 200",
        "word\tcount\rlow\t5\rnew\t1200",
        "low 5 / new 1200",
        "low × 5, new × 1200",
        "low×5\nnew×1200",
        "low x5\nnew x 1200",
        "5x low; 1200x new",
        "low (5), new (1,200)",
        "low, 5\nnew, 1200",
        "- low: 5\n- new: 1200",
        "• low – 5\n\n• new -> 1200",
        "low 5,new 1200",
        "5 low,\n1200 new",
        "sep=;\n;low;5;\n;;;\n;new;1200;",
        '"low","5"\n"new","1200"',
        "| word | count |\n|---|--:|\n| low | 5 |\n| new | 1200 |",
        "[('low', 5), ('new', 1200)]",
        "(5, 'low')\n(1200, 'new')",
        '[{"word": "low", "count": 5}, {"count": 1200, "word": "new"}]',
        "{low: 5, new: 1,200}",
        "vocab = defaultdict(<class 'int'>, {(b'l', b'o', b'w'): 5, b'new': 1200})",
        "{('l', 'o', 'w', '</w>'): 5, ('n', 'e', 'w', '</w>'): 1200}",
        "l o w _ 5\nn e w _ 1200",
    ],
)
def test_word_counts_as_people_give_them(text):
    assert list(read_word_counts(text).items()) == [("low", 5), ("new", 1200)]


@given(st.dictionaries(texts.filter(bool) | st.text("a\"'\\,:{} 1", min_size=1), st.integers(1, 9)))
@pytest.mark.parametrize("write", [write_word_counts, json.dumps, repr])
def test_any_words_survive_as_we_json_and_python_write_them(write, counts):
    assert read_word_counts(write(counts)) == counts


PUNCTUATED = {"no": 12, "no,": 9, "&apos;s": 62, '"': 4, "said:": 3, '"so"': 2, "1984": 7, 'a"': 1}


@pytest.mark.parametrize("header", ["", "word\tcount\n"])
@pytest.mark.parametrize("entry", ["{word} {count}", "{word}\t{count}", "   {count} {word}"])
def test_punctuation_stays_in_the_words_of_a_list_that_a_tool_wrote(header, entry):
    entry = "{word}\t{count}" if header else entry
    lines = [entry.format(word=word, count=count) for word, count in PUNCTUATED.items()]
    assert read_word_counts(header + "\n".join(lines)) == PUNCTUATED


def test_two_quotation_marks_do_not_swallow_the_rows_between_them():
    assert read_word_counts('word\tcount\n"a\t5\nb\t3\nc"\t2') == {'"a': 5, "b": 3, 'c"': 2}


@given(
    st.lists(st.lists(st.text('a ",;\n', max_size=6).map("x{}x".format), min_size=2, max_size=2)),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_table_that_a_program_quoted_is_read_back(body, separator, quoting):
    rows, file = [["en", "de"], *body], io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    assert read_rows(file.getvalue()) == list(enumerate(rows, 1))


def test_a_spreadsheets_own_file_is_told_to_be_saved_as_csv():
    with pytest.raises(BPEError, match="CSV"):
        files.decode(b"PK\x03\x04\x14\x00\x06\x00\xb5\x81", "Prices.XLSX", "utf-8")


def test_tables_are_added_up_only_if_their_markers_agree():
    total = added_up(map(read_word_table, ["low 1", "l o w _ 5", "n e w _ 2"]))
    assert (total.counts, total.end_of_word) == ({"low": 6, "new": 2}, "_")
    with pytest.raises(BPEError, match="</w>"):
        added_up(map(read_word_table, ["l o w _ 5", "n e w </w> 2"]))


def test_a_dictionary_can_be_one_long_line():
    counts = {f"w{number}": 1 for number in range(20_000)}
    assert read_word_counts(json.dumps(counts)) == counts


@pytest.mark.parametrize(
    "text", ["```json\n[7, 12]\n```", "[7.0, 12.]", '{"input_ids": [[7], [12]], "mask": [[1]]}']
)
def test_ids_in_a_fence_as_floats_or_in_a_batch(text):
    assert read_ids(text) == [7, 12]


def test_awkward_words_survive_being_written_and_read():
    counts = {" new": 2, "1984": 3, ",": 1, "a b": 4, "é": 5}
    assert read_word_counts(write_word_counts(counts)) == counts
    assert read_word_counts("1984 3\nlow 5") == {"1984": 3, "low": 5}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("low 5\nnew 0", "Line 2.*'new'.*'0'"),
        ("low -1", "'-1'"),
        ("low 2.5", "'2.5'"),
        ("low 1.000", "'1.000'"),
        ("low five", "Line 1.*'low five'"),
        ("low", "Line 1.*'low'"),
        ("0,low,5", "'0,low,5'"),
        ("low 1.5e0", "'1.5e0'"),
        ("word,count\nlow,5\nnew,2\nTotal,7", "Row 4.*'Total'"),
        ('{"low": 5,\n "new": null}', "Line 2"),
        ("5 7", "'5 7'.*quotes"),
        ("word,count\nlow,1,000", "Row 2.*3 cells"),
        ('word,count\n"a\nb",1\n\nc,x', "Row 4"),
        ("[('low', 5), ('new', 6)", "bracket"),
        ("???,5\n?????,2", "CSV UTF-8"),
        ("word,count\n,3", "Row 2"),
    ],
)
def test_a_bad_count_is_named(text, cause):
    with pytest.raises(BPEError, match=cause):
        read_word_counts(text)


@pytest.mark.parametrize(
    "text",
    [
        "12, 0,7",
        "12 0\r\n7\n",
        "ids = [12, 0, 7]",
        "tensor([[12,  0,\n 7]], device='cuda:0', dtype=torch.int32)",
        "array([12, 0, 7], dtype=uint16)",
        "[np.int64(12), np.int64(0), np.int64(7)]",
        "<tf.Tensor: shape=(3,), dtype=int32, numpy=array([12, 0, 7], dtype=int32)>",
        '{"count": 3, "data": [12, 0, 7]}',
        "{'input_ids': tensor([[12, 0, 7]]), 'attention_mask': tensor([[1, 1, 1]])}",
    ],
)
def test_ids_as_people_paste_them(text):
    assert read_ids(text) == [12, 0, 7]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2.5", "'2.5'.* 2"),
        ("tensor([1, ..., 2])", "tolist"),
        ("[1, 2", "bracket"),
    ],
)
def test_what_is_not_an_id_is_named(text, cause):
    with pytest.raises(BPEError, match=cause):
        read_ids(text)


def test_csv_keeps_accents_and_disarms_formulas():
    data = write_csv(["token"], [["é"], ["=1"], ["+"], ["-x"], ["@"], [-1]])
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["token", "é", "'=1", "'+", "'-x", "'@", "-1"]
