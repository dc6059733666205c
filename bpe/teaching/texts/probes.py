"""Short texts that different tokenizers cut differently."""

from typing import NamedTuple

from bpe.teaching.texts.languages import PASSAGES


class Probe(NamedTuple):
    """A text to try on the Compare page, with a hint on what to look for."""

    title: str
    text: str
    notice: str  # what to look for


PROBES = {
    "hindi": Probe(
        "Hindi",
        PASSAGES["Hindi"].split("\n")[3],
        "“The children stop to look at the boats before they go to school”, model-translated. A "
        "tokenizer that saw little Hindi spells it in bytes, shown in hex, or loses it.",
    ),
    "case": Probe(
        "Case and spaces",
        "paint paint Paint PAINT  paint\nThe painter, the Painter, THE PAINTER.",
        "A capital or a space in front makes a different token. The model has to learn that they "
        "are all one word.",
    ),
    "arithmetic": Probe(
        "Arithmetic",
        "127 + 677 = 804\n1275 + 6773 = 8048\n1000000 - 1 = 999999\n3.14159 < 3.2",
        "Look at where the numbers are cut. If the cuts ignore place value, the digits of a sum "
        "do not line up.",
    ),
    "indentation": Probe(
        "Indentation",
        "def first(rows):\n    for row in rows:\n        if row:\n            return row\n"
        "\t\treturn None",
        "A tokenizer that saw much code has tokens for runs of spaces. Others pay for each space.",
    ),
    "spelling": Probe(
        "Spelling",
        "How many s are in possessions?\np o s s e s s i o n s\nsnoissessop",
        "A model sees ids, not letters. The letters of a word are hidden inside its tokens until "
        "it is spelled out.",
    ),
    "emoji": Probe(
        "Emoji",
        "🙂 🎨 👍🏽 👩‍🔬 🇧🇷 ❤️",
        "One picture can be several characters of up to four bytes each, and a token can end in "
        "the middle of one. Such bytes are shown in hex (base 16), two digits for each.",
    ),
}
