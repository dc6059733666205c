import contextlib
import json
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import regex

import bpe
from bpe.engine.training import trainer
from bpe.formats import catalogue, registry
from tests.command import fails, run, succeeds
from tests.formats.families import BERT_FILES
from tests.strategies import CORPUS

COMMAND = [sys.executable, "-m", "bpe"]
ENVIRONMENT = {"PYTHONPATH": str(Path(bpe.__file__).parents[1]), "NO_COLOR": ""}
posix = pytest.mark.skipif(os.name != "posix", reason="needs links, signals and terminals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with a corpus, and the tokenizer of Wikipedia's example."""
    monkeypatch.chdir(tmp_path)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    Path("corpus.txt").write_bytes(CORPUS.encode())
    bpe.save(bpe.train("aaabdaaabac", 3, split="none", ties="lowest-ids").tokenizer(), "wiki.json")
    return tmp_path


@pytest.fixture
def no_training(monkeypatch):
    def read(*arguments):
        pytest.fail("The corpus was read before the refusal.")

    monkeypatch.setattr("bpe.cli.train_command.count_documents", read)


@pytest.mark.parametrize("command", ["", "serve", "train", "encode", "decode", "convert", "fetch"])
def test_help_has_examples(command):
    assert f"bpe-lab {command}" in succeeds(f"{command} --help").stdout.split("Examples:")[1]


def test_training_gives_wikipedias_example():
    line = "train - --merges 3 --split none --ties lowest-ids -o new/a.json"
    result = succeeds(line, input="aaabdaaabac")
    assert bpe.load("new/a.json").encode("aaabdaaabac") == [258, 100, 258, 97, 99]
    assert "3 merges: 11 bytes are now 5 tokens, a compression ratio of 2.20." in result.stdout
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--vocab-size 300 --special <|end|>", {"vocab_size": 300, "specials": ["<|end|>"]}),
        ("--merges 90 --min-count 7", {"merges": 90, "min_count": 7}),
        (r"--merges 9 --pattern \w+", {"merges": 9, "split": regex.compile(r"\w+")}),
        (
            "--vocab-size 120 --alphabet characters --end-of-word _ --attach-end --ties greatest",
            {"vocab_size": 120, "alphabet": "characters", "end_of_word": "_"}
            | {"attach_end": True, "ties": "greatest"},
        ),
        (
            "--merges 5 --pick 6 4 --pick id:256 5 --pick hex:c3 hex:A9",
            {"merges": 5, "picks": [("6", "4"), ("64", "5"), (b"\xc3", b"\xa9")]},
        ),
    ],
)
def test_each_option_means_what_it_does_in_the_library(flags, options):
    succeeds(f"train corpus.txt -o out.json {flags}")
    assert bpe.load("out.json") == bpe.train(CORPUS, **options).tokenizer()


def test_no_chunk_crosses_from_one_file_to_the_next():
    Path("a.txt").write_text("a")
    result = succeeds("train a.txt a.txt --merges 1 -o out.json")
    assert len(bpe.load("out.json")) == 256
    assert result.stderr.startswith("Warning: ") and "pair" in result.stderr


def test_an_empty_corpus_gives_the_alphabet():
    assert "0 merges" in succeeds("train - --merges 1 -o out.json", input="").stdout


def test_a_corpus_in_another_encoding_is_refused_until_that_is_named():
    Path("old.txt").write_bytes("éé".encode("cp1252"))
    assert "not UTF-8" in fails("train old.txt --merges 1 -o out.json")
    succeeds("train old.txt --merges 1 -o out.json --encoding windows-1252")
    assert bpe.load("out.json").token(256) == "é".encode()


def test_tables_of_word_counts_are_added_up():
    Path("a.csv").write_text("word,count\nab,3\ncd,2\n")
    Path("b.txt").write_text("cd 2\n")
    succeeds("train a.csv b.txt --word-counts --merges 1 -o out.json")
    assert bpe.load("out.json").token(256) == b"cd"
    assert "'corpus.txt': Line 1" in fails("train corpus.txt --word-counts --merges 1 -o out.json")


def test_tables_with_different_markers_are_not_added_up():
    Path("a.txt").write_text("low</w> 5, new</w> 2")
    Path("b.txt").write_text("low_ 5, new_ 2")
    assert "'</w>'" in fails("train a.txt b.txt --word-counts --merges 1 -o out.json")


