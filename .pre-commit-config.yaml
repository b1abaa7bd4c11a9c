# The hooks call make, so they use the same commands and tool versions as CI.
repos:
  - repo: local
    hooks:
      - id: sync
        name: synchronize notebook pairs and clear their outputs
        entry: make sync
        language: unsupported
        files: ^notebooks/
        pass_filenames: false
      - id: lint
        name: ruff, mypy and import-linter
        entry: make lint
        language: unsupported
        types_or: [python, jupyter, toml]
        pass_filenames: false
