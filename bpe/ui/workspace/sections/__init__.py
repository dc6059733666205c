"""The sections of the workspace."""
