"""A row of buttons: see `components.switch`."""

from bpe.ui.widgets import components

labelled = components.switch
