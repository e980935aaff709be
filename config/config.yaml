# The defaults: the papers' protocols. Your own config holds only what differs from this file.
# Its mappings are merged with these, and its lists replace them.

seed: 0
studies: [scale, select, project]

# Where data comes from: see docs/data.md.
data_dir: null # a folder that holds the published files; it is tried first
data_sources: [upstream, wheel] # [] never touches the network
data_mirror: null # a URL that holds the published files, and stands in for upstream
data_timeout: 4 # seconds to wait for a host
missing_data: skip # or fail
