"""Recovery of adders, sums and comparisons from plain gates."""
