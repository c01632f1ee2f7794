- id: floatproof-scan
  name: floatproof scan
  description: Find NaNs, infinities, exceptions and lost accuracy in the changed files.
  entry: floatproof scan --force-exclude
  language: python
  files: \.(fpcore|py|rs|c|h)$
  require_serial: true

- id: floatproof-prove
  name: floatproof prove
  description: Prove or refute every property of the repository.
  entry: floatproof prove
  args: [.]
  language: python
  files: \.(fpcore|py|rs|c|h)$
  pass_filenames: false
