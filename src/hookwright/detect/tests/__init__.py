"""Tests that cannot fail, and edits that weaken a test."""

from hookwright.detect.tests.paths import is_test_file

__all__ = ["is_test_file"]
