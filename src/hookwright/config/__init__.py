"""Settings: their schema, the files that they come from, and whose word counts."""
