"""Creating, writing to, altering and maintaining the tables."""
from conditions import Conditions
from queries import build_side, join_keys
from schema import SPAN, Column, Schema, Table, some_position
from twins import SIDE, Twins

# A partition key cannot be altered, and some types have no cast to their relatives.
ALTER_REFUSALS = ('42P16', '42846', '42804')


class Changes:
    def __init__(self, schema: Schema, twins: Twins) -> None:
        self.schema = schema
        self.rng = schema.rng
        self.twins = twins
        self.fact = schema.fact

    def create(self, table: Table) -> None:
        """The heap twin is dense and never scanned in parallel, which only saves time."""
        columns = ', '.join(['id int4 NOT NULL', 'pad text', *(f'{c.name} {c.kind.declared}' for c in table.columns)])
        persistence = self.rng.choice(('', '', 'UNLOGGED '))
        for side, option in (('heap', 'parallel_workers = 0'), ('zonemap', f'fillfactor = {table.fillfactor}')):
            name = f'{side}.{table.name}'
            options = f'WITH (autovacuum_enabled = off, toast_tuple_target = 2000, {option})'
            if not table.bounds:
                self.twins.run(f'CREATE {persistence}TABLE {name} ({columns}) USING {side} {options}')
                continue
            self.twins.run(f'CREATE TABLE {name} ({columns}) PARTITION BY {table.partitioning}')
            for leaf, bound in zip(table.leaves, table.bounds):
                # A dropped column gives a partition attribute numbers of its own.
                dropped = 'dropped int4, ' if self.rng.random() < 0.3 else ''
                method = 'heap' if self.rng.random() < 0.1 and leaf != table.leaves[0] else side
                self.twins.run(f'CREATE TABLE {side}.{leaf} ({dropped}{columns}) USING {method} {options}')
                self.twins.run(f'ALTER TABLE {side}.{leaf} DROP COLUMN IF EXISTS dropped')
                self.twins.run(f'ALTER TABLE {name} ATTACH PARTITION {side}.{leaf} {bound}')
        self.load(table)
        self.twins.run_both(f'{self.rng.choice(("VACUUM ANALYZE", "VACUUM ANALYZE", "ANALYZE"))} {SIDE}.{table.name}')

    def load(self, table: Table) -> None:
        self.twins.copy(f'{table.name} ({table.column_list})', table.rows(self.rng, table.size))

    def literal(self, column: Column) -> str:
        return column.kind.literal(column.operand(self.rng, some_position(self.rng)))

    def victims(self, maker: Conditions) -> str:
        thinning = f'f.id % {self.rng.choice((7, 50, 200))} = {self.rng.randrange(7)}'
        if self.rng.random() < 0.4:
            return maker.narrow(self.fact, 'f') + self.rng.choice(('', f' AND {thinning}'))
        return f'({maker.condition(self.fact, "f")}) AND {thinning}'

    def insert(self) -> None:
        rng = self.rng
        low = rng.choice((SPAN, some_position(rng)))
        rows = self.fact.rows(rng, rng.choice((1, 3, 20, 90)), low, low + rng.choice((1, 100)))
        if rng.random() < 0.4:
            self.twins.copy(f'fact ({self.fact.column_list})', rows)
            return
        kinds = [column.kind for column in self.fact.columns]
        values = ', '.join(f"({row[0]}, '{row[1]}', {', '.join(k.literal(text) for k, text in zip(kinds, row[2:]))})"
                           for row in rows)
        self.twins.compare(f'INSERT INTO {SIDE}.fact ({self.fact.column_list}) VALUES {values}', writes=True)

    def modify(self) -> None:
        rng = self.rng
        maker = Conditions(rng)
        column = rng.choice(self.fact.columns)
        assignment = f'SET {column.name} = {self.literal(column)}'
        if rng.random() < 0.15:
            assignment = f"SET pad = repeat('y', {rng.choice((0, 300))})"
        table, condition, on = build_side(self.schema, maker, 'a')
        joined = f'{table} WHERE {on} AND ({condition}) AND f.id % 5 = 0'
        key = join_keys(self.schema, maker, self.schema.small)[0]
        source = f'(SELECT DISTINCT {key} FROM {SIDE}.small a WHERE {maker.narrow(self.schema.small, "a")}) a'
        self.twins.compare(rng.choice((
            *[f'UPDATE {SIDE}.fact f {assignment} WHERE {self.victims(maker)} RETURNING f.id'] * 3,
            *[f'DELETE FROM {SIDE}.fact f WHERE {self.victims(maker)} RETURNING f.id'] * 2,
            f'UPDATE {SIDE}.fact f {assignment} FROM {joined} RETURNING f.id',
            f'DELETE FROM {SIDE}.fact f USING {joined} RETURNING f.id',
            f'MERGE INTO {SIDE}.fact f USING {source} ON f.{key} = a.{key} '
            f'WHEN MATCHED AND f.id % 9 = 0 THEN DELETE WHEN MATCHED AND f.id % 9 = 1 THEN UPDATE {assignment}',
        )), writes=True)

    def write(self) -> None:
        self.rng.choice((self.insert, self.modify, self.modify))()

    def alter(self) -> None:
        rng = self.rng
        columns = self.fact.columns
        index = rng.randrange(len(columns))
        column = columns[index]

        def altered(action: str) -> bool:
            return self.twins.compare(f'ALTER TABLE {SIDE}.fact {action}', writes=True, refusals=ALTER_REFUSALS)

        luck = rng.random()
        if luck < 0.4:
            column = self.schema.new_column()
            if altered(f'ADD {column.name} {column.kind.declared}' +
                       rng.choice(('', f' DEFAULT {self.literal(column)}'))):
                columns.append(column)
        elif luck < 0.6 and len(columns) > 2:
            if altered(f'DROP {column.name}'):
                del columns[index]
        else:
            column = column.relative(rng)
            if altered(f'ALTER {column.name} DROP DEFAULT, ALTER {column.name} TYPE {column.kind.declared}'):
                columns[index] = column

    def vacuum(self) -> None:
        self.twins.run_both(f'VACUUM {self.rng.choice(("", "", "ANALYZE", "FREEZE"))} {SIDE}.fact')

    def summarize(self) -> None:
        self.twins.run(f"SELECT zonemap_summarize('zonemap.fact', {self.rng.random() < 0.3})")

    def rewrite(self) -> None:
        rng = self.rng
        leaf = f'zonemap.{self.fact.leaves[0]}'
        names = [column.name for column in self.fact.columns if column.kind.family in ('integer', 'datetime', 'float')]
        interleaved = rng.sample(names, min(len(names), rng.randint(1, 3))) + ['id']
        luck = rng.random()
        if luck < 0.2 and names:
            self.twins.run(f"SELECT zonemap_groom_interleaved('zonemap.fact', {str(interleaved)[1:-1]})")
        elif luck < 0.5:
            self.twins.run(f"SELECT zonemap_groom('zonemap.fact', '{rng.choice(self.fact.columns).name}', 'id')")
        elif luck < 0.65:
            self.twins.run('VACUUM FULL zonemap.fact')
        elif luck < 0.8:
            self.twins.run(f'ALTER TABLE {leaf} SET ACCESS METHOD heap')
            self.twins.run(f'ALTER TABLE {leaf} SET ACCESS METHOD zonemap')
        else:
            self.twins.run_both(rng.choice((f'TRUNCATE {SIDE}.fact', f'DELETE FROM {SIDE}.fact')))
            self.vacuum()
            self.fact.last_id = 0
            self.load(self.fact)

    def index(self) -> None:
        if self.fact.may_index_id:
            self.twins.run_both(f'CREATE INDEX IF NOT EXISTS fact_id ON {SIDE}.fact (id)')
