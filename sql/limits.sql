-- Long lists, deep conditions, and many columns and partitions
\a\t
CALL begin_test();
CALL make_table('t', 5000, $$i, to_char(i, 'FM0000') AS code, i * 0.5 AS amount$$);

-- 100,000 values, of which a few are in the table
CREATE FUNCTION long_list(template text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(format(template, CASE WHEN v <= 5 THEN 1000 + v ELSE v * 10000 END), ',')
        FROM generate_series(1, 100000) v);
SELECT compare(format('SELECT * FROM t WHERE i IN (%s)', long_list('%s')));
SET work_mem = '64kB';
SELECT condition, verdict(format('SELECT * FROM t WHERE ' || condition, long_list('%s')), true)
FROM unnest(ARRAY['i = ANY (%L::int[])', 'i <> ALL (%L::int[])', 'amount = ANY (%L::numeric[])']) c,
     replace(c, '%L', '''{%s}''') condition;
SELECT verdict(format($$SELECT * FROM t WHERE code = ANY ('{%s}')$$, long_list('9%s')), true);
RESET work_mem;
SELECT verdict('SELECT * FROM t WHERE ' || string_agg('i BETWEEN 1 AND ' || v % 9, ' OR '), true)
FROM generate_series(1, 1000) v;

-- Nesting: whatever depth core accepts gives an answer, and beyond it both refuse.
CREATE FUNCTION nested(depth int) RETURNS text LANGUAGE sql
RETURN 'SELECT * FROM small WHERE ' || repeat('(i < 9 AND (i = 1 OR ', depth) || 'i = 5' || repeat('))', depth);
CALL make_table('small', 1000, 'i');
SELECT depth, verdict(nested(depth), true) FROM unnest('{10,100,400}'::int[]) depth;
SELECT verdict('SELECT * FROM small WHERE i' || repeat(' + 1', 500) || ' = 505', true) LIKE 'agrees, rows=1%';
SELECT verdict('SELECT * FROM small WHERE i' || repeat(' + 1', 100000) || ' = 5', true);

-- 1,600 columns
SELECT string_agg(format('(i + %1$s)::int2 AS c%1$s', c), ', ') AS columns FROM generate_series(1, 1600) c \gset
CALL make_table('wide', 700, :'columns', 100);
SELECT mirror('UPDATE wide SET c1 = -1, c1600 = NULL WHERE c100 = 105');
VACUUM wide;
SELECT audit('wide', 'c1 < 0');
SELECT compare_where('wide', 'c100 = 500', 'c1600 = 2000', 'c1600 IS NULL');
SELECT compare('SELECT sum(c1600), max(c800) FROM wide');
SELECT count(*), count(*) FILTER (WHERE mapped) >= 100, min(reason) FROM zonemap_columns('wide');
SET zonemap.debug = on;
SELECT c1 FROM wide WHERE c1600 = 2000;
RESET zonemap.debug;

-- NULLs are looked up 64 columns at a time.  The rows have 60 to 140 columns, and NULLs all over or none.
CREATE FUNCTION cell(c int) RETURNS text LANGUAGE sql
RETURN format((ARRAY['%s::int2', '%s::text', '%s::int8', '%s::numeric'])[1 + c % 4],
              format('(CASE WHEN i %% 5 = 0 OR hashint4(i * %1$s) %% 3 <> 0 THEN i %% 7 + %1$s END)', c));
CALL make_table('holey', 0, 'i');
SELECT bool_and(mirror(format('ALTER TABLE holey %s; INSERT INTO holey SELECT i, %s FROM generate_series(1, 40) i',
    (SELECT string_agg(format('ADD c%s %s DEFAULT %L', c, split_part(cell(c), '::', 2), nullif(c % 3, 0)), ', ')
     FROM generate_series(first, last) c),
    (SELECT string_agg(cell(c), ', ') FROM generate_series(1, last) c))) LIKE 'agrees%')
FROM (VALUES (1, 59), (60, 62), (63, 63), (64, 64), (65, 71), (72, 127), (128, 128), (129, 139)) v (first, last);
SELECT mirror('ANALYZE holey');
SELECT regexp_replace(compare(format('SELECT c%s, count(c139), count(c2) FROM holey WHERE c70 IS NOT NULL GROUP BY 1', c)),
                      ' rows=\d+,?', ''), count(*)
FROM generate_series(1, 139) c GROUP BY 1;
SELECT audit('holey', 'c130 IS NULL');

-- Dropping many more partitions than these would overflow the default lock table.
CREATE TABLE many (p int, i int) PARTITION BY LIST (p);
DO $$
BEGIN
    FOR p IN 1..2000 LOOP
        EXECUTE format('CREATE TABLE many_%1$s PARTITION OF many FOR VALUES IN (%1$s) USING zonemap
                        WITH (fillfactor = 10, autovacuum_enabled = off)', p);
        IF p % 200 = 0 THEN
            COMMIT;
        END IF;
    END LOOP;
END $$;
INSERT INTO many SELECT 1, generate_series(1, 3000);
INSERT INTO many SELECT p, p FROM generate_series(20, 2000, 20) p;
ANALYZE many;
CALL join_only_by('hashjoin');
SELECT verdict('SELECT * FROM many WHERE i = 40', true);
SELECT verdict('SELECT * FROM many JOIN (VALUES (40), (60)) v (i) USING (i)', true);
SELECT verdict('SELECT * FROM many ORDER BY i DESC LIMIT 3', true);
SELECT verdict('SELECT count(*), sum(i) FROM many WHERE i < 100', true);
SELECT count(*), zonemap_size('many') > 0 FROM zonemap_verify('many');
DROP TABLE many;

-- A long scan can be cancelled.
BEGIN;
SET LOCAL statement_timeout = '100ms';
SELECT count(*) FROM generate_series(1, 100000) g, LATERAL (SELECT FROM t WHERE i + g < 0 OR i * 0 = 1 OFFSET 0) s;
ROLLBACK;
