-- Conditions as people write them
\a\t
CALL begin_test();
CALL make_table('t', 5000, $$i, (i / 100)::int2 AS bucket, CASE WHEN i NOT BETWEEN 1001 AND 1010 THEN i END AS n,
    CASE WHEN i <= 4000 THEN i <= 1000 END AS early, ('k' || to_char(i, 'FM0000')) COLLATE "C" AS key,
    CASE WHEN i > 4990 THEN 1 ELSE 0 END AS rare, i * 0.5 AS amount, i / 4::float8 AS ratio$$);

SELECT compare_where('t', 'i = 70', '70 = i', 'i < 70', '70 >= i', 'i > 4990', 'i >= 4990', 'i = -1',
    'i BETWEEN 70 AND 79', 'i BETWEEN 79 AND 70', 'i BETWEEN SYMMETRIC 79 AND 70', 'i NOT BETWEEN 5 AND 4995');
SELECT compare_where('t', 'i IN (1, 2500, 5000)', 'i IN (1, NULL)', $$i = ANY ('{{1,2},{3,4}}')$$,
    $$i = ANY ('{}')$$, $$i < ANY ('{5,10}')$$, $$i < ALL ('{5,10}')$$, $$i > ALL ('{}')$$,
    $$i < ALL ('{5,NULL}')$$, 'i = ANY (ARRAY(SELECT generate_series(1, 3)))');
SELECT compare_where('t', 'rare <> 0', 'rare NOT IN (0, 2)', 'rare NOT IN (0, NULL)', 'rare IS DISTINCT FROM 0',
    'n IS NOT DISTINCT FROM 7', 'n IS NOT DISTINCT FROM (SELECT NULL::int)', 'n IS DISTINCT FROM 7',
    'n IS NULL', 'early IS NOT NULL');
SELECT compare_where('t', 'early', 'NOT early', 'early IS TRUE', 'early IS NOT TRUE', 'early IS FALSE',
    'early IS NOT FALSE', 'early IS UNKNOWN', 'early IS NOT UNKNOWN', '(n > 10) IS NOT TRUE', '(n > 10) IS UNKNOWN');
SELECT compare_where('t', 'i < 10 OR i > 4990', 'i < 10 OR n IS NULL', 'NOT (n > 10)', 'NOT (i > 10 AND n < 4990)',
    '(i < 10 AND early) OR (i > 4990 AND rare = 1)', 'i < 100 AND i % 10 = 0',
    '(i < 10 AND i % 2 = 0) OR i = 4000', 'NOT (i > 10 OR i % 2 = 0)');
SELECT compare_where('t', 'i + 5 = 75', '5 + i < 10', 'i - 5 > 4990', 'i + 5000000000 = 5000000070',
    'i::int8 = 70', 'i::numeric < 9.5', 'amount + 1 = 36', 'amount - 0.5 < 2', 'ratio + 0.1 < 2');
SELECT compare_where('t', $$key LIKE 'k007%'$$, $$key LIKE 'k0070'$$, $$key LIKE 'k00_1'$$, $$key LIKE 'k007%1'$$,
    $$key LIKE 'k\%%'$$, $$key NOT LIKE 'k%'$$, $$starts_with(key, 'k007')$$, $$key ^@ 'k007'$$);
SELECT compare_where('t', $$i <@ int4range(70, 80)$$, $$int4range(NULL, 5) @> i$$, $$i <@ (SELECT 'empty'::int4range)$$,
    $$amount <@ numrange(1, 2, '(]')$$, $$NOT i <@ int4range(5, NULL)$$);
SELECT compare_where('t', '(bucket, i) > (49, 4990)', '(bucket, i) <= (0, 5)', '(bucket, n) < (10, 1020)',
    '(bucket, i) = (0, 5)', '(bucket, i) >= (49, NULL)', '(bucket, i % 7) > (49, 5)');
SELECT compare_where('t', 'i = (SELECT 70)', 'i = (SELECT NULL::int)', $$i = length(current_setting('timezone'))$$);

-- Ranges of strings whose first 8 bytes tie or nearly do, with zeroes, high bytes and long headers
CALL make_table('spans', 150, $$substr('\x61006162ff00006162'::bytea, 1, i % 10) ||
    (ARRAY['', '\x00', '\x01', '\xff', repeat('a', 200)]::bytea[])[i / 10 % 5 + 1] AS b$$);
SELECT count(*), count(*) FILTER (WHERE verdict(query, true) LIKE 'agrees%'),
       count(*) FILTER (WHERE plan_of(query, 'COSTS OFF') @? '$.**."Scan Filter"')
FROM (SELECT DISTINCT b FROM twin.spans) bounds,
     unnest(ARRAY['b < %L', 'b <= %L', 'b > %L', 'b >= %L', $$b NOT BETWEEN 'a' AND %L$$]) condition,
     format('SELECT * FROM spans WHERE ' || condition, b) query;

-- These are the executor's.
SELECT compare_where('t', 'i % 1000 = 0', 'i = n + 1', 'i < 10 OR i % 1000 = 0', $$key LIKE '%007'$$,
    $$key ILIKE 'K007%'$$, 'i = 70 + (random() * 0)::int');

-- No error that heap would not raise: not from a bound, a dead row or a guarded operand
CALL make_table('edge', 2000, 'i, i AS v');
SELECT mirror('UPDATE edge SET v = 2147483647 WHERE i = 100; UPDATE edge SET v = -2147483648 WHERE i = 900');
SELECT compare_where('edge', 'i > 100 AND v + 1 < 110', 'i < 900 AND v - 1 < 10');
SELECT mirror('DELETE FROM edge WHERE i IN (100, 900)');
SELECT compare_where('edge', 'v + 1 = 5', 'v - 1 = 5', 'i < 0 AND v = 1 / (SELECT 0)',
    'i > 0 OR v = 1 / (SELECT 0)', 'i < 0 AND v = (SELECT generate_series(1, 2))', 'v = 1 / (SELECT 0)');
CALL make_table('nothing', 0, 'i');
SELECT compare_where('nothing', 'i = 1 / (SELECT 0)');

-- Parameters of a generic plan, and of a subquery that runs again and again
SET plan_cache_mode = force_generic_plan;
PREPARE lookup (int, int8[], text) AS SELECT i FROM t WHERE i = $1 OR i = ANY ($2) OR key LIKE $3;
SELECT zonemap_stats_reset();
EXECUTE lookup(1, '{2000}', 'k5%');
EXECUTE lookup(NULL, NULL, NULL);
EXECUTE lookup(4000, '{}', 'k0002');
SELECT extents_skipped > 3 * extents_read FROM zonemap_stats;
SELECT compare('SELECT x, (SELECT key FROM t WHERE i = x) FROM (VALUES (1), (NULL), (4000), (0)) v (x)');
