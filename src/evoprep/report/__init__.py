"""Sections, tables and figures, brought together on one page."""
