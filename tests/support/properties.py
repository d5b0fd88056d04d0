"""Settings for property tests."""

from hypothesis import settings

FEW_EXAMPLES = settings(max_examples=settings().max_examples // 3)
"""For a test in which each example is a whole hook call, or costs as much."""
