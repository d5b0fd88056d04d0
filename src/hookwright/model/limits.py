"""Limits that several packages share. One that a single module enforces is a constant of that module."""

MEGABYTE = 1024 * 1024

MAX_PAYLOAD_BYTES = 64 * MEGABYTE
MAX_PAYLOAD_DEPTH = 200
MAX_FILE_BYTES = 32 * MEGABYTE
MAX_SETTINGS_BYTES = 4 * MEGABYTE
