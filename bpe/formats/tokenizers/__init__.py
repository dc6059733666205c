"""One module for each tokenizer format. `bpe.formats.registry` lists them.

Readers share `reading.py` and `building.py`, and writers `export.py`. A tokenizer.json's parts are
in `tokenizer_json.py`, `json_stages.py` and `oniguruma.py`, and a model's rules in `model_*.py`.
"""
