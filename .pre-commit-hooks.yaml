- id: rigtool-check
  name: rigtool check
  description: Find missing clips, wrong scales, stale bakes and broken AnimationTrees.
  language: python
  entry: rigtool check
  # A change to one file can break another, so the whole project is checked.
  pass_filenames: false
  files: '(?i)\.(rig\.toml|glb|gltf|vrm|fbx|blend|bin|dat|json|tscn|tres|import)$'
