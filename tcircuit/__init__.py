"""Compile Boolean logic to small, proved networks of threshold units."""
