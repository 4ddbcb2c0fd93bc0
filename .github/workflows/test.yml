name: test

on: [push, pull_request]

jobs:
  # Every suite and the linters, on Debian's own PostgreSQL
  debian:
    runs-on: ubuntu-latest
    container: debian:bookworm
    steps:
      - run: apt-get update && apt-get install -y git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: make lint
      - run: make test

  versions:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        postgres: [15, 16, 17, 18]
    container: postgres:${{ matrix.postgres }}
    env:
      PG_CONFIG: /usr/lib/postgresql/${{ matrix.postgres }}/bin/pg_config
    steps:
      - run: apt-get update && apt-get install -y git postgresql-server-dev-${{ matrix.postgres }}
      - uses: actions/checkout@v4
      - run: test/run regress cases differential tap
