-- Aggregates inside the scan, and from the map
\a\t
CALL begin_test();
CALL make_table('t', 20000, $$i, (i % 1000)::int2 AS small, 9223372036854775807 - i AS big, i * 0.25 AS amount,
    nullif(i % 5, 0) AS shop, i / 5000 AS batch, 'k' || i % 3 AS kind, i / 7::float8 AS ratio, NULL::int AS absent,
    timestamp '2025-01-01' + i * interval '1 min' AS ts$$, 30);
CALL make_partitioned('parts', 't', 'i', 4, 5000);
CREATE FUNCTION compare_select(VARIADIC tails text[]) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT tail || ': ' || compare('SELECT ' || tail) FROM unnest(tails) tail
$$;

-- Before VACUUM no extent is exact.  After it, the map still lacks sums beyond 64 bits.
CREATE VIEW summable AS SELECT compare_select(
    'count(*) FROM t', 'count(shop), count(absent), sum(absent), avg(absent), min(absent) FROM t',
    'sum(small), avg(small), sum(i), avg(i) FROM t', 'sum(big), avg(big) FROM t', 'sum(amount), avg(amount) FROM t',
    'count(*), min(ts), max(ts), max(i) FROM t', 'count(*), min(amount), max(amount) FROM t',
    'count(*), sum(i) FROM t WHERE i BETWEEN 3000 AND 15000',
    'batch, count(*), sum(amount) FROM t GROUP BY batch',
    $$date_trunc('week', ts), count(*), avg(i) FROM t GROUP BY 1$$,
    $$date_bin('5 days', ts, '2024-12-30'), count(*), max(i) FROM t GROUP BY 1$$,
    'count(*), sum(amount) FROM parts', 'batch, sum(i) FROM parts GROUP BY batch');
TABLE summable;
CALL outlive_snapshots();
VACUUM t, parts;
TABLE summable;
SELECT share_read('SELECT count(*), sum(amount) FROM t') = 0;

-- These have to read the rows.
SELECT compare_select('shop, count(*), avg(amount) FROM t GROUP BY shop',
    'kind, shop, sum(big), min(ratio) FROM t GROUP BY kind, shop', 'count(*), sum(i) FROM t WHERE shop = 1',
    'count(*), sum(i) FROM t WHERE i % 2 = 0', 'shop, sum(i) + 1 FROM t GROUP BY shop HAVING min(i) > 2',
    'count(*), sum(i), avg(amount) FROM t WHERE i < 0', 'shop, count(*) FROM t WHERE i < 0 GROUP BY shop');
SELECT compare('SELECT x, (SELECT sum(amount) FROM t WHERE i < x) FROM (VALUES (9000), (0), (NULL), (17)) v (x)');

-- These are left to core.
SELECT compare_select('sum(ratio) FROM t', 'count(DISTINCT shop) FROM t', 'sum(i + 1) FROM t', 'stddev(i) FROM t',
    'count(*) FILTER (WHERE shop = 1) FROM t', 'shop, count(*) FROM t GROUP BY ROLLUP (shop)',
    'i % 3, count(*) FROM t GROUP BY 1');

-- A write takes its extent out of the map's answers, whether it commits or not.
\set totals 'SELECT count(*), count(shop), sum(amount), min(i), max(i) FROM t'
BEGIN;
SELECT mirror('DELETE FROM t WHERE i IN (1, 7000)');
SELECT compare(:'totals');
SELECT mirror('UPDATE t SET amount = 0.001, shop = NULL WHERE i = 12001');
SELECT compare(:'totals');
SELECT zonemap_summarize('t') > 0;
SELECT compare(:'totals');
ROLLBACK;
SELECT compare(:'totals');
-- A cursor keeps its snapshot.
BEGIN;
DECLARE before CURSOR FOR SELECT count(*), max(i) FROM t;
SELECT mirror('DELETE FROM t WHERE i > 19000');
SELECT zonemap_summarize('t') > 0;
FETCH before;
COMMIT;
SELECT compare(:'totals');
CALL outlive_snapshots();
VACUUM t;
SELECT compare(:'totals'), share_read(:'totals') = 0, audit('t', 'i = 5');

-- Scale, NaN, infinities and sums beyond 128 bits, each in an extent among plain values
CALL make_table('odd', 10000, $$i / 1000 AS g, CASE i
    WHEN 1500 THEN 1.000000 WHEN 2500 THEN 'NaN' WHEN 3500 THEN 'Infinity' WHEN 4400 THEN 'Infinity'
    WHEN 4500 THEN '-Infinity' WHEN 5500 THEN 1e-300 WHEN 6500 THEN 1e300 WHEN 7500 THEN 0.00000
    ELSE CASE i / 1000 WHEN 8 THEN 99999999999999999999999999999999999999 WHEN 9 THEN -9223372036854775.807
         ELSE i END END AS v, -9223372036854775807 - i % 2 AS low$$);
