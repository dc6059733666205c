"""One module for each tokenizer format. `bpe.formats.registry` lists them."""
