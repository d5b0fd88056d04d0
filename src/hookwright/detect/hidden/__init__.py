"""Text that no person sees and every text extractor returns."""