CREATE VIEW oddities AS SELECT compare_select(
    'g, sum(v), avg(v), min(v), max(v), sum(low), avg(low) FROM odd GROUP BY g', 'sum(v), avg(v) FROM odd',
    'sum(v), avg(v) FROM odd WHERE g < 2', 'sum(v), avg(v) FROM odd WHERE g > 4', 'sum(low), avg(low) FROM odd');
TABLE oddities;
CALL outlive_snapshots();
VACUUM odd;
TABLE oddities;
SELECT * FROM zonemap_verify('odd');
CALL make_table('huge', 2, '9e131071 AS v');
SELECT compare('SELECT sum(v) FROM huge');

-- Long sums keep a pile for each shape of numeric.  Here are more shapes than piles, a scale that grows late,
-- values of each form that no pile takes, and a last group with enough nines to overflow a pile.
CALL make_table('piled', 460000, $$least(i / 2000, 6) AS g, CASE WHEN i >= 12000 THEN 99999999.99999999
    WHEN i = 1900 THEN 1900.500000 WHEN i = 3900 THEN 'NaN' WHEN i = 5900 THEN '-Infinity'
    WHEN i < 6000 THEN i + 0.5 WHEN i < 8000 THEN i % 3 * round(1.5, 70 * (i % 2))
    ELSE trim_scale((hashint4(i)::numeric ^ 2 - 1e18) % 10::numeric ^ (i % 19) * 0.1 ^ (i % 23 - 9)) END AS v$$, 100);
CREATE VIEW piles AS SELECT compare_select('g, sum(v), avg(v) FROM piled WHERE abs(g) >= 0 GROUP BY g',
    'g, sum(v), avg(v) FROM piled GROUP BY g', 'sum(v) FROM piled WHERE g > 2');
TABLE piles;
CALL outlive_snapshots();
VACUUM piled;
TABLE piles;
SELECT * FROM zonemap_verify('piled');

-- Short texts are compared and grouped as words.  Each of these ends as the longer ones do.
CALL make_table('words', 2000, $$repeat('a', i % 3) AS before, nullif(repeat('a', i % 12), 'aa') AS word$$);
SELECT bool_and(compare(format('SELECT * FROM words WHERE word %s %L', op, repeat('a', n))) LIKE 'agrees%')
FROM generate_series(0, 12) n, unnest('{=,<>}'::text[]) op;
SELECT compare_select('word, count(*) FROM words GROUP BY word');

-- Equal keys whose bytes differ fall into one group.
CALL make_table('equal', 3000, $$('{0,-0,NaN,-NaN}'::float8[])[i % 4 + 1] AS f, round(1, i % 3) AS n,
                                 rpad('a', i % 3 + 1)::bpchar AS c$$);
SELECT key, compare(format('SELECT count(*) FROM equal GROUP BY %s', key)) LIKE format('agrees, rows=%s%%', groups)
FROM (VALUES ('f', 2), ('n', 1), ('c', 1)) v (key, groups);

-- Groups that will not fit in hash_mem, or that have too few rows in each bucket, are left to core.
CALL make_table('crowd', 30000, $$i, i % 2000 AS fits, i % 2500 AS near, i % 4500 AS far, i % 20 AS few,
    timestamp '2025-01-01' + i * interval '1 min' AS ts, date '2025-01-01' + i / 30 AS day$$, 100);
SET work_mem = '512kB';
SET hash_mem_multiplier = 2;
SELECT keys, verdict(query, true),
       (SELECT figure(node - 'Plans', 'Actual Rows')::int FROM nodes(plan_of(query), 'ZoneAggregate') node) AS emitted
FROM unnest(ARRAY['fits', 'near', 'far', $$date_trunc('hour', ts)$$, $$date_trunc('minute', ts)$$, 'ts::date, few',
                  'ts::date, fits', $$date_trunc('year', ts), far$$, $$date_trunc('month', day::timestamp), few$$,
                  $$date_trunc('month', day::timestamp), fits$$]) keys,
     format('SELECT count(*), sum(i) FROM crowd GROUP BY %s', keys) query;

-- More groups than the planner expects, and than hash_mem holds
SELECT mirror('ALTER TABLE t ALTER i SET (n_distinct = 10); ANALYZE t');
SET work_mem = '64kB';
SET hash_mem_multiplier = 1;
SELECT compare('SELECT i, count(*), avg(amount), max(ts) FROM t GROUP BY i') LIKE 'agrees%aggregated in the scan';
BEGIN;
DECLARE groups CURSOR FOR SELECT i, count(*), avg(amount), max(ts) FROM t GROUP BY i;
MOVE groups;
SELECT max(total_bytes) <= 4 * 64 * 1024 FROM pg_backend_memory_contexts WHERE name = 'ZoneAggregate';
COMMIT;

-- Grouping by a constant gives a row if there is any input, even if all of it is NULL.
CALL make_table('blank', 2000, 'NULL::int AS x');
SELECT compare('SELECT max(x) FROM blank GROUP BY 1 + 1') LIKE 'agrees, rows=1%';
