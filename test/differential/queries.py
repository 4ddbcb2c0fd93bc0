"""Random queries. Each has one right answer, whatever the plan and the order of the rows."""
from dataclasses import dataclass
from typing import Callable

from conditions import Conditions, bucket, function_of
from schema import Column, Schema, Table
from twins import SIDE

EVERY_FUNCTION = ('count', 'min', 'max', 'sum', 'sum', 'avg')


@dataclass
class Query:
    sql: str
    ordered: bool = False


def canonical(column: Column, expression: str) -> str:
    return column.kind.canonical.format(expression)


def where(maker: Conditions, table: Table, alias: str, chance: float) -> str:
    return maker.condition(table, alias) if maker.rng.random() < chance else 'true'


def filtered(schema: Schema, maker: Conditions) -> Query:
    maker.may_raise = True
    extra = maker.rng.choice(('', '', '', f', f.{maker.column(schema.fact).name}'))
    return Query(f'SELECT f.id{extra} FROM {SIDE}.fact f WHERE {maker.condition(schema.fact, "f")}')


def sort_key(maker: Conditions, name: str) -> str:
    return name + maker.rng.choice(('', ' DESC')) + maker.rng.choice(('', '', ' NULLS FIRST', ' NULLS LAST'))


def top(schema: Schema, maker: Conditions) -> Query:
    rng = maker.rng
    columns = [maker.column(schema.fact) for _ in range(rng.choice((1, 1, 2)))]
    keys = [sort_key(maker, f'f.{column.name}') for column in columns]
    # Two faults in core, when a rescan changes the limit: Incremental Sort fails an assertion if there was none
    # before, and parallel workers keep the first one.
    counts = ['1', '1', '3', '10', '10', '40', '0', '5000' if maker.parameter else 'NULL::int8']
    count = rng.choice(counts) if maker.parallel else maker.operand(lambda: rng.choice(counts), 'int8')
    offset = rng.choice(('', '', '', 'OFFSET 1', 'OFFSET 25'))
    source = f'{SIDE}.fact f'
    if rng.random() < 0.1:
        source += f' JOIN {SIDE}.other o ON o.id = f.id'
    source += f' WHERE {where(maker, schema.fact, "f", 0.4)}'

    luck = rng.random()
    if luck < 0.1:
        return Query(f'SELECT f.id FROM {source} ORDER BY {", ".join(keys)} '
                     f'FETCH FIRST {rng.randint(1, 9)} ROWS WITH TIES')
    if luck < 0.4:
        targets = ', '.join(canonical(column, f'f.{column.name}') for column in columns)
    else:
        targets = 'f.id'
        keys.append(sort_key(maker, 'f.id'))
    return Query(f'SELECT {targets} FROM {source} ORDER BY {", ".join(keys)} LIMIT {count} {offset}', True)


def total(maker: Conditions, table: Table, functions: tuple[str, ...], alias: str = 'f') -> str:
    column = maker.column(table)
    name = f'{alias}.{column.name}'
    function = maker.rng.choice(functions)
    if function in ('min', 'max') and column.kind.has_extremes:
        return canonical(column, f'{function}({name})')
    if function in ('sum', 'avg') and column.kind.family in ('integer', 'numeric'):
        return f'{function}({name})'
    return maker.rng.choices(('count(*)', f'count({name})', f'count(DISTINCT {name})',
                              f'count(*) FILTER (WHERE {name} IS NULL)'), (20, 20, 1, 1))[0]


def totals(maker: Conditions, table: Table, *functions: str) -> str:
    return ', '.join(total(maker, table, functions or EVERY_FUNCTION) for _ in range(maker.rng.randint(1, 3)))


def extremes(schema: Schema, maker: Conditions) -> Query:
    return Query(f'SELECT {totals(maker, schema.fact, "min", "max")} FROM {SIDE}.fact f '
                 f'WHERE {where(maker, schema.fact, "f", 0.6)}')


def aggregate(schema: Schema, maker: Conditions) -> Query:
    maker.may_raise = True
    return Query(f'SELECT {totals(maker, schema.fact)} FROM {SIDE}.fact f WHERE {where(maker, schema.fact, "f", 0.8)}')


