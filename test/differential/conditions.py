"""Random conditions over one table."""
from functools import partial
from random import Random
from typing import Callable

from kinds import FAMILIES, NAMED, Kind
from schema import Column, Table, some_position

OPERATORS = ['=', '=', '<', '<=', '>', '>=', '<>']
UNITS = ['milliseconds', 'second', 'minute', 'hour', 'day', 'day', 'week', 'month', 'quarter', 'year', 'decade']
STRIDES = ['7 microseconds', '1 second', '15 minutes', '1 hour', '1 day', '100 hours', '30 days']
SHIFTS = STRIDES + ['1 month', '-1 month', '1 year 1 day', '-1 day 25 hours', '13 months -3 days 1 second', '0']
RANGES = {'int4': 'int4range', 'int8': 'int8range', 'numeric': 'numrange', 'date': 'daterange',
          'timestamp': 'tsrange', 'timestamptz': 'tstzrange'}

Draw = Callable[[], str]


def bucket(rng: Random, name: str) -> str:
    """A template that puts a timestamp or timestamptz into a bucket of the same type"""
    if rng.random() < 0.65:
        return f"date_trunc('{rng.choice(UNITS)}', {{}})"
    origin = rng.choice(('2000-01-01 00:00+00', '1800-01-01 00:07+00', '2300-05-05 05:05:05.5+00'))
    return f"date_bin('{rng.choice(STRIDES)}', {{}}, '{origin}'::{name})"


def function_of(rng: Random, kind: Kind) -> tuple[str, Kind]:
    """A template for a function of this type, and the type of its result"""
    name = kind.name
    choices = [('{}', name)]
    if kind.family == 'integer':
        other = rng.choice(('int2', 'int4', 'int8'))
        amount = NAMED[other].literal(rng.choice(('1', '-7', '1000', '1', '30', rng.choice(NAMED[other].edges))))
        choices = [(form, max(name, other)) for form in (f'({{}} + {amount})', f'({amount} + {{}})',
                                                         f'({{}} - {amount})', f'({amount} - {{}})')]
        choices += [(f'({{}})::{to}', to) for to in ('int8', 'int4', 'numeric', 'float8', 'float4', 'oid')]
    elif kind.family == 'datetime':
        choices = [(f'({{}})::{to}', to) for to in ('date', 'timestamp', 'timestamptz') if to != name]
        shift = f"({{}} {rng.choice('+-')} interval '{rng.choice(SHIFTS)}')"
        choices.append(rng.choice((('extract(year FROM {})', 'numeric'), ("date_part('year', {})", 'float8'),
                                   ('extract(month FROM {})', 'numeric'))))
        if name == 'date':
            choices += [(f"({{}} {rng.choice('+-')} {rng.choice((1, 30, 100000))})", name), (shift, 'timestamp'),
                        (bucket(rng, 'timestamptz').replace('{}', '({})::timestamptz'), 'timestamptz')]
        else:
            choices += [(shift, name), (bucket(rng, name), name), (bucket(rng, name), name)]
    elif kind.family in ('float', 'numeric'):
        amount = kind.literal(rng.choice(('1', '0.1', '-2.555', '1e10', '1e-20', '1e18', rng.choice(kind.edges))))
        choices = [(form, name) for form in (f'({{}} + {amount})', f'({amount} + {{}})', f'({{}} - {amount})',
                                             f'({amount} - {{}})', '(- {})')]
        choices.append(('({})::float8', 'float8'))
        if name == 'float4':
            choices.append((f'({{}} {rng.choice("+-")} {amount}::float8)', 'float8'))
    elif kind.family in ('text', 'linguistic', 'caseless', 'bpchar'):
        choices = [('({})::text', 'text'), ('({})::varchar', 'varchar'), ('({})::bpchar', 'bpchar')]
    template, result = rng.choice(choices)
    return template, kind if result == name else NAMED[result]


