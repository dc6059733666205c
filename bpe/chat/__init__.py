"""Chat templates, which turn a list of messages into the one text that a model reads.

    request.py      what a template is given: the messages, and any tools, documents and switches
    template.py     a model's own template, and the two that other tokenizers borrow
    attribution.py  finds which parts of the text came from the messages
    sandbox.py      passes a model's template to a child process
    renderer.py     the program that such a process runs

Nothing here knows of tokens. `bpe.display.conversation` encodes the text, and draws it.
"""
