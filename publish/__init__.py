"""From a finished run to resources/reference/, and from there to the figures in the docs."""
