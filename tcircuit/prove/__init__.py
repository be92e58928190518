"""Proofs of equivalence. Nothing here imports the synthesis code that it checks."""
