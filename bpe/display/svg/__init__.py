"""Pictures as SVG, drawn from the same stretches, legends and frames that the browser is sent.

The files hold only groups, rectangles, lines and text, so that slide and drawing programs open
them. Each module builds on the last: `boxes` has shapes and text, `painter` draws tokens and
lines of them, and `drawings` whole figures.
"""