def test_a_word_level_tokenizer():
    succeeds("train - --words --lowercase -o vocab.txt --format words", input="b A a")
    assert Path("vocab.txt").read_text() == "<unk>\n<eos>\na\nb\n"
    succeeds("train - --words --delimiter , --start <s> -o w.json --end", "", input="x y,z")
    assert succeeds("encode w.json", input="z,q").stdout == "[1, 3, 0]\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "either --merges or --vocab-size"),
        ("--merges 1 --vocab-size 300", "either --merges or --vocab-size"),
        ("--merges -1", "0 or more"),
        ("--merges many", "not a valid integer"),
        ("--merges 500001", "over the limit"),
        ("--vocab-size 100", "too small"),
        ("--merges 1 --split gpt5", "'gpt5' is not one of"),
        ("--merges 1 --split none --pattern a", "not both"),
        ("--merges 1 --pattern (", "not a valid regular expression"),
        ("--merges 1 --pattern \udcff", "not valid Unicode"),
        ("--words --delimiter \udcff", "not valid Unicode"),
        ("--merges 1 --attach-end", "no end-of-word marker"),
        ("--merges 1 --lowercase", "--lowercase needs --words"),
        ("--words --ties greatest", "--ties does not go with --words"),
        ("--merges 1 --format pair-table", "unsplit tokenizers only"),
        ("--vocab-size 99 --alphabet characters --format tiktoken", "over bytes"),
        ("--words --format minbpe", "over bytes"),
        ("--merges 1 --format pickle", "'pickle' is not one of"),
        ("--merges 1 missing.txt", "Cannot read 'missing.txt'"),
        ("--merges 1 .", "is a folder"),
        ("--merges 1 -o corpus.txt/out.json", "Cannot write"),
        ("--merges 1 -o -", "name of a file"),
        ("--merges 1 -o corpus.txt", "would replace the input"),
        ("--merges 1 -o new/../corpus.txt", "would replace the input"),
    ],
)
def test_what_cannot_work_is_refused_before_the_corpus_is_read(no_training, flags, cause):
    assert cause in fails(f"train corpus.txt -o out.json {flags}")
    assert sorted(os.listdir()) == ["corpus.txt", "wiki.json"]


@pytest.mark.parametrize("output", ["merges.txt", "."])
def test_a_partner_file_does_not_replace_the_corpus(no_training, output):
    Path("vocab.json").write_text("text")
    assert "would replace" in fails(f"train vocab.json --merges 1 --format gpt2 -o {output}")


@posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_does_not_replace_the_corpus(no_training, link):
    link("corpus.txt", "out.json")
    assert "would replace" in fails("train corpus.txt --merges 1 -o out.json")


@posix
def test_a_corpus_on_standard_input_is_not_replaced():
    with open("corpus.txt", "rb") as corpus:
        line = [*COMMAND, "train", "-", "--merges", "1", "-o", "corpus.txt"]
        assert b"would replace" in subprocess.run(line, stdin=corpus, capture_output=True).stderr


@posix
def test_an_output_keeps_its_link_and_its_permissions_and_is_an_ordinary_file():
    os.chmod("wiki.json", 0o600)
    os.symlink("wiki.json", "latest.json")
    succeeds("train corpus.txt --merges 1 -o latest.json")
    assert len(bpe.load("wiki.json")) == 257
    assert stat.S_IMODE(os.stat("wiki.json").st_mode) == 0o600
    os.mkfifo("pipe")
    assert "not an ordinary file" in fails("train corpus.txt --merges 1 -o pipe")


@pytest.mark.parametrize(("owner", "name"), [(trainer.Text, "merge"), (os, "fsync")])
def test_an_interruption_while_merging_or_writing_leaves_the_output(monkeypatch, owner, name):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    before = Path("wiki.json").read_bytes()
    monkeypatch.setattr(owner, name, interrupt)
    assert run("train corpus.txt --merges 5 -o wiki.json").exit_code == 130
    assert Path("wiki.json").read_bytes() == before
    assert sorted(os.listdir()) == ["corpus.txt", "wiki.json"]


@posix
def test_ctrl_c_ends_the_process_with_one_word():
    os.mkfifo("slow.txt")
    line = [*COMMAND, "train", "slow.txt", "--merges", "1", "-o", "wiki.json"]
    with subprocess.Popen(
        line,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a runner may ignore it
    ) as process:
        with open("slow.txt", "wb"):  # opens once the command is reading
            process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == b"Interrupted."
    assert process.returncode == 130


@pytest.mark.parametrize("text", ["", "\ufeffaaab\r\nb\rc\n", "é 你好 😀\x00\x1b[2J\x1a"])
def test_encode_then_decode_returns_the_bytes(text):
    ids = succeeds("encode wiki.json", input=text.encode()).stdout
    assert isinstance(json.loads(ids), list)
    assert succeeds("decode wiki.json", input=ids).stdout_bytes == text.encode()


