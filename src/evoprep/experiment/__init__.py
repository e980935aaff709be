"""Methods, the one way to run them, and the contrasts that judge their scores."""
