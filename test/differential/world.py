"""One schema's life: rounds of a change, new settings and a run of queries, all decided by one seed."""
import re
from collections import Counter
from random import Random
from typing import Callable

from changes import Changes
from conditions import Conditions
from kinds import TRANSITIONS
from queries import SHAPES, Shapes, join, star, wide_join
from schema import Schema, some_position
from twins import SIDE, Failure, Twins

ROUNDS = 24
QUERIES_PER_ROUND = 40
EXPLAIN_EVERY = 12

# What EXPLAIN ANALYZE must show, for which shapes of query, and in at least what share of them
EVIDENCE = {
    'pruned': (r'Skipped by Zone Cond', ('filtered',), 0.3),
    'join filter': (r'(Removed|Skipped) by Join Filter', ('join',), 0.2),
    'top-N': (r'Skipped by Top-N', ('top',), 0.15),
    'answered from the map': (r'Answered from Map: [1-9]', ('aggregate', 'extremes', 'grouped'), 0.08),
    'aggregated before a join': (r'ZoneAggregate', ('star',), 0.03),
    'rescanned': (r'ZoneScan.*loops=([2-9]|\d\d)', tuple(shape.__name__ for shape in SHAPES), 0.01),
    'parallel': (r'Parallel Custom Scan', tuple(shape.__name__ for shape in SHAPES), 0.001),
    'join filter with batches': (r'(?s)Uses Join Filter.*Batches: ([2-9]|\d\d)', ('wide_join',), 0.05),
    'join filter with Parallel Hash': (r'(?s)Uses Join Filter.*Parallel Hash', ('wide_join',), 0.02),
}

# A setting, its unusual value, and the share of rounds that have it
SETTINGS = [
    ('work_mem', '64', 0.3), ('hash_mem_multiplier', '1', 0.8),
    ('enable_nestloop', 'off', 0.6), ('enable_mergejoin', 'off', 0.7),
    ('enable_hashjoin', 'off', 0.03), ('enable_hashagg', 'off', 0.1), ('enable_seqscan', 'off', 0.3),
    ('enable_partitionwise_join', 'on', 0.4), ('enable_partitionwise_aggregate', 'on', 0.4),
    ('join_collapse_limit', '1', 0.2), ('plan_cache_mode', 'force_generic_plan', 0.8),
    ('zonemap.join_filter', 'force', 0.5), ('zonemap.enable_join_minmax', 'off', 0.05),
    ('zonemap.enable_minmax', 'off', 0.1), ('zonemap.enable_aggregate', 'off', 0.05),
    ('zonemap.enable_map_aggregate', 'off', 0.1),
]
PARALLEL = ['max_parallel_workers_per_gather = 2', 'parallel_setup_cost = 0', 'parallel_tuple_cost = 0',
            'min_parallel_table_scan_size = 0', 'cpu_tuple_cost = 0.5']


