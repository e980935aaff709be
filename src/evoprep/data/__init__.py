"""Data sets: the catalogue, downloads, cleaning, splits and users' tables."""
