-- Every supported type prunes, joins and ranks as heap would answer.
\a\t
CALL begin_test();
CREATE TYPE level AS ENUM ('low', 'high');
ALTER TYPE level ADD VALUE 'middle' BEFORE 'high';
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN small_positive AS positive CHECK (VALUE < 100000);
CREATE DOMAIN label AS varchar(20) COLLATE "C";

-- Each expression grows with i.  The edge values are added later, one to an extent.
CREATE TABLE kinds (name text, expression text, edges text[]);
INSERT INTO kinds VALUES
    ('int2', 'i::int2', '{-32768,32767,0}'),
    ('int4', 'i', '{-2147483648,2147483647,0}'),
    ('int8', 'i * 10000000000', '{-9223372036854775808,9223372036854775807,0}'),
    ('bool', 'i > 1000', '{t,f}'),
    ('float4', '(i / 8.0)::float4', '{NaN,Infinity,-Infinity,-0,0,1e-45}'),
    ('float8', 'i / 7::float8', '{NaN,Infinity,-Infinity,-0,0,5e-324}'),
    ('numeric', 'i * 0.01', '{NaN,Infinity,-Infinity,1e100,1e-100,5.000000000000000000000001}'),
    ('date', $$date '2020-01-01' + i$$, '{infinity,-infinity,4713-01-01 BC,5874897-12-31}'),
    ('timestamp', $$timestamp '2020-01-01' + i * interval '1 h'$$, '{infinity,-infinity,294276-12-31}'),
    ('timestamptz', $$timestamptz '2020-01-01' + i * interval '1 h'$$, '{infinity,-infinity,4713-01-01 BC}'),
    ('time', $$time '00:00' + i * interval '1 s'$$, '{00:00,24:00}'),
    ('interval', $$i * interval '1 day'$$, '{1 mon,720 hours,178000000 years,-178000000 years,1 mon -30 days}'),
    ('oid', '(2147482000::int8 + i)::oid', '{0,4294967295}'),
    ('pg_lsn', $$pg_lsn '7FFFFFFF/FFFFFA00' + i$$, '{0/0,FFFFFFFF/FFFFFFFF}'),
    ('money', 'i::money', '{-92233720368547758.08,92233720368547758.07}'),
    ('uuid', $$(lpad(to_hex(1700000000000 + i), 12, '0') || '7' || left(md5(i::text), 19))::uuid$$,
     '{00000000-0000-0000-0000-000000000000,ffffffff-ffff-ffff-ffff-ffffffffffff}'),
    ('inet', $$inet '10.0.0.0' + i$$, '{0.0.0.0/0,10.0.0.0/8,10.0.1.244/24,::1,ffff::}'),
    ('cidr', $$(inet '10.0.0.0' + i)::cidr$$, '{0.0.0.0/0,10.0.0.0/8,::/0}'),
    ('bytea', 'int4send(i)', ARRAY['', '\x00', '\x0000', '\xffffffffff']),
    ('name', $$to_char(i, 'FM0000')::name COLLATE "C"$$, '{"",zzz}'),
    ('text', $$to_char(i, 'FM0000') COLLATE "C"$$, '{""," ","0500 ",é,日本語}'),
    ('prefixed', $$'https://example.org/' || to_char(i, 'FM0000') COLLATE "C"$$, '{https://example.org/,h}'),
    ('varchar', $$to_char(i, 'FM0000')::varchar(9) COLLATE "C"$$, '{"",é}'),
    ('bpchar', $$to_char(i, 'FM0000')::char(9) COLLATE "C"$$, ARRAY['', '0500 ', E'0500\t']),
    ('enum', $$(enum_range(NULL::level))[1 + i / 1001]$$, '{low,middle,high}'),
    ('domain', 'i::small_positive', '{1,99999}'),
    ('text_domain', $$to_char(i, 'FM0000')::label$$, '{"",é}');

