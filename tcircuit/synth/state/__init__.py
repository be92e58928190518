"""What is done to registers: removing some, storing some inverted, and giving every unit one of its own."""
