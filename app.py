"""BPE Lab. Start it with `streamlit run app.py`, or with the `bpe-lab` command."""

from bpe.ui import shell

shell.run()
