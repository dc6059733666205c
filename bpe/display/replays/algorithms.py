"""Choosing the replay for a training run or an encoding, whichever algorithm made it."""

from bpe.display.player import Replay
from bpe.display.replays.training import TrainingReplay
from bpe.display.replays.unigram_training import UnigramTrainingReplay
from bpe.display.replays.wordpiece_training import WordPieceTrainingReplay
from bpe.display.run import AnyRun, UnigramRun
from bpe.engine.training.wordpiece.trace import WordPieceTrace


def training_replay(run: AnyRun) -> Replay:
    """Return a run's replay. For a bare trace, call `training_replay(lay_out(trace))`."""
    if isinstance(run, UnigramRun):
        return UnigramTrainingReplay(run)
    if isinstance(run.trace, WordPieceTrace):
        return WordPieceTrainingReplay(run, run.trace)
    return TrainingReplay(run)
