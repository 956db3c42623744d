# For https://pre-commit.com. Both hooks hold what is staged against the repository's .toolrail.toml.
- id: toolrail
  name: toolrail
  description: Check staged changes against the policy. Builds toolrail once, with Rust.
  entry: toolrail check --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: toolrail-system
  name: toolrail
  description: Check staged changes against the policy, with the toolrail that is on the PATH.
  entry: toolrail check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
