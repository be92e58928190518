"""Learning rules, and the relearning of a network."""
