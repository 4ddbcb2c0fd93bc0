"""What the benchmark programs share."""

import subprocess


def psql(database: str, *arguments: str) -> str:
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-d", database, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def open_database(name: str) -> str:
    """Create the database unless it exists."""
    if not psql("postgres", "-c", f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
        psql("postgres", "-c", f'CREATE DATABASE "{name}"')
    return name
