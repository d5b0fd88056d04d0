"""The release number. The package's metadata is built from it, and takes too long to import in a hook call."""

VERSION = "0.2.0"
