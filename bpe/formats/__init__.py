"""Everything that reads or writes a file, or text that people paste."""
