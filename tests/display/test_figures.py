"""`bpe.figure`. The Hugging Face course gives the counts and merges of HUGS."""

import io
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import bpe
from bpe.display import figures, notebook, views
from bpe.display.encoded import Encoded
from bpe.display.svg import drawings
from bpe.teaching.texts.examples import HIDDEN, PROSE, SCRIPTS

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
TRACE = bpe.train(HUGS, 3, alphabet="characters")
BYTES = bpe.train("", 0).tokenizer()
MARKUP = "</text><script>alert(1)</script>&amp;]]>\"'"
AWKWARD = (
    f"{SCRIPTS} {HIDDEN} தமிழ் മലയാളം ภาษาไทย ﷽ WWW अधिकारों মর্যাদা vê\u0300 Z{'̗̂' * 9} " + "سش" * 90
)


def parsed(figure):
    return ElementTree.fromstring(figure._repr_svg_())


def texts(element):
    return ["".join(text.itertext()) for text in element.iterfind(".//{*}text")]


def tokens(element):
    return ["".join(texts(token)) for token in element.iterfind(".//*[@data-token]")]


def outlines(element):
    return len(element.findall(".//*[@class='outline']"))


def placed(element, x=0.0, y=0.0):
    """Yield every element with the origin that its groups give it."""
    if moved := element.get("transform"):
        right, down = map(float, re.findall(r"[-\d.]+", moved))
        x, y = x + right, y + down
    yield element, x, y
    for child in element:
        yield from placed(child, x, y)


def test_a_step_has_the_tokens_the_outlines_the_bars_and_the_sentence():
    drawn = parsed(bpe.figure(TRACE, step=1))
    assert " ".join(tokens(drawn)).startswith("h ug p ug p u n b u n h ug s u n h ug p u")
    assert outlines(drawn) == 2
    assert {"After 1 of 3 merges", "× 10", "16 next", "15", "12"} <= set(texts(drawn))
    assert tokens(drawn)[-3:] == ["u", "n", "un"]


@pytest.mark.parametrize(
    "trace",
    [bpe.examples["sennrich"].trace(), bpe.train_wordpiece(HUGS, 4), bpe.train_unigram(HUGS, 9)],
    ids=["bpe", "wordpiece", "unigram"],
)
def test_each_step_draws_the_tokens_that_the_trace_has(trace):
    for step, figure in enumerate(bpe.figure(trace, step=range(len(trace.steps) + 1))):
        expected = [token.decode() for word in trace.tokens(step).values() for token in word]
        assert tokens(parsed(figure))[: len(expected)] == expected
    assert step == len(trace.steps)


def test_a_long_text_is_drawn_where_the_step_acts():
    drawn = parsed(bpe.figure(bpe.train(PROSE + " zq zq", 1, picks=[("z", "q")])))
    assert outlines(drawn) == 2
    assert tokens(drawn)[:3] == ["␣", "z", "q"]


def test_a_figure_says_when_it_has_only_part_of_its_text():
    whole, part = (texts(parsed(bpe.figure(BYTES, "\n" * n, ids=False))) for n in (30, 31))
    assert whole == part[:-1] == ["↵"] * 30


def test_a_line_does_not_end_within_a_character():
    drawn = texts(parsed(bpe.figure(BYTES, "a" + "茶" * 40, ids=False)))
    assert drawn.count("茶") == 40  # it stands above its bytes, on each line that has any


def test_a_text_is_drawn_as_its_tokens_over_their_ids():
    drawn = parsed(bpe.figure(TRACE, "hugs", step=2))
    assert texts(drawn) == ["h", "2", "ug", "7", "s", "5"]
    assert texts(parsed(bpe.figure(TRACE.tokenizer(), "hugs", ids=False))) == ["hug", "s"]
    assert texts(parsed(bpe.figure(BYTES, "é\t", ids=False))) == ["é", "C3", "A9", "⇥"]


def test_a_token_is_in_a_monospace_font():
    [text] = parsed(bpe.figure(TRACE, "hug", ids=False)).iterfind(".//{*}text")
    assert text.get("font-family").endswith("monospace")


def test_other_families_keep_their_marks(data):
    wordpiece = bpe.train_wordpiece(HUGS, 2).tokenizer()
    assert tokens(parsed(bpe.figure(wordpiece, "hugs"))) == ["hu", "##gs"]
    assert "[UNK] 9" in texts(parsed(bpe.figure(wordpiece, "mug")))
    mistral = bpe.load(data / "families" / "mistral-7b.model")
    assert tokens(parsed(bpe.figure(mistral, "Hi\n"))) == ["▁Hi", "<0x0A>"]


