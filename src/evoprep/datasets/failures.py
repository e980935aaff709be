"""The ways in which a source fails to supply a file."""


class Unavailable(Exception):
    """A source cannot supply a file. The message says why."""


class DeadHost(Unavailable):
    """A host will not supply any other file in this run either."""
