"""The results that ship with the code, and the check of a user's run against them."""
