"""`python -m bpe` is the `bpe-lab` command."""

from bpe.cli import main

if __name__ == "__main__":
    main(prog_name="bpe-lab")