def grouped(schema: Schema, maker: Conditions) -> Query:
    rng = maker.rng
    keys, targets = [], []
    for _ in range(rng.choice((1, 1, 1, 2))):
        column = rng.choice(schema.fact.columns)
        template, kind = '{}', column.kind
        if kind.name.startswith('timestamp') and rng.random() < 0.7:
            template = bucket(rng, kind.name)
        elif kind.family == 'datetime' and rng.random() < 0.7:
            template, kind = function_of(rng, kind)
        keys.append(template.format(f'f.{column.name}'))
        targets.append(kind.canonical.format(keys[-1]))
    grouping = rng.choices(('{}', 'ROLLUP ({})'), (30, 1))[0].format(', '.join(keys))
    return Query(f'SELECT {", ".join(targets)}, {totals(maker, schema.fact)} FROM {SIDE}.fact f '
                 f'WHERE {where(maker, schema.fact, "f", 0.6)} GROUP BY {grouping}'
                 f'{rng.choice(("", "", " HAVING count(*) > 1"))}')


def join_keys(schema: Schema, maker: Conditions, table: Table) -> list[str]:
    """The names of one or two columns that the fact table shares with this one"""
    shared = {column.name for column in table.columns}
    names = ['id'] + [column.name for column in schema.fact.columns if column.name in shared]
    return maker.rng.sample(names, min(len(names), maker.rng.choice((1, 1, 1, 2))))


def build_side(schema: Schema, maker: Conditions, alias: str) -> tuple[str, str, str]:
    """A table to join with the fact table, a condition on it, and the join's condition"""
    rng = maker.rng
    table = rng.choice((schema.small, schema.small, schema.other))
    keys = join_keys(schema, maker, table)
    operator = 'IS NOT DISTINCT FROM' if table is schema.small and rng.random() < 0.02 else '='
    condition = maker.narrow(table, alias) if rng.random() < 0.6 else maker.condition(table, alias)
    on = ' AND '.join(f'f.{key} {operator} {alias}.{key}' for key in keys)
    return f'{SIDE}.{table.name} {alias}', condition, on


def probe_side(schema: Schema, maker: Conditions) -> str:
    """The fact table, sometimes under a node that a join filter may or may not cross"""
    rng = maker.rng
    fact = f'{SIDE}.fact'
    if rng.random() < 0.75:
        return f'{fact} f'
    key = maker.column(schema.fact).name
    return rng.choice((
        f'(SELECT * FROM {fact} OFFSET 0)',
        f'(SELECT * FROM {fact} ORDER BY {key})',
        f'(SELECT * FROM {fact} ORDER BY {key}, id LIMIT 200)',
        f'(SELECT DISTINCT ON ({key}) * FROM {fact} ORDER BY {key}, id)',
        f'(SELECT * FROM (SELECT *, row_number() OVER (ORDER BY id) AS n FROM {fact}) w WHERE n % 2 = 0)',
        f'(SELECT * FROM {fact} WHERE id % 2 = 0 UNION ALL SELECT * FROM {fact} WHERE id > 300)',
        f'(SELECT x.* FROM {SIDE}.other y LEFT JOIN {fact} x ON x.id = y.id + 100)',
        f'(SELECT x.* FROM {fact} x FULL JOIN {SIDE}.small y ON x.id = y.id * 20)',
        f'(WITH kept AS MATERIALIZED (SELECT * FROM {fact}) SELECT * FROM kept)',
    )) + ' f'


def join(schema: Schema, maker: Conditions) -> Query:
    rng = maker.rng
    source = probe_side(schema, maker)
    conditions = [where(maker, schema.fact, 'f', 0.25)]
    ids = ['f.id']
    for alias in 'abc'[:rng.choices((1, 2, 3), (14, 5, 1))[0]]:
        table, condition, on = build_side(schema, maker, alias)
        # Some joins are on id: keys with few values would multiply stacked joins' rows, and FULL JOIN refuses others.
        kinds = ['JOIN'] * 5 + ['RIGHT JOIN', 'RIGHT JOIN', 'LEFT JOIN', 'FULL JOIN', 'reverse'] if alias == 'a' else []
        kind = rng.choice(kinds + ['EXISTS', 'EXISTS', 'EXISTS', 'NOT EXISTS', 'INNER JOIN'])
        if kind == 'reverse':
            return Query(f'SELECT {alias}.id FROM {table} WHERE ({condition}) AND {rng.choice(("", "NOT "))}'
                         f'EXISTS (SELECT FROM {source} WHERE {on} AND ({conditions[0]}))')
        if kind.endswith('EXISTS'):
            conditions.append(f'{kind} (SELECT FROM {table} WHERE {on} AND ({condition}))')
            continue
        if kind in ('INNER JOIN', 'FULL JOIN'):
            on = f'f.id = {alias}.id'
        source += f' {kind} (SELECT * FROM {table} WHERE {condition}) {alias} ON {on}'
        ids.append(f'{alias}.id')
    digest = ' # '.join(f'hashint4(coalesce({name}, 0) + {n})' for n, name in enumerate(ids))
    targets = rng.choice((f'count(*), sum({digest})', f'count(*), sum({digest})', totals(maker, schema.fact)))
    return Query(f'SELECT {targets} FROM {source} WHERE ({") AND (".join(conditions)})')


