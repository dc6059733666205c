"""Traces and tokenizers as tables of figures."""
