"""The column types: for each, its ordinary values in order, its edge values and the types that it compares with."""
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from typing import Any, Callable, Optional, Sequence

SECOND = 10 ** 6
HOUR = 3600 * SECOND
DAY = 24 * HOUR
EPOCH = datetime(2000, 1, 1)

# A time zone and, in UTC, one of its transitions: gaps and folds at or across midnight, of odd lengths, of whole days.
TRANSITIONS = [
    ('UTC', '2000-01-01 00:00'), ('America/New_York', '2021-11-07 06:00'), ('America/New_York', '2021-03-14 07:00'),
    ('America/Sao_Paulo', '2018-02-18 02:00'), ('America/Sao_Paulo', '2017-10-15 03:00'),
    ('America/Havana', '2020-11-01 05:00'), ('America/St_Johns', '2006-10-29 02:31'),
    ('Australia/Lord_Howe', '2021-04-03 15:00'), ('Antarctica/Troll', '2021-10-31 01:00'),
    ('Pacific/Apia', '2011-12-30 10:00'), ('Pacific/Kwajalein', '1969-09-30 13:00'),
    ('Pacific/Kiritimati', '1994-12-31 10:00'), ('America/Juneau', '1867-10-19 00:31'),
    ('Africa/Monrovia', '1972-01-07 00:44'), ('Asia/Kathmandu', '1985-12-31 18:30'),
    ('Europe/Berlin', '2100-10-31 01:00'),
]

PREFIXES = ['', 'k', 'Kü', 'a_b%', 'https://example.org/', 'https://example.org/a/long/path/that/all/rows/share/' * 2]
LABELS = [f'label{n:02}' for n in range(24)]


@dataclass(frozen=True)
class Kind:
    """A type. "text" turns integers into values, mostly keeping their order; "origins" and "steps" suit it."""
    name: str
    family: str
    text: Callable[[int], str]
    origins: Sequence[int]
    steps: Sequence[int]
    edges: Sequence[str]
    canonical: str = '{}'  # gives equal values, such as 1.0 and 1.00, one spelling
    has_extremes: bool = True
    declaration: Optional[str] = None
    is_domain: bool = False

    @property
    def declared(self) -> str:
        return self.declaration or self.name

    def literal(self, text: Optional[str]) -> str:
        return ('NULL' if text is None else "'" + text.replace("'", "''") + "'") + '::' + self.name


def clamp(number: int, low: int, high: int) -> int:
    return max(low, min(high, number))


