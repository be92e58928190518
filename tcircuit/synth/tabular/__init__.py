"""Synthesis from truth tables: the methods that the two-level shape and small compact networks share."""
