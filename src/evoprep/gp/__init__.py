"""The compiled genetic programming engine."""