def test_ids_are_read_as_people_and_powershell_write_them():
    Path("ids.txt").write_text("tensor([258, 195])\r\n", encoding="utf-16")
    assert succeeds("decode wiki.json ids.txt").stdout_bytes == b"aaab\xc3"


def test_specials_can_be_read_as_plain_text():
    bpe.save(bpe.load("wiki.json").with_specials(["<s>"]), "s.json")
    assert succeeds("encode s.json", input="<s>").stdout == "[259]\n"
    assert succeeds("encode s.json --no-specials", input="<s>").stdout == "[60, 115, 62]\n"


def test_show_leaves_nothing_invisible_and_needs_no_colour():
    shown = succeeds("encode wiki.json --show", input="aaab \x1b\né").stdout
    assert shown == "aaab│␣│␛│↵\n⟨C3⟩│⟨A9⟩\n"
    assert succeeds("encode wiki.json --mode hex", input="aac").stdout == "61 61│63\n"
    assert "\x1b[48;5;" in succeeds("encode wiki.json --show --colour", input="a").stdout


def test_a_typed_boundary_does_not_pass_for_one():
    bpe.save(bpe.train("│", 2).tokenizer(), "bar.json")
    assert succeeds("encode bar.json --show", input="││").stdout == "\\u2502│\\u2502\n"


def test_escape_spells_out_control_characters():
    ids = json.dumps(list("a ␣\\\x1b\u202e\r\n".encode() + b"\xff"))
    spelled = succeeds("decode wiki.json --escape", input=ids).stdout
    assert spelled == "a \\u2423\\\\\\x1b\\u202e\\r\\n\n\\xff\n"