def test_hebrew_runs_from_right_to_left():
    words = bpe.train_words("אב גד", end=None)
    assert tokens(parsed(bpe.figure(words, "אב גד"))) == ["גד", "␣", "אב"]


def test_bytes_and_ids_run_from_left_to_right_in_any_script():
    words = bpe.train_words("אב גד", end=None)
    picture = views.tokens_view(Encoded(words, words.explain("אב גד")))
    drawn = drawings.view(picture, replace(figures.style_of("colour"), mode="hex"))
    assert tokens(parsed(drawn)) == ["D790D791", "␣", "D792D793"]


def test_no_width_is_set_where_inkscape_would_lose_the_text():
    drawn = parsed(bpe.figure(bpe.train_words("אב.", end=None), "אב.", ids=False))
    assert [text.get("textLength") for text in drawn.iterfind(".//{*}text")] == [None, None]


def test_a_tree_has_each_token_over_its_parents():
    assert tokens(parsed(bpe.figure(TRACE, kind="tree"))) == ["hug", "h", "ug", "u", "g"]
    assert tokens(parsed(bpe.figure(TRACE, "bun", kind="tree"))) == ["b", "un", "u", "n"]


@pytest.mark.filterwarnings("ignore:.*split")
def test_a_run_from_ranks_has_a_tree_and_frames_only_its_own_tokens(tmp_path):
    bpe.save(bpe.train("low low").tokenizer(2), tmp_path / "a.tiktoken", "tiktoken")
    trace = bpe.train("lower lower", 1, base=bpe.load(tmp_path / "a.tiktoken", split="gpt2"))
    drawn = parsed(bpe.figure(trace, kind="tree"))
    assert tokens(drawn) == ["lowe", "low", "lo", "l", "o", "w", "e"]
    frames = [token[0].get("stroke-width") for token in drawn.iterfind(".//*[@data-token]")]
    assert frames == ["2.5", *[None] * 6]


def test_aligned_tokenizers_go_column_by_column():
    drawn = parsed(bpe.figure({"early": TRACE.tokenizer(1), MARKUP: TRACE.tokenizer()}, "hugs"))
    assert tokens(drawn) == ["h", "ug", "hug", "s", "s"]
    assert texts(drawn)[0] == "early"
    assert texts(drawn)[1].startswith("</text><script>")


@settings(max_examples=25)
@given(st.text(st.characters(), max_size=12).map(lambda text: text + MARKUP))
def test_any_text_gives_a_plain_svg(text):
    trace = bpe.train(text, 5, split="none", end_of_word="<&\x00>")
    both = {text: trace.tokenizer(), "": bpe.train_wordpiece(text, 5).tokenizer()}
    for hide in (False, True):
        for figure in (
            bpe.figure(trace, step=4, hide_answer=hide),
            bpe.figure(trace, kind="merges", hide_answer=hide),
            bpe.figure(both, text, hide_answer=hide),
        ):
            names = {element.tag.split("}")[1] for element in parsed(figure).iter()}
            assert names <= {"svg", "title", "g", "rect", "line", "text", "tspan"}


@pytest.mark.parametrize("text", ["", " ", "\n"])
def test_an_empty_text_can_be_drawn(text):
    trace = bpe.train(text, 3, split="whitespace")
    for subject in ([trace], [trace, text], [[trace, BYTES], text], [BYTES.explain(text)]):
        for hide in (False, True):
            assert int(parsed(bpe.figure(*subject, hide_answer=hide)).get("width")) > 0


@pytest.mark.parametrize("fonts", ["as named", "serif"])
def test_no_ink_leaves_a_box_in_resvg(fonts):
    words = bpe.train_words(AWKWARD, end=None)
    svg = bpe.figure(words, AWKWARD, ids=False).svg
    if fonts == "serif":
        svg = re.sub('font-family="[^"]*"', "font-family=\"'Noto Serif', 'DejaVu Serif'\"", svg)
    letters = re.sub("<(rect|line) [^>]*>", "", svg)
    ink = np.array(Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(letters)))))[..., 3] > 40
    assert ink.sum() > 5000
    for element, x, y in placed(ElementTree.fromstring(svg)):
        if element.get("data-token"):
            width, height = (float(element[0].get(side)) for side in ("width", "height"))
            assert x + width <= ink.shape[1]
            ink[int(y) : round(y + height), int(x) : round(x + width)] = False
    assert np.argwhere(ink).tolist() == []


def test_the_print_style_has_only_greys():
    for subject in ([TRACE], [TRACE, "hug mug"], [[TRACE, BYTES], "hugs"]):
        colours = set(re.findall('"#(..)(..)(..)"', bpe.figure(*subject, style="print").svg))
        assert len(colours) > 2
        assert all(red == green == blue for red, green, blue in colours)


