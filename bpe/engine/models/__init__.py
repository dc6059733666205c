"""Models: the stage that turns one chunk into tokens.

`model.py` says what every model must do. `bpe.py` is BPE as it is trained here.
"""
