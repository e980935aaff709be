"""Ranks, tests and intervals. `Contrast` turns the intervals into verdicts and words."""
