"""One local guard for every hook of a coding agent."""