-- Lists the queries that differ from heap, or that skip nothing although they should.
CREATE FUNCTION faults(tbl text, probe text, must_skip boolean) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT query || ': ' || result
    FROM (SELECT format(template, tbl, probe) AS query, skips
          FROM (VALUES ('SELECT * FROM %s WHERE v = %L', 'pruned'),
                       ('SELECT * FROM %s WHERE v < %L', 'pruned'),
                       ('SELECT * FROM %s WHERE v <= %L', 'pruned'),
                       ('SELECT i FROM %s WHERE v > %L AND i %% 50 = 0', 'agrees'),
                       ('SELECT i FROM %s WHERE v >= %L AND i %% 50 = 0', 'agrees'),
                       ('SELECT i FROM %s WHERE v <> %L AND i %% 50 = 0', 'agrees'),
                       ('SELECT * FROM %s WHERE v IN (%2$L, %2$L, NULL)', 'pruned'),
                       ('SELECT i FROM %1$s WHERE v IN (SELECT v FROM twin.%1$s WHERE v = %2$L LIMIT 1)',
                        -- money has no hash join.
                        CASE tbl WHEN 'of_money' THEN 'agrees' ELSE 'join filter' END)) t (template, skips)) q,
         verdict(query, true) result
    WHERE result NOT LIKE 'agrees%' OR (must_skip AND strpos(result, skips) = 0)
$$;

CREATE FUNCTION try_type(kind kinds) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    tbl text := 'of_' || kind.name;
    probe text;
BEGIN
    CALL make_table(tbl, 3000, format('i, %s AS v', kind.expression));
    EXECUTE format('SELECT v FROM %s WHERE i = 500', tbl) INTO probe;
    RETURN QUERY SELECT faults(tbl, probe, true);
    RETURN NEXT kind.name || ': ' || compare(format('SELECT * FROM %s ORDER BY v, i LIMIT 3', tbl));

    PERFORM mirror(format('UPDATE %s SET v = %L WHERE i = %s', tbl, edge, n * 400))
    FROM unnest(kind.edges || NULL::text) WITH ORDINALITY e (edge, n);
    RETURN QUERY SELECT faults(tbl, edge, false) FROM unnest(kind.edges || probe) edge;
    PERFORM zonemap_summarize(tbl, rebuild => true);
    RETURN QUERY SELECT faults(tbl, edge, false) FROM unnest(kind.edges || probe) edge;
    RETURN NEXT '  ' || audit(tbl, 'v IS NULL');
END $$;

CALL join_only_by('hashjoin');
SELECT try_type(kinds) FROM kinds;

-- Across widths
SELECT compare_where('of_int2', 'v = 500::int8', 'v > 100000', 'v = 5000000000', 'v = 500.0', 'v = 500.5');
SELECT compare_where('of_int8', 'v < 5::int2', 'v = ANY (ARRAY[0, 7])');
SELECT compare_where('of_float4', 'v = 0.125::float8', 'v = 0.1::float8', 'v > 1e300::float8');
SELECT compare_where('of_inet', $$v << '10.0.1.0/30'$$) LIKE '%agrees, rows=4%';

-- Equality and prefixes prune under a collation that does not order by bytes.
DO $$
BEGIN
    EXECUTE format('CREATE COLLATION linguistic FROM %I',
                   coalesce((SELECT collname FROM pg_collation
                             WHERE collname IN ('en-x-icu', 'en_US.utf8') ORDER BY 1 LIMIT 1), 'C'));
END $$;
CALL make_table('words', 3000,
    $$(CASE WHEN i <= 1500 THEN 'a' ELSE 'B' END || to_char(i, 'FM0000')) COLLATE linguistic AS v$$);
SELECT compare_where('words', $$v = 'a0500'$$, $$v IN ('a0001', 'B2000')$$, $$v LIKE 'B200%'$$,
                     $$starts_with(v, 'a001')$$, $$v < 'B1510' COLLATE "C"$$);
SELECT compare_where('words', $$v < 'b'$$, $$v BETWEEN 'a1490' AND 'b1510'$$) ~ ': agrees';
SELECT compare('SELECT * FROM words ORDER BY v LIMIT 3') LIKE 'agrees, rows=3%',
       compare('SELECT min(v), max(v) FROM words') LIKE 'agrees, rows=1%';
