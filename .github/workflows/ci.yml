name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: golang:1.26-bookworm
    env:
      # The measured data in ../shared is not in the repository, so its tests skip.
      GCSIM_TEST_ALL: "0"
      GOFLAGS: -buildvcs=false
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
