def test_replay_opens_a_link_at_its_step_and_a_new_text_at_the_start(visitor):
    visitor.open("encode", encoding={"text": "the painter", "tab": "replay", "step": 3})
    assert visitor.run().mounted["replay"]["step"] == 3
    assert visitor.open("encode", encoding={"text": "the rain"}).mounted["replay"]["step"] == 0


def test_decode_shows_outer_line_feeds_and_copies_them(visitor):
    visitor.open("encode", encoding={"tab": "decode", "ids": "10, 97, 13, 10"})
    assert visitor.app.code[0].value == "↵\na␍↵"
    assert visitor.mounted["copy-decoded"]["text"] == "\na\r\n"


def test_the_ids_of_a_borrowed_chat_can_be_decoded(visitor):
    chat = visitor.open("encode", encoding={"tab": "chat"}).mounted
    text, ids = chat["copy-chat-text"]["text"], chat["copy-chat-ids"]["text"]
    visitor.open("encode", encoding={"tab": "decode", "ids": ids})
    assert visitor.mounted["copy-decoded"]["text"] == text


def test_options_that_change_the_ids_show_outside_the_menu_and_a_click_undoes_them(visitor):
    plain = visitor.open("encode").mounted["tokens"]["ids"]
    assert not visitor.app.toggle and "encoding-dropout" not in visitor.app.session_state
    visitor.menu("picker-options").app.number_input("encoding-dropout").set_value(100)
    assert visitor.run().mounted["tokens"]["ids"] != plain
    visitor.open("encode", encoding={"specials": False})
    visitor.click("Dropout 100%, seed 0").click("Special tokens are read as plain text")
    assert visitor.mounted["tokens"]["ids"] == plain and visitor.workspace.encoding.specials
