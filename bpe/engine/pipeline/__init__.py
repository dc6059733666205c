"""The stages on either side of a model.

    text → specials → normalisers → splits → model → ends → ids       ids → tokens → decoders → text

`pretokenizer.py` runs the first three. Each kind of stage has a module, and they share
`text.py` and `patterns.py`.
"""
