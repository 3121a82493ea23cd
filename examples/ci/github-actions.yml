# Copy this to .github/workflows/gc.yml. It fails a pull request that makes GC
# pauses worse, and shows what moved on the job's summary page.
#
# Write the first baseline, and any later one that you mean to accept, with
#   gcsim check gc/study.yaml --baseline gc/baseline.json --update
name: GC pauses

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      # Put the baseline's gcsim_version in place of latest, so that only your own changes move the figures.
      - run: go install github.com/gcsim-project/gcsim/cmd/gcsim@latest
      - run: gcsim check gc/study.yaml --baseline gc/baseline.json -o gc-report --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gc-report
          path: gc-report
