"""Stops what an injection asks for, however it was worded, by following addresses from a result to a call.

`learning` notes who named which address, `flows` reads where a call sends data or takes code from, and `gate` decides.
"""