@pytest.mark.parametrize(
    ("line", "input", "cause"),
    [
        ("encode wiki.json", b"ab\xff", "not UTF-8 text"),
        ("encode wiki.json missing.txt", None, "Cannot read"),
        ("encode missing.json", "", "no file"),
        ("encode corpus.txt", "", "Cannot load"),
        ("decode wiki.json", "[97, 259]", "259, at position 2"),
        ("decode wiki.json", "[97, 9", "cut short"),
        ("convert wiki.json -o out.json", None, "Missing option '--format'"),
        ("convert wiki.json -o out.txt --format words", None, "cannot hold"),
        ("convert wiki.json -o wiki.json --format pair-table", None, "would replace"),
        ("fetch gpt5", None, "not a vocabulary's name"),
        ("serve --port 70000", None, "not in the range"),
        ("serve --base-path http://localhost/bpe", None, "Give a path such as"),
        ("serve --allow ../secret.json", None, "Cannot allow"),
        ("serve --allow none --allow gpt2", None, "on its own"),
        ("tarin", None, "No such command"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(line, input, cause):
    assert cause in fails(line, input=input)


def test_an_argument_cannot_command_the_terminal():
    assert "\x1b" not in fails("encode wiki.json a \x1b[2J")


@pytest.mark.parametrize("format", sorted(set(registry.WRITABLE) - {"words", "subword-nmt"}))
def test_a_converted_tokenizer_gives_the_same_ids(format):
    succeeds(f"convert wiki.json -o out/ --format {format}")
    result = succeeds("encode out --split none", input="aaabdaaabac")
    assert (result.stdout, result.stderr) == ("[258, 100, 258, 97, 99]\n", "")
    assert succeeds("decode out", input="258").stdout == "aaab"


def test_convert_does_not_write_over_the_partner_of_the_file_named():
    succeeds("convert wiki.json -o out/ --format gpt2")
    before = Path("out/vocab.json").read_bytes()
    refusal = fails("convert out/merges.txt -o out/vocab.json --format huggingface")
    assert "would replace the input" in refusal
    assert Path("out/vocab.json").read_bytes() == before


def test_what_is_left_out_or_unused_is_a_plain_warning():
    result = succeeds("convert wiki.json -o a.tiktoken --format tiktoken")
    assert result.stderr.startswith("Warning: ")
    assert "split must be given" in fails("encode a.tiktoken", input="a")
    assert "unused" in succeeds("encode wiki.json --split gpt2", input="a").stderr


def test_every_family_is_encoded_decoded_and_converted():
    Path("vocab.txt").write_bytes(BERT_FILES["vocab.txt"])
    result = succeeds("encode vocab.txt --add-ends", input="Hugs")
    assert result.stdout == "[2, 5, 11, 3]\n"
    (warning,) = result.stderr.splitlines()
    assert warning.startswith("Warning: No tokenizer_config.json says")
    succeeds("convert vocab.txt -o bert.json --format huggingface")
    assert succeeds("encode bert.json --show", input="Hugs").stdout == "hug│##s\n"
    assert succeeds("decode bert.json", input=result.stdout).stdout == "[CLS] hugs [SEP]"
    assert "no start or end token" in succeeds("encode wiki.json --add-ends", input="a").stderr


@posix
def test_streams_that_do_not_block_are_read_and_written_whole():
    (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
    os.set_blocking(their_input, False)
    os.set_blocking(their_output, False)
    command = [*COMMAND, "encode", "wiki.json"]
    with subprocess.Popen(command, stdin=their_input, stdout=their_output) as process:
        os.close(their_input)
        os.close(their_output)
        with open(our_output, "wb") as stream:
            stream.write(b"x" * 300_000)  # more than a pipe holds, so that reads come up short
        with open(our_input, "rb") as stream:
            assert json.load(stream) == [120] * 300_000
    assert process.returncode == 0


def test_fetch_goes_on_after_a_failure_and_checks_what_is_kept(folder, monkeypatch):
    monkeypatch.setenv("BPE_LAB_HOME", str(folder))
    served = {"tokenizer.json": Path("wiki.json").read_bytes()}
    monkeypatch.setattr(catalogue.Repository, "tokenizer_files", lambda *_: served)
    Path("cl100k_base.tiktoken").write_text("damaged")
    result = run("fetch")
    assert (result.exit_code, result.stdout) == (1, f"gpt2: {folder / 'gpt2.json'}\n")
    damaged, absent = result.stderr.splitlines()
    assert "checksum" in damaged
    assert "Could not download o200k_base" in absent
    assert succeeds("encode gpt2", input="aa").stdout == "[256]\n"


def test_the_command_loads_neither_streamlit_nor_pandas():
    code = "import sys, bpe.cli; print({'streamlit', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


@posix
def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    line = [*COMMAND, "encode", "wiki.json", "corpus.txt"]
    result = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


def on_a_terminal(line):
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    seen = b""
    with subprocess.Popen([*COMMAND, *line.split()], stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while block := os.read(ours, 4096):
                seen += block
    os.close(ours)
    return seen.decode()


@posix
def test_a_terminal_gets_progress_and_colour_but_no_commands_from_the_text():
    Path("long.txt").write_text(" ".join(str(number**3) for number in range(20_000)))
    assert "Training" in on_a_terminal("train long.txt --merges 9000 -o out.json")
    assert "\x1b[48;5;" in on_a_terminal("encode wiki.json corpus.txt --show")
    Path("ids.json").write_text(json.dumps(list(b"\x1b[2J")))
    assert "\\x1b[2J" in on_a_terminal("decode wiki.json ids.json")
    assert on_a_terminal("decode wiki.json ids.json --exact") == "\x1b[2J"


@pytest.mark.parametrize(
    ("name", "train"), [("WordPiece", bpe.train_wordpiece), ("unigram", bpe.train_unigram)]
)
def test_the_command_learns_what_the_function_does(name, train):
    succeeds(f"train corpus.txt --algorithm {name} --vocab-size 120 -o t.json --format huggingface")
    expected = train(CORPUS, vocab_size=120).tokenizer()
    assert bpe.load("t.json").encode(CORPUS) == expected.encode(CORPUS)


def test_unigram_takes_word_counts_and_starting_pieces():
    Path("hugs.csv").write_text("hug,10\npug,5\n")
    line = "train hugs.csv --word-counts --algorithm unigram --piece ug --piece hug -o t.json"
    assert succeeds(line, "--vocab-size", "6").stdout.count("1 removal:") == 1
    assert len(bpe.load("t.json")) == 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--algorithm unigram --merges 5", "--merges does not go with --algorithm unigram"),
        ("--algorithm wordpiece --merges 5 --min-count 2", "--min-count does not go with"),
        ("--algorithm wordpiece", "either --merges or --vocab-size"),
        ("--algorithm wordpiece --merges 5 --format tiktoken", "tiktoken"),
        ("--algorithm unigram --vocab-size 5000", "limit of 1,000"),
        ("--algorithm unigram --words", "--algorithm does not go with --words"),
        ("--merges 5 --piece ab", "--piece needs --algorithm unigram"),
    ],
)
def test_options_that_do_not_fit_the_algorithm_are_refused(options, cause):
    assert cause in fails(f"train corpus.txt -o t.json {options}")
    assert not Path("t.json").exists()