class Conditions:
    """Makes the conditions of one query.

    With "parameter" set to a template, some operands become parameters, and "draws" gives values for them. Unless
    "may_raise" is set, no condition can raise an error, as is needed where the plan decides which rows it meets.
    """

    def __init__(self, rng: Random, parameter: str = '', parallel: bool = False) -> None:
        self.rng = rng
        self.parameter = parameter
        self.parallel = parallel
        self.draws: list[Draw] = []
        self.may_raise = False
        self.position = some_position(rng)

    def operand(self, draw: Draw, type_name: str) -> str:
        luck = self.rng.random()
        if self.parameter and luck < 0.7:
            self.draws.append(lambda: f'({draw()})::{type_name}')
            return f'({self.parameter.format(len(self.draws))}::{type_name})'
        if luck > 0.92:
            return f'(SELECT {draw()})::{type_name}'
        if luck > 0.9:
            return f"(CASE WHEN now() > '2001-01-01' THEN {draw()} END)"
        # A Gather runs every subquery before it starts, on heap too, and a prepared query may get one later.
        if luck > 0.895 and self.may_raise and not self.parallel and self.parameter != '${}':
            return f'(SELECT {draw()} FROM generate_series(1, 2))::{type_name}'
        return draw()

    def column(self, table: Table) -> Column:
        """An index scan evaluates its operands up front, and so raises errors that another plan does not."""
        if self.rng.random() < 0.12 and not (self.may_raise and table.may_index_id):
            return table.id_column()
        return self.rng.choice(table.columns)

    def subject(self, column: Column) -> tuple[str, Kind]:
        template, kind = '{}', column.kind
        while self.may_raise and self.rng.random() < {'datetime': 0.45, 'float': 0.35}.get(kind.family, 0.25):
            outer, kind = function_of(self.rng, kind)
            template = outer.replace('{}', template)
        return template, kind

    def values(self, column: Column, template: str, kind: Kind) -> tuple[Callable[[int], str], str]:
        """A source of values to compare template(column) with, at a distance from this query's position; their type"""
        rng = self.rng
        cast = ''
        if kind.family == column.kind.family and rng.random() < 0.3:
            column, template = column.relative(rng), '{}'
            kind = column.kind
        if self.may_raise and kind.family in ('integer', 'datetime') and rng.random() < 0.12:
            kind = rng.choice(FAMILIES['datetime'] if kind.family == 'datetime' else
                              FAMILIES['numeric'] + FAMILIES['float'])
            cast = '::' + kind.name + (rng.choice(('', ' + 0.5::' + kind.name)) if kind.family != 'datetime' else '')

        def draw(distance: int) -> str:
            literal = column.kind.literal(column.operand(rng, self.position + distance))
            return f'({template.replace("{}", literal)}{cast})'
        return draw, kind.name

    def pattern(self, column: Column, name: str) -> str:
        rng = self.rng
        form = rng.choice(('{} LIKE {}', '{} LIKE {}', '{} NOT LIKE {}', 'starts_with({}, {})', '{} ^@ {}'))

        def draw() -> str:
            text = column.operand(rng, self.position) or ''
            text = text[:max(0, len(text) - rng.choice((0, 1, 2, 2, 3, 7)))][:200]
            if 'LIKE' in form:
                text = text.replace('\\', '\\\\')
                if rng.random() < 0.8:
                    text = text.replace('%', '\\%').replace('_', '\\_')
                text += rng.choice(('%', '%', '%', '', '_', '%1', '_%', '%%'))
            return NAMED['text'].literal(text)
        return form.format(name, self.operand(draw, 'text'))

    def row_comparison(self, table: Table, alias: str) -> str:
        columns = [self.column(table) for _ in range(self.rng.randint(2, 3))]
        operands = []
        for column in columns:
            value, type_name = self.values(column, '{}', column.kind)
            operands.append(self.operand(partial(value, 0), type_name))
        return (f'({", ".join(f"{alias}.{column.name}" for column in columns)}) '
                f'{self.rng.choice(OPERATORS)} ({", ".join(operands)})')

    def array(self, value: Callable[[int], str], type_name: str) -> str:
        rng = self.rng
        if rng.random() < 0.03:
            return f'NULL::{type_name}[]'
        count = rng.choices((0, 1, 3, 10, 70), (1, 3, 10, 4, 1))[0]
        reach = rng.choice((5, 30, 500))
        return f'ARRAY[{", ".join(value(rng.randint(-reach, reach)) for _ in range(count))}]::{type_name}[]'

    def range(self, value: Callable[[int], str], type_name: str, width: int) -> str:
        ends = f'{value(0)}, {value(width)}'
        low, high = (f'{end}({ends})' if self.rng.random() < 0.9 else 'NULL' for end in ('least', 'greatest'))
        return f"{RANGES[type_name]}({low}, {high}, '{self.rng.choice('[(')}{self.rng.choice('])')}')"

    def leaf(self, table: Table, alias: str) -> str:
        rng = self.rng
        column = self.column(table)
        name = f'{alias}.{column.name}'
        template, kind = self.subject(column)
        subject = template.replace('{}', name)
        if kind.name in ('text', 'varchar', 'bpchar') and rng.random() < 0.15:
            subject = f"""({subject} COLLATE {rng.choice(('"C"', 'linguistic', 'caseless'))})"""
        value, type_name = self.values(column, template, kind)
        width = rng.choice((1, 10, 60, 300))
        negation = rng.choice(('', '', '', 'NOT '))

        def operand(distance: int = 0) -> str:
            return self.operand(lambda: value(distance), type_name)

        form = rng.randrange(20)
        if kind.family == 'bool' and form < 12:
            return rng.choice(('{}', 'NOT {}', '{} IS TRUE', '{} IS NOT FALSE', '{} IS UNKNOWN')).format(subject)
        if column.kind.family in ('text', 'linguistic', 'bpchar') and form < 5:
            return self.pattern(column, name)
        if self.may_raise and kind.name in RANGES and type_name == kind.name and form < 2:
            bounds = self.operand(lambda: self.range(value, type_name, width), RANGES[type_name])
            element = f'({subject})::{type_name}'
            return f'{element} <@ {bounds}' if form else f'{bounds} @> {element}'
        if self.may_raise and kind.family == 'datetime' and form == 2:
            return f"{subject} > now() - (now() - {value(0)}::timestamptz)"
        if form < 7:
            return f'{subject} {rng.choice(OPERATORS)} {operand()}'
        if form < 9:
            return f'{operand()} {rng.choice(OPERATORS)} {subject}'
        if form < 14:
            return f'{subject} {negation}BETWEEN {rng.choice(("", "SYMMETRIC "))}{operand()} AND {operand(width)}'
        if form == 14:
            return f'{subject} {negation}IN ({", ".join(operand(n * width) for n in range(rng.randint(1, 4)))})'
        if form < 17:
            test = rng.choice(('= ANY', '= ANY', '<> ALL', f'{rng.choice(OPERATORS)} {rng.choice(("ANY", "ALL"))}'))
            return f'{subject} {test} ({self.operand(lambda: self.array(value, type_name), type_name + "[]")})'
        if form == 17:
            return rng.choice((f'{subject} IS {negation}NULL', f'{subject} IS NULL'))
        if form == 18:
            return f'{subject} IS {rng.choice(("", "NOT ", "NOT "))}DISTINCT FROM {operand()}'
        return self.row_comparison(table, alias)

    def condition(self, table: Table, alias: str, depth: int = 0) -> str:
        rng = self.rng
        luck = rng.random() + depth * 0.18
        if luck > 0.45:
            return self.leaf(table, alias)
        if luck > 0.44:
            return f'{alias}.id % 3 = {rng.randrange(3)}'
        if luck > 0.36:
            form = rng.choice(('NOT ({})', 'NOT ({})', '({}) IS TRUE', '({}) IS NOT TRUE', '({}) IS FALSE',
                               '({}) IS NOT FALSE', '({}) IS UNKNOWN', '({}) IS NOT UNKNOWN'))
            return form.format(self.condition(table, alias, depth + 1))
        parts = (f'({self.condition(table, alias, depth + 1)})' for _ in range(rng.choice((2, 2, 3))))
        return rng.choice((' AND ', ' AND ', ' OR ')).join(parts)

    def narrow(self, table: Table, alias: str) -> str:
        """A condition that keeps a few neighbouring rows"""
        column = table.id_column()
        width = self.rng.choice((5, 40, 150))

        def end(distance: int) -> str:
            return self.operand(lambda: column.at(column.layout(self.rng, self.position + distance)), 'int4')
        return f'{alias}.id BETWEEN {end(-width)} AND {end(width)}'
