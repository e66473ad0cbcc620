- id: rigtool-check
  name: rigtool check
  description: Find missing clips, wrong scales, stale bakes and broken AnimationTrees.
  language: python
  entry: rigtool check
  # A change to one file can break another, and [[uses]] can read a file of any kind.
  pass_filenames: false
  always_run: true
