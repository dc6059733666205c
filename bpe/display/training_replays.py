"""A run is its own replay: see `run.py`."""

from bpe.display.player import Replay
from bpe.display.run import AnyRun, fraction

__all__ = ["fraction", "training_replay"]


def training_replay(run: AnyRun) -> Replay:
    """Return the run."""
    return run
