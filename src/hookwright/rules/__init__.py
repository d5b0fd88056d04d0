"""Rules as data. `data/<family>/*.toml` holds the entries, and `<family>.py` their type, as `RULE_TYPE`."""
