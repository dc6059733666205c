import re

import pytest

from bpe import BPEError
from bpe.formats.parallel_text import language_code, read_parallel_text
from bpe.teaching.texts.languages import PASSAGES

ENGLISH, DUTCH = "Yes, now\nNo", "Ja, nu\nNee"


@pytest.mark.parametrize(
    "text",
    [
        'English,Dutch\n"Yes, now","Ja, nu"\nNo,Nee',
        "\ufeffA title;\r\n\r\nEnglish;Dutch;\r\nYes, now;Ja, nu;\r\n;;\r\nNo;Nee;\r\n",
        "\tEnglish\tDutch\n1\tYes, now\tJa, nu\n2\tNo\tNee",
        "Exported;Monday;\nkey;English;Dutch\nagree;Yes, now;Ja, nu\nrefuse;No;Nee",
        "ID;English;Dutch;Comments\nagree;Yes, now;Ja, nu;On a button\nrefuse;No;Nee;Also",
        "English;Dutch;string_id\nYes, now;Ja, nu;agree\nNo;Nee;refuse",
        "Where;English;Dutch;Checked by\nmenu.yes;Yes, now;Ja, nu;\nmenu.no;No;Nee;AB",
        "language;text\nEnglish;Yes, now\nEnglish;No\nDutch;Ja, nu\nDutch;Nee",
        "Text;LANG\nYes, now;English\nJa, nu;Dutch\nNo;english.\nNee;Dutch",
        "id;locale;value\n1;English;Yes, now\n2;English;No\n2;Dutch;Nee\n1;Dutch;Ja, nu",
        "code;language;text\nen;English;Yes, now\nen;English;No\nnl;Dutch;Ja, nu\nnl;Dutch;Nee",
        "Language;First;Second\nEnglish;Yes, now;No\nDutch;Ja, nu;Nee",
        "taal;zin\nEnglish;Yes, now\nEnglish;No\nDutch;Ja, nu\nDutch;Nee",
        "English;Yes, now\nEnglish;No\nDutch;Ja, nu\nDutch;Nee",
    ],
)
def test_every_layout_gives_the_same_passages(text):
    assert read_parallel_text(text)[0] == {"English": ENGLISH, "Dutch": DUTCH}


def test_every_language_of_the_built_in_passage_is_recognised():
    assert all(map(language_code, PASSAGES))


def test_the_note_says_what_was_left_out_and_what_was_taken_on_trust():
    passages, note = read_parallel_text("key,en-US,de-DE,Elvish\nhello,Hello,Hallo,Aiya")
    assert list(passages) == ["en-US", "de-DE", "Elvish"]
    assert re.findall("“(.*?)”", note) == ["Elvish", "key"]


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("id,en,de\ngreeting,Hello,Hallo", ["en", "de"]),
        ("Sr,en,de\n1,Hello,Hallo", ["en", "de"]),  # a serial number, and not Serbian
        ("en,Hi\nde,Hallo", ["en", "de"]),
        ("en,id,no\nHello,Halo,Hei", ["en", "id", "no"]),
        ("id,en\nSelamat pagi,Good morning", ["id", "en"]),
        ("English,French\nGerman,allemand\nDutch,néerlandais", ["English", "French"]),
    ],
)
def test_a_word_that_is_also_a_language_is_read_by_its_place(text, languages):
    assert list(read_parallel_text(text)[0]) == languages


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A,B\nx,y\nx", "Row 3.*'B'"),
        ("A,B\nx,y,z", "Row 2.*3 cells"),
        ('A,B\n"x\nx",y\n\nx', "Row 4.*'B'"),
        ("English,Russian\nGood day,?????? ????", "Row 2.*'Russian'.*CSV UTF-8"),
        ("English,Polish\nHello,Witaj\nThanks,Dzi?kuj?", "Row 3.*'Polish'"),
        ("language,text\nRussian,??\nChinese,??", "Row 2.*'Russian'"),
        ("A,B,C\nx,,z", "Row 2.*'B'"),
        ("A,A\nx,y", "Column 2"),
        ("just prose", "header"),
        ("key,en\nhello,Hello", "2 to 100.* 1"),
        ("language,text\nen,one\nen,two\nde,eins", "2.*'en'.*1.*'de'"),
        ("language,text\nen,one\n,eins", "Row 3.*'language'"),
        ("key,language,text\na,en,A\nb,en,B\na,de,A\nc,de,C", "'de'.*'b'"),
    ],
)
def test_a_table_that_cannot_be_compared_is_explained(text, cause):
    with pytest.raises(BPEError, match=cause):
        read_parallel_text(text)


def test_a_lone_quotation_mark_is_text():
    english = ['"Come in,” she said.', "It rains.", 'He said "no".', '"Bye."']
    text = "en\tde\n" + "".join(f"{line}\tJa\n" for line in english)
    assert read_parallel_text(text)[0]["en"].split("\n") == english


def test_real_question_marks_are_not_taken_for_lost_letters():
    text = "en;fr;zh\nWhat?;Quoi ??;什么?真的?\n?;?;帮助\nSee a.org/?q=1;Voir a.org/?q=1;见"
    assert len(read_parallel_text(text)[0]) == 3


def test_a_column_with_no_name_is_not_left_out_in_silence():
    assert "column 3" in read_parallel_text("en,de,\nHello,Hallo,check this")[1]
