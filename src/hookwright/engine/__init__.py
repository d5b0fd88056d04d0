"""The one path: payload, event, checks, verdict, reply."""
