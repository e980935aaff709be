"""The three studies' claims, judged again on many tables and beside today's methods."""
