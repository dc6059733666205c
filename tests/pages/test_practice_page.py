import pytest

COUNTS = {"tab": "check", "corpus_form": "counts", "corpus": "hug 10\npug 5\npun 12\nbun 4\nhugs 5"}
RIGHT, WRONG = b"u g\nu n\nh ug", b"u g\nh ug\nu n"  # u + n occurs 16 times, and h + ug 15


def test_a_class_is_asked_for_the_number_of_merges_and_gets_a_row_each(visitor):
    visitor.open("practice", practice=COUNTS)
    visitor.upload(("a.txt", WRONG), ("b.txt", b"u g"), ("c.txt", b"?"), ("d.txt", RIGHT))
    assert not visitor.app.dataframe
    visitor.app.number_input(key="class-merges").set_value(3).run()
    table = visitor.app.dataframe[0].value
    assert list(table["Verdict"]) == ["wrong", "incomplete", "unreadable", "right"]
    assert list(table["First wrong"]) == ["2", "", "", ""]
    assert list(table["Score"]) == ["33%", "33%", "", "100%"]


def test_uploads_with_one_name_are_different_students(visitor):
    visitor.open("practice", practice=COUNTS | {"merge_count": 3})
    visitor.upload(*(("merges.txt", data) for data in (RIGHT, RIGHT, WRONG, RIGHT)))
    assert sorted(visitor.app.dataframe[0].value["Verdict"]) == ["right"] * 3 + ["wrong"]


def test_a_mended_file_can_take_the_place_of_the_first(visitor):
    visitor.open("practice", practice=COUNTS | {"merge_count": 3})
    visitor.upload(("merges.txt", WRONG)).upload(("merges.txt", RIGHT))
    label = next(one.label for one in visitor.app.button if "newest" in one.label)
    assert [one.data for one in visitor.click(label).workspace.practice.submissions] == [RIGHT]


def test_typed_merges_come_back_when_the_files_are_removed(visitor):
    visitor.open("practice", practice=COUNTS | {"merges": WRONG.decode()})
    assert "Merge 2 " not in visitor.upload(("a.txt", RIGHT)).text
    assert "Merge 2 " in visitor.click("Remove the files").text


@pytest.mark.parametrize(("answer", "wrong"), [("It is word counts", 2), ("It is a text", 1)])
def test_a_corpus_that_could_be_a_table_gets_no_verdict_until_it_is_settled(visitor, answer, wrong):
    chosen = {"corpus_form": "text", "merges": "u g\nb u", "split": "none"}
    chosen |= {"merges": "g s"} if wrong == 1 else {}
    assert "Merge " not in visitor.open("practice", practice=COUNTS | chosen).text
    assert f"Merge {wrong} " in visitor.click(answer).text


def test_the_assignment_can_ask_for_no_marker(visitor):
    chosen = {"merges": "u g\nu n\nun </w>", "no_marker": True}
    assert "marker added" in visitor.open("practice", practice=COUNTS | chosen).text


@pytest.mark.parametrize(("corpus", "message"), [("", "Type a short corpus"), ("ab", "too short")])
def test_a_worksheet_says_why_a_corpus_will_not_do(visitor, corpus, message):
    chosen = {"tab": "worksheet", "sheet_source": "text", "sheet_corpus": corpus}
    assert message in visitor.open("practice", practice=chosen).text


def test_the_train_page_takes_its_marker_from_a_table_as_the_books_print_it(visitor):
    visitor.open(training={"source": "counts"})
    visitor.type("{'l o w </w>': 5, 'n e w </w>': 6}", field="counts")
    assert "with the marker '</w>'" in visitor.text
    assert visitor.open(training={"end_of_word": ""}).workspace.training.end_of_word == ""
