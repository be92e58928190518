"""Builds the digits of a weighted sum within limits on depth, weight and fan-in."""
