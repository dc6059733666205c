"""Files that do not say all there is to say are read rightly, with a note, or not at all."""

import io
import json

import pytest
from subword_nmt.apply_bpe import BPE

import bpe
from bpe.formats import registry
from bpe.formats.notes import noted
from tests.formats.families import BERT_FILES, sentencepiece_model
from tests.strategies import CORPUS

pytestmark = pytest.mark.filterwarnings("error")
CODES = "t h 9\nth e</w> 7\nth i 2\nthi n</w> 2\n"


def load(**contents):
    """Load files whose names are given with _ for the last dot."""
    names = (".".join(name.rsplit("_", 1)) for name in contents)
    data = (c if isinstance(c, bytes) else c.encode() for c in contents.values())
    return registry.read_uploads(dict(zip(names, data, strict=True)))


def test_fastbpes_codes_cut_words_as_the_same_merges_do_in_subword_nmt():
    pairs = "".join(line.rpartition(" ")[0] + "\n" for line in CODES.splitlines())
    theirs, ours = BPE(io.StringIO(f"#version: 0.2\n{pairs}")), load(a_txt=CODES)
    tokens = [ours.token(id).decode() for id in ours.encode("the thin tenth thine")]
    assert "@@ ".join(tokens).replace("</w>@@", "")[:-4] == theirs.segment("the thin tenth thine")


@pytest.mark.parametrize("codes", [CODES, "#version: 0.2\nt h\nth e</w>\n"])
def test_codes_with_no_final_newline_load_with_a_warning(codes):
    with pytest.warns(UserWarning, match="codes.txt"):
        assert load(codes_txt=codes.rstrip()) == load(codes_txt=codes)


@pytest.mark.parametrize("name", ["merges.txt", "mine.txt", "vocab.txt"])
@pytest.mark.parametrize(
    "content",
    [
        "104,101,256\n256,108,257\n",
        "(104,101)\n(256,108)\n",
        "104\n101\n",
        "t+h=th\nth+e=the\n",
        "left,right\nt,h\n",
        "the;12\ncat;3\n",
        "t h 256\nth e</w> 257\n",
        "104 101 256\n256 108 257\n",
    ],
)
def test_a_table_is_not_taken_for_a_tokenizer(name, content):
    with pytest.raises(bpe.BPEError, match=name):
        registry.read_uploads({name: content.encode()})


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("content", ["<unk>\nthe\n", "你\n好\n", CODES, '{"model": {}}'])
def test_wide_text_with_no_byte_order_mark_is_refused(encoding, content):
    with pytest.raises(bpe.BPEError, match=r"UTF-8|JSON"):
        load(vocab_txt=content.encode(encoding))


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("the\ncat\n", "<unk>"),
        ("<unk>\nthe 12\n", "'the 12'"),
        ("<unk>\n▁the\n", "▁the"),
        ("<unk>\nth@@\n", "th@@"),
    ],
)
def test_a_doubtful_word_list_says_how_it_was_read(content, warning):
    with pytest.warns(UserWarning, match=warning):
        assert load(vocab_txt=content).family == "words"


def test_berts_added_tokens_follow_its_vocabulary():
    added = {"added_tokens.json": b'{"covid": 19, "sars": 18}'}
    assert registry.read_uploads(BERT_FILES | added).encode("COVID hug sars") == [19, 5, 18]


def gpt2_files(**settings):
    tokenizer = bpe.train(CORPUS, 30, specials=["<s>", "</s>"]).tokenizer()
    merges, vocabulary = noted(registry.write, tokenizer, "gpt2").value.values()
    config = json.dumps(settings).encode()
    return {"merges.txt": merges, "vocab.json": vocabulary, "tokenizer_config.json": config}


def test_merges_txt_follows_the_settings_beside_it():
    plain = registry.read_uploads(gpt2_files())
    added = {"288": {"content": "<mask>", "lstrip": True, "special": True}}
    files = gpt2_files(
        tokenizer_class="RobertaTokenizer", add_prefix_space=True, added_tokens_decoder=added
    )
    ids = registry.read_uploads(files).encode("ferry <mask>", add_ends=True)
    assert ids == [286, *plain.encode(" ferry"), 288, 287]


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        (gpt2_files(), "CLIPTokenizer"),
        (BERT_FILES, "BertJapaneseTokenizer"),
        ({"a.model": sentencepiece_model(model_type="bpe")}, "CamembertTokenizerFast"),
    ],
)
def test_a_class_with_rules_of_its_own_is_refused_by_name(files, kind):
    settings = json.dumps({"tokenizer_class": kind, "do_lower_case": True}).encode()
    with pytest.raises(bpe.BPEError, match=f"{kind}.*tokenizer.json"):
        registry.read_uploads(files | {"tokenizer_config.json": settings})


@pytest.mark.parametrize("files", [gpt2_files(), {"a.model": sentencepiece_model()}])
def test_settings_that_leave_the_class_in_doubt_ask_for_the_file_that_names_it(files):
    with pytest.raises(bpe.BPEError, match=r"config\.json"):
        registry.read_uploads(files | {"tokenizer_config.json": b'{"model_max_length": 512}'})


def test_no_split_is_offered_where_a_models_settings_decide_it():
    files = gpt2_files(tokenizer_class="GPT2Tokenizer")
    assert not registry.takes_split(files)
    assert registry.takes_split({name: files[name] for name in ("merges.txt", "vocab.json")})


def test_merges_of_characters_are_not_silently_read_as_bytes():
    with pytest.warns(UserWarning, match="tokenizer.json"):
        load(merges_txt="#version: 0.2\na b\n", vocab_json='{"a": 0, "b": 1, "ab": 2}')


def test_settings_alone_are_no_tokenizer(tmp_path):
    (tmp_path / "tokenizer_config.json").write_bytes(BERT_FILES["tokenizer_config.json"])
    with pytest.raises(bpe.BPEError, match=r"vocab.txt"):
        bpe.load(tmp_path / "tokenizer_config.json")
    with pytest.raises(bpe.BPEError, match=r"vocab.txt"):
        load(tokenizer_config_json=BERT_FILES["tokenizer_config.json"])
