"""Choosing the replay for a training run or an encoding, whichever algorithm made it."""

from bpe.display.encoded import Encoded
from bpe.display.replays.cutting import UnigramReplay, WordPieceReplay
from bpe.display.replays.dropout import DropoutReplay
from bpe.display.replays.encoding import EncodingReplay
from bpe.display.replays.frames import Replay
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


def encoding_replay(encoded: Encoded) -> Replay:
    """Return the replay that suits the tokenizer's family."""
    match encoded.tokenizer.family:
        case "WordPiece":
            return WordPieceReplay(encoded)
        case "Unigram":
            return UnigramReplay(encoded)
    return DropoutReplay(encoded) if encoded.explanation.dropout else EncodingReplay(encoded)
