"""From a circuit to a network: one module per shape or pass."""
