name: Benchmarks

on:
  pull_request:
    paths: &timed
      - ".github/workflows/benchmarks.yml"
      - "benchmarks/**"
      - "cmake/**"
      - "csrc/**"
      - "irisfast/**"
      - "CMakeLists.txt"
      - "pyproject.toml"
  # A pull request can read the history that the main branch has cached, but cannot add to it.
  push:
    branches: [main]
    paths: *timed

permissions:
  contents: read

concurrency:
  group: benchmarks-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  compare:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      - uses: actions/cache@v4
        with:
          path: .benchmarks
          key: benchmarks-${{ github.sha }}
          restore-keys: benchmarks-
      - run: |
          pip install "pip>=25.1"
          pip install --group bench .
      # A pull request is checked out as its merge, whose first parent is the target branch.
      - name: Time both commits on this runner, on rendered eyes
        shell: bash
        run: python -m benchmarks compare HEAD^ HEAD | tee comparison.txt
      - if: ${{ !cancelled() }}
        run: sed 's/^/    /' comparison.txt >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: benchmarks
          path: .benchmarks
          include-hidden-files: true
