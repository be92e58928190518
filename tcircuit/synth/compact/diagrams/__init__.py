"""Collapsing: the outputs as decision diagrams of the inputs, which keep nothing of the source's structure."""
