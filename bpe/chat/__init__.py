"""Chat templates, which turn a list of messages into the one text that a model reads.

    request.py      what a template is given: the messages, and any tools, documents and switches
    template.py     a model's own template, and the two that other tokenizers borrow
    attribution.py  finds which parts of the text came from the messages
    sandbox.py      passes a model's template to a child process
    renderer.py     the program that such a process runs

Jinja's sandbox keeps a template away from files and from Python's insides. It does not stop an
endless loop or a string that fills the memory, so a template also gets a process that may die.

Nothing here knows of tokens. `bpe.display.conversation` encodes the text, and draws it.
"""
