"""Tokens made visible: labels, hidden characters, and what the browser is sent to draw."""
