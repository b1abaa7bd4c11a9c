name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: make lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y ncbi-blast+ mmseqs2
      - run: python -m pip install --editable ".[cluster,course,pdf]" --group test
      - name: Install pyopal where it compiles
        run: python -m pip install --editable ".[align]"
        continue-on-error: ${{ runner.os != 'Linux' }}
      - run: python -m pytest -n auto --cov --cov-report=
      - run: python -m pytest -n auto -m slow --cov --cov-append
