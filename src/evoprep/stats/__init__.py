"""Ranks, tests, intervals and verdicts."""