class World:
    def __init__(self, seed: str, database: str, stop: Callable[[Counter], bool]) -> None:
        self.rng = Random(seed)
        self.database = database
        self.stop = stop
        self.script: list[str] = []
        self.counts: Counter = Counter()
        self.twins = Twins(database, self.script)
        self.schema = Schema(self.rng)
        self.changes = Changes(self.schema, self.twins)
        self.crashed = False
        self.in_parallel = False
        self.may_merge = False
        self.prepared: list[tuple[str, Conditions, bool]] = []

    def configure(self, parallel: bool = False) -> None:
        rng = self.rng
        zone = self.schema.zone if rng.random() < 0.75 else rng.choice(['UTC', rng.choice(TRANSITIONS)[0]])
        settings = [f"timezone = '{zone}'", *(f'{name} = {value}' for name, value, share in SETTINGS
                                              if rng.random() < share)]
        if zone != 'UTC':
            # Core's merge join of a timestamp with a timestamptz loses rows across a gap, on heap too.
            settings.append('enable_mergejoin = off')
            if self.may_merge:
                self.twins.run('DISCARD PLANS')
        self.may_merge = zone == 'UTC'
        self.in_parallel = parallel
        if parallel:
            settings += PARALLEL + [f'{name} = {rng.random() < 0.7}'
                                    for name in ('parallel_leader_participation', 'enable_parallel_hash')]
        self.twins.run('; SET '.join(['RESET ALL', *settings]))

    def check(self, shape: str, sql: str, ordered: bool) -> None:
        if not self.twins.compare(sql, ordered):
            self.counts['raised on heap'] += 1
            return
        self.counts['passed'] += 1
        if shape != 'wide_join' and self.rng.randrange(EXPLAIN_EVERY):
            return
        explain = f'EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) {sql.replace(SIDE, "zonemap")}'
        plan = '\n'.join(line for line, in self.twins.attempt(explain).rows)
        for name, (pattern, shapes, _) in EVIDENCE.items():
            if shape in shapes:
                self.counts[name, 'sampled'] += 1
                self.counts[name, 'shown'] += bool(re.search(pattern, plan))

    def arguments(self, maker: Conditions) -> list[str]:
        maker.position = some_position(self.rng)
        return [draw() for draw in maker.draws]

    def prepare(self, sql: str, maker: Conditions) -> bool:
        """Parameters that the query did not use in the end still need a type."""
        types = ', '.join(argument.rpartition('::')[2] for argument in self.arguments(maker))
        name = f'{SIDE}_{len(self.prepared)}'
        return self.twins.compare(f'PREPARE {name}{f" ({types})" if types else ""} AS {sql}', writes=True)

    def execute(self, number: int) -> None:
        shape, maker, ordered = self.prepared[number]
        arguments = ', '.join(self.arguments(maker))
        self.check(shape, f'EXECUTE {SIDE}_{number}{f" ({arguments})" if arguments else ""}', ordered)

    def query(self, shapes: Shapes) -> None:
        """With constants; prepared, to be run again after other changes; or rescanned with values from outside"""
        rng = self.rng
        if rng.random() < 0.15 and self.prepared and shapes is SHAPES:
            self.execute(rng.randrange(len(self.prepared)))
            return
        shape = rng.choices(list(shapes), list(shapes.values()))[0]
        maker = Conditions(rng, rng.choices(('', '${}', 'v.p{}'), (86, 6, 8))[0], self.in_parallel)
        query = shape(self.schema, maker)
        if maker.parameter == '${}':
            if self.prepare(query.sql, maker):
                self.prepared.append((shape.__name__, maker, query.ordered))
                self.execute(len(self.prepared) - 1)
        elif maker.draws:
            rows = ', '.join(f'({", ".join([str(n), *self.arguments(maker)])})' for n in range(3))
            names = ', '.join(f'p{n}' for n in range(len(maker.draws) + 1))
            self.check(shape.__name__, f'SELECT v.p0, q.* FROM (VALUES {rows}) v ({names}), '
                       f'LATERAL (SELECT * FROM ({query.sql}) q OFFSET 0) q', False)
        else:
            self.check(shape.__name__, query.sql, query.ordered)

    def queries(self, count: int = QUERIES_PER_ROUND, shapes: Shapes = SHAPES) -> None:
        for _ in range(count):
            self.query(shapes)

    def transaction(self) -> None:
        """Queries see their own transaction's writes, and none that were rolled back."""
        self.twins.run(f'BEGIN ISOLATION LEVEL {self.rng.choice(("READ COMMITTED", "SERIALIZABLE"))}')
        self.changes.write()
        self.twins.run('SAVEPOINT part')
        self.changes.write()
        self.queries(8)
        self.twins.run(self.rng.choice(('ROLLBACK TO part', 'RELEASE part')))
        if self.rng.random() < 0.3:
            self.changes.summarize()
        self.queries(8)
        self.twins.run(self.rng.choice(('ROLLBACK', 'COMMIT')))

    def old_snapshot(self) -> None:
        """Queries do not see what another connection has since written and vacuumed."""
        self.twins.run('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT')
        self.script.append('-- From here to VACUUM, a second connection')
        other = Twins(self.database, self.script)
        try:
            other.run("SET lock_timeout = '10s'")
            for _ in range(3):
                Changes(self.schema, other).write()
            other.run('VACUUM (TRUNCATE false) zonemap.fact')
        finally:
            other.connection.close()
        self.queries(15)
        self.twins.run('COMMIT')

    def alter(self) -> None:
        self.twins.run('DEALLOCATE ALL')
        self.prepared.clear()
        self.changes.alter()

    def parallel(self) -> None:
        self.configure(parallel=True)
        self.queries(6)
        self.hash_joins()

    def hash_joins(self) -> None:
        self.twins.run(f'SET enable_nestloop = off; SET enable_mergejoin = off; SET enable_hashjoin = on; '
                       f'SET work_mem = {self.rng.choice((64, 64, 4096))}')
        self.queries(6, {join: 2, star: 2, wide_join: 1})

    def live(self) -> None:
        changes = self.changes
        events = {changes.write: 8, changes.vacuum: 6, self.transaction: 2, self.alter: 2, changes.rewrite: 1.5,
                  changes.summarize: 1, self.old_snapshot: 0.7, self.parallel: 1.3, self.hash_joins: 1,
                  changes.index: 0.7}
        self.twins.run_both(f'DROP SCHEMA IF EXISTS {SIDE} CASCADE; CREATE SCHEMA {SIDE}')
        for table in self.schema.tables:
            changes.create(table)
        for number in range(ROUNDS):
            self.configure()
            self.queries()
            if self.stop(self.counts):
                break
            self.rng.choices(list(events), list(events.values()))[0]()
            if number % 3 == 0:
                self.twins.verify('fact')
        for table in self.schema.tables:
            self.twins.verify(table.name)

    def run(self) -> str:
        """Returns the first failure, or nothing."""
        try:
            self.live()
            return ''
        except Failure as failure:
            self.counts['failed'] += 1
            self.crashed = bool(self.twins.connection.closed)
            return str(failure)
        finally:
            self.twins.connection.close()
