- id: tenet-fmt
  name: tenet fmt
  description: Lay out rule files.
  entry: tenet fmt
  language: python
  files: \.lp$

- id: tenet-check
  name: tenet check
  description: Find mistakes in a program. Name its files under `args`.
  entry: tenet check
  language: python
  files: \.(lp|csv|tsv|xlsx|json|jsonl|ndjson)$
  pass_filenames: false
