"""Frozen data that every other package speaks. No I/O."""
