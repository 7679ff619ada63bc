# These run the `snout` on the PATH. With `language: python` in its own configuration, a project has pre-commit build one.
- id: snout-check
  name: snout check
  description: Report the mistakes in Pig Latin scripts.
  entry: snout check --force-exclude
  language: system
  files: (?i)\.(pig|piglet)$
  require_serial: true
- id: snout-fmt
  name: snout fmt
  description: Format Pig Latin scripts.
  entry: snout fmt --force-exclude
  language: system
  files: (?i)\.(pig|piglet)$
  require_serial: true
- id: snout-test
  name: snout test
  description: Run all the fixtures of Pig Latin scripts, and with them the scripts' own code.
  entry: snout test
  language: system
  files: (?i)\.(pig|piglet|pigtest\.toml)$
  pass_filenames: false
