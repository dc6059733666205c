"""The Chat tab's work, for `runner.run`. A worker process may run it, so Streamlit stays out."""

from dataclasses import dataclass
from datetime import date

from bpe import limits
from bpe.chat.template import ChatTemplate, checked_messages
from bpe.engine.chat.tracing import Traced, trace
from bpe.engine.work import effort, size_of
from bpe.errors import BPEError

Turns = tuple[tuple[str, str], ...]  # each message's role and content


@dataclass(frozen=True)
class LaidOut:
    """A conversation's text, in passages."""

    traced: Traced

    @property
    def extra_memory(self) -> int:
        """Tell the cache of the text's size: a template can make much of a short message."""
        return 4 * size_of(self.traced)


@effort(turns=0.1)
def lay_out(template: ChatTemplate, turns: Turns, prompt: bool, today: date) -> LaidOut:
    """Run a template in the sandbox. `today` is for the cache, as some templates write the date."""
    messages = checked_messages([{"role": role, "content": content} for role, content in turns])
    traced = trace(template, messages, prompt)
    if size_of(traced) > limits.TYPED_TEXT:
        raise BPEError(
            f"This conversation's text is over {limits.megabytes(limits.TYPED_TEXT)}, the limit "
            "here. Shorten it, or use the command `bpe-lab encode --chat`."
        )
    return LaidOut(traced)
