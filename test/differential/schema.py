"""Random tables and their rows.

Every row has a position, from -SPAN to SPAN in load order. A column's layout turns that into a point, and its origin
and step turn the point into a value. Conditions draw their operands the same way, so they land on and beside real
values.
"""
from dataclasses import dataclass, field, replace
from random import Random
from typing import Callable, Optional

from kinds import FAMILIES, KINDS, NAMED, TRANSITIONS, WEIGHTS, Kind, microseconds

SPAN = 500

LAYOUTS: list[Callable[[Random, int], int]] = [
    *[lambda rng, position: position] * 5,
    lambda rng, position: -position,
    lambda rng, position: position + rng.randrange(-20, 20),
    lambda rng, position: position // 25 * 25,
    lambda rng, position: position // 250 * 250,
    lambda rng, position: position * 3 % (2 * SPAN) - SPAN,
    lambda rng, position: rng.randrange(-SPAN, SPAN),
    lambda rng, position: rng.choice((0, 1, 100)) if rng.random() < 0.995 else -100,
]


@dataclass
class Column:
    name: str
    kind: Kind
    origin: int = 0
    step: int = 1
    layout: Callable[[Random, int], int] = LAYOUTS[0]
    strays: float = 0
    edges: float = 0
    nulls: float = 0
    null_run: range = range(0)

    def at(self, point: int, nudge: int = 0) -> str:
        return self.kind.text(self.origin + self.step * point + nudge)

    def value(self, rng: Random, position: int) -> Optional[str]:
        luck = rng.random()
        if luck < self.nulls or position in self.null_run:
            return None
        if luck > 1 - self.edges:
            return rng.choice(self.kind.edges)
        if luck > 1 - self.edges - self.strays:
            return self.at(rng.randrange(-3 * SPAN, 3 * SPAN))
        return self.at(self.layout(rng, position))

    def operand(self, rng: Random, position: int) -> Optional[str]:
        luck = rng.random()
        if luck < 0.02:
            return None
        if luck < 0.12:
            return rng.choice(self.kind.edges)
        return self.at(self.layout(rng, position), rng.choice((-1, 1)) if luck < 0.25 else 0)

    def relative(self, rng: Random) -> 'Column':
        """The same values in a type that compares with this one"""
        return replace(self, kind=rng.choice(FAMILIES[self.kind.family]))


@dataclass
class Table:
    """Besides its columns, a table has "id", which is unique, and "pad"."""
    name: str
    columns: list[Column]
    size: int
    fillfactor: int
    padding: int
    partitioning: str = ''
    bounds: list[str] = field(default_factory=list)
    last_id: int = 0
    may_index_id: bool = False

    @property
    def leaves(self) -> list[str]:
        return [f'{self.name}_{n}' for n in range(len(self.bounds))] or [self.name]

    @property
    def column_list(self) -> str:
        return ', '.join(['id', 'pad', *(column.name for column in self.columns)])

    def id_column(self) -> Column:
        return Column('id', NAMED['int4'], layout=lambda rng, position: (position + SPAN) * self.size // (2 * SPAN))

    def row(self, rng: Random, position: int) -> list[Optional[str]]:
        self.last_id += 1
        return [str(self.last_id), 'x' * self.padding, *(column.value(rng, position) for column in self.columns)]

    def rows(self, rng: Random, count: int, low: int = -SPAN, high: int = SPAN) -> list[list[Optional[str]]]:
        return [self.row(rng, low + n * (high - low) // count) for n in range(count)]


def some_position(rng: Random) -> int:
    """Favours the middle, where the time zone changes, and the ends."""
    return rng.choice((rng.randrange(-SPAN, SPAN), rng.randrange(-SPAN, SPAN), rng.randrange(-40, 40),
                       rng.choice((-SPAN, SPAN)) + rng.randrange(-30, 30)))


class Schema:
    """A fact table, a second table as large, and a small one. Columns of the same name can be joined."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.zone, self.transition = rng.choice(TRANSITIONS)
        self.columns_made = 0
        width, size, fillfactor, padding = rng.choices(
            [(rng.randint(2, 9), 900, 10, 60), (rng.randint(20, 130), 300, 10, 0), (3, 500, 10, 500),
             (rng.randint(2, 5), 3000, 100, 150), (4, rng.choice((1, 40, 120)), 10, 60)], [12, 2, 2, 1, 1])[0]
        self.fact = Table('fact', [self.new_column() for _ in range(width)], size, fillfactor, padding)
        self.fact.may_index_id = rng.random() < 0.3
        shared = self.fact.columns[:8]
        self.other = Table('other', [column.relative(rng) for column in shared], 600, 30, 400)
        self.small = Table('small', [column.relative(rng) for column in shared], rng.choice((25, 100)), 100, 0)
        self.tables = [self.fact, self.other, self.small]
        if rng.random() < 0.25:
            self.partition()

    def new_column(self) -> Column:
        rng = self.rng
        kind = rng.choices(KINDS, WEIGHTS)[0]
        start = rng.randrange(-SPAN, SPAN)
        self.columns_made += 1
        return Column(f'c{self.columns_made}', kind, rng.choice(kind.origins or [microseconds(self.transition)]),
                      rng.choice(kind.steps), rng.choice(LAYOUTS), strays=rng.choice((0, 0, 0.003, 0.02)),
                      edges=rng.choice((0, 0, 0, 0.003, 0.02)), nulls=rng.choice((0, 0, 0, 0.003, 0.1, 0.7)),
                      null_run=range(start, start + rng.choice((0, 0, 0, 300))))

    def partition(self) -> None:
        if self.rng.random() < 0.6:
            cut = self.fact.size // 3 + 1
            partitioning = 'RANGE (id)'
            bounds = [f'FOR VALUES FROM (0) TO ({cut})', f'FOR VALUES FROM ({cut}) TO ({2 * cut})', 'DEFAULT']
        else:
            # Core cannot hash money.
            key = self.fact.columns[0]
            partitioning = f'HASH ({"id" if key.kind.family == "money" else key.name})'
            bounds = [f'FOR VALUES WITH (MODULUS 2, REMAINDER {n})' for n in range(2)]
        for table in self.tables[:self.rng.randint(1, 2)]:
            table.partitioning, table.bounds = partitioning, bounds
