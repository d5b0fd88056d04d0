"""The detectors over a tree of files."""
