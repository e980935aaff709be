"""Advice on a user's own table: the three studies' methods, scored beside ordinary classifiers."""
