"""The keyboard's focus: see `components.focus_on`."""

from bpe.ui.widgets import components

send_to = components.focus_on


def deliver() -> None:
    """Do nothing, since the shell moves the focus."""
