# These run the `snout` on the PATH.
- id: snout-check
  name: snout check
  description: Report the mistakes in Pig Latin scripts.
  entry: snout check
  language: system
  files: (?i)\.(pig|piglet)$
  require_serial: true
- id: snout-fmt
  name: snout fmt
  description: Format Pig Latin scripts.
  entry: snout fmt
  language: system
  files: (?i)\.(pig|piglet)$
  require_serial: true
