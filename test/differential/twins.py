"""Runs each statement on the heap tables and on the zonemap tables, and compares the outcomes."""
import io
from collections import Counter
from dataclasses import dataclass
from typing import Optional

import psycopg2
from psycopg2.extensions import TRANSACTION_STATUS_IDLE, new_type, register_type

SIDE = '<side>'  # stands for the schema, "heap" or "zonemap"

# Errors that the values can cause: a subquery with too many rows, a bad value, a broken constraint, a limit exceeded
DATA_ERRORS = ('21', '22', '23', '54')

# Python would lose digits, or refuse infinite and ancient dates.
register_type(new_type((17, 700, 701, 1082, 1083, 1114, 1184, 1186, 1700, 3802), 'VERBATIM', lambda text, _: text))


class Failure(Exception):
    pass


@dataclass
class Outcome:
    rows: list[tuple]
    count: int = 0
    error: Optional[psycopg2.Error] = None


def copy_field(text: Optional[str]) -> str:
    return '\\N' if text is None else text.replace('\\', '\\\\')


class Twins:
    """One connection. "script" collects what psql needs to rebuild its state."""

    def __init__(self, database: str, script: list[str]) -> None:
        self.connection = psycopg2.connect(dbname=database, client_encoding='UTF8')
        self.connection.autocommit = True
        self.cursor = self.connection.cursor()
        self.script = script

    def attempt(self, sql: str) -> Outcome:
        """An error leaves the transaction usable."""
        guarded = self.connection.info.transaction_status != TRANSACTION_STATUS_IDLE
        try:
            self.cursor.execute(f'SAVEPOINT attempt; {sql}' if guarded else sql)
        except psycopg2.Error as error:
            if self.connection.closed or error.pgcode is None or error.pgcode.startswith('XX'):
                raise Failure(f'{sql};\n-- {error}') from error
            if guarded:
                self.cursor.execute('ROLLBACK TO attempt; RELEASE attempt')
            return Outcome([], error=error)
        outcome = Outcome(self.cursor.fetchall() if self.cursor.description else [], self.cursor.rowcount)
        if guarded:
            self.cursor.execute('RELEASE attempt')
        return outcome

    def run(self, sql: str) -> None:
        """For a statement that has to succeed"""
        try:
            self.cursor.execute(sql)
        except psycopg2.Error as error:
            raise Failure(f'{sql};\n-- {error}') from error
        self.script.append(sql + ';')

    def run_both(self, sql: str) -> None:
        for side in ('heap', 'zonemap'):
            self.run(sql.replace(SIDE, side))

    def copy(self, target: str, rows: list[list[Optional[str]]]) -> None:
        data = ''.join('\t'.join(map(copy_field, row)) + '\n' for row in rows)
        for side in ('heap', 'zonemap'):
            sql = f'COPY {side}.{target} FROM STDIN'
            self.script.append(f'{sql};\n{data}\\.')
            try:
                self.cursor.copy_expert(sql, io.StringIO(data))
            except psycopg2.Error as error:
                raise Failure(f'-- {sql}: {error}') from error

    def compare(self, sql: str, ordered: bool = False, writes: bool = False, refusals: tuple[str, ...] = ()) -> bool:
        """Returns False if heap raised an error, which zonemap need not repeat: it may never meet the row at fault."""
        on_heap, on_zonemap = sql.replace(SIDE, 'heap'), sql.replace(SIDE, 'zonemap')
        expected = self.attempt(on_heap)
        if expected.error:
            if not str(expected.error.pgcode).startswith(DATA_ERRORS + refusals):
                raise Failure(f'{on_heap};\n-- the test made a bad statement: {expected.error}')
            if not writes:
                self.attempt(on_zonemap)
            return False

        actual = self.attempt(on_zonemap)
        if actual.error:
            raise Failure(f'{on_heap};\n{on_zonemap};\n-- only zonemap raised: {actual.error}')
        if actual.count != expected.count or actual.rows != expected.rows:
            missing, extra = Counter(expected.rows), Counter(actual.rows)
            if ordered or actual.count != expected.count or missing != extra:
                raise Failure(f'{on_heap};\n{on_zonemap};\n-- {expected.count} rows on heap, {actual.count} on zonemap'
                              f'\n-- missing: {list(missing - extra)[:5]}\n-- extra: {list(extra - missing)[:5]}')
        if writes:
            self.script.append(f'{on_heap};\n{on_zonemap};')
        return True

    def verify(self, table: str) -> None:
        sql = f"SELECT * FROM zonemap_verify('zonemap.{table}')"
        outcome = self.attempt(sql)
        if outcome.error or outcome.rows:
            raise Failure(f'{sql};\n-- {outcome.error or outcome.rows[:5]}')
        self.compare(f'SELECT count(*), sum(hashtext(t::text)) FROM {SIDE}.{table} t')
