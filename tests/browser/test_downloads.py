import json

from playwright.sync_api import expect

from bpe.formats import registry


def test_a_visitor_gives_an_export_its_padding_token(app):
    app.open("vocabulary", vocabulary={"tab": "files", "format": "huggingface", "end_token": "<e>"})
    app.page.get_by_role("textbox", name="Padding token").fill("<pad>")
    app.press("Enter").settle()
    expect(app.page.get_by_role("button", name="tokenizer_config.json")).to_be_enabled()
    files = {name: app.download(name) for name in ("tokenizer.json", "tokenizer_config.json")}
    assert json.loads(files["tokenizer_config.json"])["pad_token"] == "<pad>"
    assert registry.read_uploads(files).tokenize("a", add_ends=True) == ["a", "<e>"]
