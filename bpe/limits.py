"""The limits on what users may bring: sizes and times. docs/limits.md gives the reasons.

How much a picture or a table shows is set beside the code that makes it.
"""

from dataclasses import dataclass, replace

MB = 1_000_000

TYPED_TEXT = 1 * MB
LESSON_TEXT = 1_000  # characters in one box of the Learn page, which draws all of them
SITE_TEXT = 100_000  # characters in one box of the static site, where Python runs in the browser
WHOLE_FILE = 64 * MB  # a tokenizer file, or a corpus under a custom pattern: both are read whole
VOCABULARY_BYTES = 16 * MB
APP_TOKENS = 1_000_000  # in an uploaded vocabulary, which the server must hold in memory
UNIGRAM_TABLE = 150 * MB  # the squares of a Unigram file's token lengths; XLM-R has 35 MB
SPECIALS = 10_000
SPECIAL_LENGTH = 1_000
WORD_COUNT = 10**12
PATTERN_LENGTH = 5_000
PATTERN_REPEATS = 10_000
PATTERN_START_SECONDS = 10e-6  # allowed on top of `pattern_seconds`, for each stretch of a text
STAGES = 40  # in a tokenizer file
INSERTED_TEXT = 100  # characters that a stage may put in at one place
TEXT_GROWTH = 20  # times a text's length, under normalisers or decoders; NFKC can reach 18
TOKENS_DRAWN = 5_000
NOTEBOOK_STEPS = 200  # in a player that a notebook has to store
EXPORTED_TEXT = 50_000  # characters that `bpe.show` and `bpe.figure` encode; they draw fewer
FIGURE_LINES = 30  # of tokens in a figure, or rows in a figure of a table
FIGURE_STEPS = 101  # numbered figures that are made at once: steps 0 to 100
DROPOUT_TEXT = 20_000  # on the Encode page, which records every merge of every word apart
LINK = 8_000
WORKSPACE = 128 * MB
PICKLED_VALUES = 4_000_000

UNIGRAM_CHARACTERS = 10_000  # in the distinct words of a corpus that Unigram is trained on
UNIGRAM_WORD = 100  # characters in one of those words; a longer one is cut into parts this long
UNIGRAM_VOCABULARY = 1_000  # tokens to keep; training starts from at most three times as many

CHECKED_CORPUS = 20 * MB  # for `bpe.check` and the command; the app checks up to TYPED_TEXT
SUBMISSION = 16 * MB  # one student's file
SUBMISSIONS = 5_000  # files in one zip, with the zips inside it
UNZIPPED = 256 * MB  # their size, all together
APP_UNZIPPED = 64 * MB  # in the app, where they stay in the server's memory
ZIP_DEPTH = 3  # zips inside one another

MESSAGES = 10_000  # in one conversation
APP_MESSAGES = 40  # in the app, where each has a box
CONVERSATION = 8 * MB  # its characters, written as JSON
TEMPLATE_LENGTH = 200_000  # characters of a chat template
TEMPLATE_OUTPUT = 10 * MB  # characters that it may write
TEMPLATE_SECONDS = 5.0
TEMPLATE_MEMORY = 512 * MB
TEMPLATE_PROCESSES = 4  # templates that run at one time


@dataclass(frozen=True)
class Limits:
    """The limits that depend on who shares the machine."""

    corpus: int | None
    distinct_chunks: int
    merges: int
    beyond: str  # where to go for more


LIBRARY = Limits(None, 16 * MB, 500_000, "")
APP = Limits(20 * MB, 1 * MB, 60_000, " The command `bpe-lab train` takes more.")
SHARED_APP = replace(APP, corpus=5 * MB)


def pattern_seconds(characters: int) -> float:
    """Return how long a user's pattern may run: about twenty times what GPT-4's pattern takes."""
    return 1 + 4 * characters / MB


def megabytes(size: int) -> str:
    """Write a number of bytes in megabytes, for a message.

    >>> megabytes(16 * MB), megabytes(1_250_000)
    ('16 MB', '1.25 MB')
    """
    return f"{size / MB:.7g} MB"
