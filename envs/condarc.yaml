# Some versions of conda, such as 26.7, take `nodefaults` for a real channel, and fail behind a
# mirror that lacks it. This makes it an empty one.
custom_multichannels:
  nodefaults: []
