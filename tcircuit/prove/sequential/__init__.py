"""Whether two designs with state behave alike from their initial states, and which registers are always equal."""