def integer(name: str, bits: int) -> Kind:
    top = 2 ** (bits - 1)
    return Kind(name, 'integer', lambda n: str(clamp(n, -top, top - 1)),
                [0, 0, 2000, top // 2, top - 400, 400 - top, top >> 10], [1, 1, 1, 3, top >> 11],
                [str(n) for n in (-top, 1 - top, -1, 0, 1, top - 2, top - 1)])


def numeric(n: int) -> str:
    return f'{Decimal(f"{n}e-2"):f}'


def floating(name: str, *limits: str) -> Kind:
    return Kind(name, 'float', lambda n: repr(n / 10), [0, 0, 10 * 2 ** 24, -10 * 2 ** 53], [1, 5, 10, 12345],
                ['NaN', '-NaN', 'Infinity', '-Infinity', '0', '-0', '0.1', *limits, *('-' + x for x in limits)],
                f"({{}} + '0'::{name})")


def moment(n: int) -> str:
    return (EPOCH + timedelta(microseconds=n)).isoformat(' ')


def microseconds(text: str) -> int:
    return (datetime.fromisoformat(text) - EPOCH) // timedelta(microseconds=1)


def temporal(name: str, text: Callable[[int], str], steps: Sequence[int], *limits: str) -> Kind:
    """The origin is left to the caller, who knows the time zone.

    Every literal names its offset: a prepared statement can be parsed again, in another zone and on one side only.
    """
    return Kind(name, 'datetime', text, [], steps,
                ['infinity', '-infinity', '2000-01-01 00:00+00', '1999-12-31 23:59:59.999999+00', '0001-01-01 00:00+00',
                 '0001-12-31 00:00+00 BC', '2020-02-29 00:00+00', '2021-01-31 00:00+00', *limits])


def word(n: int) -> str:
    prefix, rest = divmod(n, 10 ** 7)
    return f'{PREFIXES[prefix % len(PREFIXES)]}{"aAbBzZ~éÿ€"[rest // 10 ** 6]}{rest % 10 ** 6:06}'


def string(name: str, family: str = 'text', **options: Any) -> Kind:
    noise = ''.join(f'{n * n * 2654435761 % 2 ** 32:x}' for n in range(500))
    edges = ['', ' ', 'k', 'k ', 'k\x01', 'K', 'k\U0010ffff', '\x7f', '\U0010ffff' * 9, '%', '\\', *PREFIXES]
    if name != 'name':
        edges += ['k' * 5000, 'k' * 5000 + 'z', PREFIXES[4] + noise]
    return Kind(name, family, word, [n * 10 ** 7 + 5 * 10 ** 6 for n in range(len(PREFIXES))], [1, 1, 10, 7001],
                edges, has_extremes=name != 'name', **options)


def interval(n: int) -> str:
    days, rest = divmod(n, DAY)
    return [f'{n} microseconds', f'{days} days {rest} microseconds',
            f'{days // 30} months {days % 30} days {rest} microseconds'][n // HOUR % 3]


def address(n: int) -> str:
    return str(IPv4Address(n % 2 ** 32) if n < 2 ** 32 else IPv6Address(n))


INSTANT_STEPS = [1, 333, SECOND, 20 * SECOND, 60 * SECOND, 300 * SECOND, 900 * SECOND, HOUR, DAY, 7 * DAY + 1]
INSTANT_LIMITS = ['4714-11-24 00:00+00 BC', '294276-12-31 23:59:59.999999+00']
NUMERIC_EDGES = ['NaN', '0', '0.000', '1', '1.0', '1.000', '-0.01', '9999.99', '10000']
NETWORKS = ['0.0.0.0/0', '10.0.0.0/8', '10.0.0.0/24', '255.255.255.255', '::/0', '::', '::ffff:10.0.0.1', 'ffff::/16']
ADDRESSES = [10 << 24, 128 << 24, 2 ** 32, 0x20010db8 << 96]

BASES = [
    integer('int2', 16), integer('int4', 32), integer('int8', 64),
    Kind('numeric', 'numeric', lambda n: numeric(n) + '0' * (n % 3), [0, 0, 10 ** 11, 2 ** 63, -10 ** 20, 10 ** 40],
         [1, 25, 100, 10 ** 15],
         NUMERIC_EDGES + ['Infinity', '-Infinity', '1e-30', '-1e-300', '1e300', '-1e300', '9223372036854775807',
                          '-9223372036854775808', '0.' + '3' * 50, '999999999999999999', '1.' + '0' * 70],
         'trim_scale({})'),
    Kind('numeric', 'numeric', lambda n: numeric(clamp(n, 1 - 10 ** 18, 10 ** 18 - 1)), [0, 0, 10 ** 18 - 400],
         [1, 100, 10 ** 15], NUMERIC_EDGES, 'trim_scale({})', declaration='numeric(18, 2)'),
    floating('float4', '1e-45', '3.4028235e38'), floating('float8', '5e-324', '1.7976931348623157e308'),
    temporal('date', lambda n: moment(n)[:10], [HOUR, DAY, 9 * DAY], '4714-11-24 BC', '294277-01-01', '5874897-12-31'),
    temporal('timestamp', moment, INSTANT_STEPS, *INSTANT_LIMITS),
    temporal('timestamptz', lambda n: moment(n) + '+00', INSTANT_STEPS, *INSTANT_LIMITS),
    string('text'), string('varchar'), string('name'),
    string('text', 'linguistic', declaration='text COLLATE linguistic'),
    string('text', 'caseless', declaration='text COLLATE caseless', canonical='hashtext({})'),
    string('bpchar', 'bpchar', canonical='({})::text'),
    Kind('bpchar', 'bpchar', lambda n: f'c{n % 10 ** 6:06}', [5000], [1, 7], ['', 'c', 'c\x01', 'c  x', 'é'],
         '({})::text', declaration='char(10)'),
    Kind('bytea', 'bytea', lambda n: f'\\x{n % 2 ** 200:050x}', [0, 2 ** 199, 255 << 100], [1, 256, 2 ** 188],
         ['\\x', '\\x00', '\\x0000', '\\x80', '\\x' + 'ff' * 40, '\\x' + '00' * 4000], has_extremes=False),
    Kind('bool', 'bool', lambda n: 'ft'[n > 0], [0, -450], [1], ['t', 'f'], has_extremes=False),
    Kind('"char"', 'char', lambda n: f'\\{clamp(n // 8, 1, 255):03o}', [1024], [1, 2], ['', 'a', '\\177', '\\200'],
         has_extremes=False),
    Kind('uuid', 'uuid', lambda n: f'{n % 2 ** 128:032x}', [0, 2 ** 127, 0x0190 << 112, 2 ** 64],
         [1, 2 ** 60 + 1, 2 ** 80 + 12345], ['0' * 32, 'f' * 32, '8' + '0' * 31, '7' + 'f' * 31], has_extremes=False),
    Kind('time', 'time', lambda n: moment(n % DAY)[11:], [0, 12 * HOUR], [1, SECOND, 60 * SECOND],
         ['00:00', '24:00', '23:59:59.999999']),
    Kind('interval', 'interval', interval, [0, 30 * DAY], [1, HOUR, DAY],
         ['0', '1 month', '30 days', '720 hours', '1 month -30 days', '178000000 years', '-178000000 years',
          '177000000 years', '2147483647 days', '2562047788 hours', '-1 microsecond'], 'interval_hash({})'),
    Kind('oid', 'oid', lambda n: str(n % 2 ** 32), [0, 2 ** 31], [1, 999], ['0', '2147483648', '4294967295']),
    Kind('pg_lsn', 'pg_lsn', lambda n: f'{n >> 32 & 0xffffffff:X}/{n & 0xffffffff:X}', [0, 2 ** 32, 2 ** 63],
         [1, 2 ** 30], ['0/0', '80000000/0', 'FFFFFFFF/FFFFFFFF']),
    Kind('money', 'money', numeric, [0, 10 ** 15], [1, 100], ['0', '-92233720368547758.08', '92233720368547758.07']),
    Kind('inet', 'inet', lambda n: address(n) + ['', '', '/24', '/8'][n % 4], ADDRESSES, [1, 4, 256, 65537], NETWORKS),
    Kind('cidr', 'inet', address, ADDRESSES, [1, 256], NETWORKS),
    Kind('label', 'enum', lambda n: LABELS[clamp(n // 40, 0, len(LABELS) - 1)], [480], [1], LABELS),
    # The map holds neither of these, but a join can still filter on them.
    Kind('macaddr', 'macaddr', lambda n: f'{n % 2 ** 48:012x}', [0], [1], ['f' * 12], has_extremes=False),
    Kind('jsonb', 'jsonb', lambda n: f'[{n}]', [0], [1], ['null', '{}'], has_extremes=False),
]

# Core finds no operators for a domain over an enum.
DOMAINS = {f'domain{n}': kind for n, kind in enumerate(BASES) if kind.family != 'enum'}
KINDS = BASES + [replace(kind, declaration=name, is_domain=True) for name, kind in DOMAINS.items()]
NAMED = {kind.name: kind for kind in BASES if kind.declaration is None}
FAMILIES = {kind.family: [other for other in BASES if other.family == kind.family] for kind in BASES}
WEIGHTS = [(0.2 if kind.is_domain else 1) * {'datetime': 4, 'integer': 2.5, 'numeric': 2}.get(kind.family, 1)
           for kind in KINDS]


def definitions() -> list[str]:
    """The statements that create the types. Half of the labels are added later, so that their OIDs are out of order."""
    return [
        "CREATE COLLATION linguistic (provider = icu, locale = 'en')",
        "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
        f'CREATE TYPE label AS ENUM {tuple(LABELS[1::2])}',
        *(f"ALTER TYPE label ADD VALUE '{new}' BEFORE '{old}'" for new, old in zip(LABELS[::2], LABELS[1::2])),
        *(f'CREATE DOMAIN {name} AS {kind.declared}' for name, kind in DOMAINS.items()),
    ]
