# The top-level keys. Each KEY.schema.yaml beside this file describes one more.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
properties:
  seed:
    description: Every run's seed derives from this and from the run's own keys.
    type: integer
    minimum: 0
  studies:
    description: The studies that the target `all` runs and reports.
    type: array
    uniqueItems: true
    items:
      enum: [scale, select, project]
  data_dir:
    description: A folder that holds the published files under their published names.
    type: [string, "null"]
  data_sources:
    description: The remote sources that may be tried after data_dir.
    type: array
    uniqueItems: true
    items:
      enum: [upstream, wheel]
  data_mirror:
    description: It must be an http:// or https:// address that holds the published files.
    type: [string, "null"]
    pattern: ^https?://[^/\s]+
  data_timeout:
    description: Seconds to wait for a host. A file from upstream gets twice that in all.
    type: number
    exclusiveMinimum: 0
    maximum: 3600
  missing_data:
    description: Whether a data set that no source supplies is left out or ends the run.
    enum: [skip, fail]
