"""Code of other languages in a command: its process, file and network calls. Nothing else of it is understood."""