def star(schema: Schema, maker: Conditions) -> Query:
    """Joins on few keys under an aggregate, so that the fact table can be aggregated first"""
    rng = maker.rng
    source, conditions, tables = f'{SIDE}.fact f', [where(maker, schema.fact, 'f', 0.2)], {'f': schema.fact}
    for alias in 'ab'[:rng.choice((1, 1, 2))]:
        table = rng.choice((schema.small, schema.other))
        key = 'id' if table is schema.other else join_keys(schema, maker, table)[0]
        condition = where(maker, table, alias, 0.2) if rng.random() < 0.7 else f'{alias}.id % 3 <> {rng.randrange(3)}'
        on = f'f.{key} = {alias}.{key} AND ({condition})'
        kind = rng.choice(('JOIN', 'JOIN', 'JOIN', 'LEFT JOIN', 'EXISTS', 'EXISTS', 'NOT EXISTS'))
        if kind.endswith('EXISTS'):
            conditions.append(f'{kind} (SELECT FROM {SIDE}.{table.name} {alias} WHERE {on})')
        else:
            source += f' {kind} {SIDE}.{table.name} {alias} ON {on}'
            tables[alias] = table

    alias = rng.choice(list(tables))
    targets = [totals(maker, schema.fact), total(maker, tables[alias], EVERY_FUNCTION, alias)][:rng.choice((1, 2))]
    grouping = ''
    if rng.random() < 0.5:
        alias = rng.choice(list(tables))
        column = maker.column(tables[alias])
        targets.append(canonical(column, f'{alias}.{column.name}'))
        grouping = f'GROUP BY {alias}.{column.name}'
    return Query(f'SELECT {", ".join(targets)} FROM {source} WHERE ({") AND (".join(conditions)}) {grouping}')


def wide_join(schema: Schema, maker: Conditions) -> Query:
    """Both sides are many padded rows, which take several batches when work_mem is small."""
    rng = maker.rng
    key = join_keys(schema, maker, schema.other)[0]
    return Query(f'SELECT count(*), sum(a.id), sum(b.id), sum(f.id), max(a.pad || b.pad) FROM {SIDE}.other a '
                 f'{rng.choice(("", "", "LEFT ", "RIGHT "))}JOIN {SIDE}.other b '
                 f'ON a.id = b.id + {rng.choice((0, 0, 200))} AND a.{key} = b.{key} '
                 f'{rng.choice(("", "LEFT "))}JOIN {SIDE}.fact f ON f.id = a.id '
                 f'WHERE b.id > {maker.operand(lambda: str(rng.randrange(300)), "int4")}')


def lateral(schema: Schema, maker: Conditions) -> Query:
    rng = maker.rng
    key = join_keys(schema, maker, schema.small)[0]
    matches = f'FROM {SIDE}.fact f WHERE f.{key} {rng.choice(("=", "=", "<", ">="))} s.{key}'
    inner = rng.choice((f'SELECT f.id {matches} ORDER BY f.id DESC LIMIT 2', f'SELECT count(*), max(f.id) {matches}',
                        f'SELECT f.id {matches} AND f.id % 16 = 0'))
    return Query(f'SELECT s.id, l.* FROM {SIDE}.small s {rng.choice(("", "LEFT "))}JOIN LATERAL ({inner}) l ON true '
                 f'WHERE s.id % {schema.small.size // 4} = {rng.randrange(5)}')


Shapes = dict[Callable[[Schema, Conditions], Query], int]  # each with its weight

SHAPES: Shapes = {
    filtered: 36, join: 18, star: 12, top: 14, aggregate: 16, extremes: 7, grouped: 7, lateral: 2}