def test_a_hidden_answer_is_not_in_the_file():
    rival = bpe.train(HUGS, 3, alphabet="characters", picks=[("p", "u")])

    def asked(*subject, **options):
        return bpe.figure(*subject, hide_answer=True, **options).svg

    assert asked(TRACE) == asked(rival)
    assert asked(TRACE, "pugs") == asked(rival, "pugs")
    assert asked(TRACE, "pugs", kind="tree") == asked(rival, "pugs", kind="tree")
    assert asked(TRACE, kind="merges") == asked(rival, kind="merges")
    assert asked([TRACE, rival], "pugs") == asked([rival, TRACE], "pugs")
    shown = texts(ElementTree.fromstring(asked(TRACE)))
    assert notebook.replay_of(TRACE).wording.question in shown
    assert not any(re.search("20|17|16", text) for text in shown)


def test_a_range_is_saved_as_numbered_figures_of_one_size(tmp_path):
    series = bpe.figure(TRACE, step=range(1, 4))
    paths = series.save(tmp_path / "merge.svg")
    assert [path.name for path in paths] == ["merge-01.svg", "merge-02.svg", "merge-03.svg"]
    assert len({ElementTree.parse(path).getroot().get("viewBox") for path in paths}) == 1
    [archive] = series.save(tmp_path / "merge.zip")
    with zipfile.ZipFile(archive) as zipped:
        assert zipped.read("merge-02.svg") == paths[1].read_bytes()


def saved(figure, path):
    return figure.save(path)[0].read_text("utf-8")


def test_the_merges_as_markdown_and_latex(tmp_path):
    table = bpe.figure(TRACE, kind="merges", step=2)
    assert saved(table, tmp_path / "t.md").splitlines() == [
        "| Merge | Left | Right | New token | Id | Count |",
        "| --: | :-- | :-- | :-- | --: | --: |",
        "| 1 | `u` | `g` | `ug` | 7 | 20 |",
        "| 2 | `u` | `n` | `un` | 8 | 16 |",
    ]
    assert r"1 & \texttt{u} & \texttt{g} & \texttt{ug} & 7 & 20 \\" in saved(
        table, tmp_path / "t.tex"
    )
    assert "1/20" in saved(
        bpe.figure(bpe.train_wordpiece(HUGS, 1), kind="merges"), tmp_path / "w.md"
    )


def test_tokens_stay_text_in_tables(tmp_path):
    words = {"|`": 4, "\\%": 3, " 茶": 2}
    table = bpe.figure(bpe.train(words, alphabet="characters").tokenizer(), kind="merges")
    assert "| <code>&#124;&#96;</code> |" in saved(table, tmp_path / "t.md")
    latex = saved(table, tmp_path / "t.tex")
    assert r"\texttt{\textbackslash{}\%}" in latex
    assert r"\texttt{\textvisiblespace{}\bpechar{8336}{茶}}" in latex
    assert r"\providecommand{\bpechar}" in latex


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bpe.figure("gpt2", "text"), "bpe.load"),
        (lambda: bpe.figure(BYTES), "text"),
        (lambda: bpe.figure(BYTES, b"text"), "bytes"),
        (lambda: bpe.figure([], "text"), "tokenizer"),
        (lambda: bpe.figure([BYTES, 3], "text"), "^3 "),
        (lambda: bpe.figure(BYTES, "text", step=1), "trace"),
        (lambda: bpe.figure(TRACE, step=4), "0 to 3"),
        (lambda: bpe.figure(TRACE, step="1"), "'1'"),
        (lambda: bpe.figure(TRACE, step=range(9)), r"range\(0, 4\)"),
        (lambda: bpe.figure(bpe.train(PROSE, 200), step=range(200)), "200.*101"),
        (lambda: bpe.figure(TRACE, "hug", kind="merges"), "text"),
        (lambda: bpe.figure(BYTES.explain("a"), kind="tokens", step=0), "kind='step'"),
        (lambda: bpe.figure(TRACE, kind="pie"), "'pie'.*tree"),
        (lambda: bpe.figure(TRACE, style="neon"), "'neon'.*print"),
        (lambda: bpe.figure(bpe.train_wordpiece(HUGS, 1), kind="tree"), "WordPiece"),
        (lambda: bpe.figure(TRACE).save("step.png"), "PNG"),
        (lambda: bpe.figure(TRACE).save(None), "None"),
        (lambda: bpe.show(TRACE).save("player.svg"), r"\.html"),
        (lambda: bpe.show(BYTES.explain("a"), "b"), "explanation"),
        (lambda: bpe.examples["hugging face"], "hugging-face"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(bpe.BPEError, match=message):
        call()
