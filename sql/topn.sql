-- ORDER BY with LIMIT, min() and max() visit extents best first.
\a\t
CALL begin_test();
CALL make_table('t', 20000, $$i, i / 1000 AS tied, i * 7919 % 20011 AS scattered, i % 10 AS digit,
    CASE WHEN i % 4000 <> 9 THEN i END AS n, timestamp '2025-01-01' + i * interval '1 min' AS ts$$);
CALL make_partitioned('parts', 't', 'i', 4, 5000);

SELECT query, compare(query), share_read(query) < 0.25
FROM unnest(ARRAY[
    't ORDER BY ts LIMIT 10', 't ORDER BY ts DESC LIMIT 10', 't ORDER BY scattered LIMIT 3',
    't WHERE digit = 3 ORDER BY ts DESC LIMIT 10', 't WHERE i % 97 = 0 ORDER BY ts DESC LIMIT 3',
    't WHERE i < 15000 ORDER BY ts DESC LIMIT 10', 't ORDER BY tied, scattered DESC LIMIT 10',
    't ORDER BY ts DESC LIMIT 10 OFFSET 700', 't ORDER BY ts LIMIT (SELECT 10)',
    't ORDER BY n LIMIT 10', 't ORDER BY n NULLS FIRST LIMIT 10', 't ORDER BY n DESC LIMIT 10',
    't ORDER BY n DESC NULLS LAST LIMIT 10', 't ORDER BY n DESC, i LIMIT 2',
    'parts ORDER BY ts DESC LIMIT 10', 'parts ORDER BY ts LIMIT 10', 'parts WHERE digit = 3 ORDER BY i DESC LIMIT 10'
    ]) tail, concat('SELECT * FROM ', tail) query;

-- Limits that cut nothing or everything, ties, and what must see all rows
SELECT tail, compare('SELECT * FROM ' || tail)
FROM unnest(ARRAY['t ORDER BY i LIMIT 0', 't ORDER BY i LIMIT NULL', 't ORDER BY i LIMIT 30000',
    't ORDER BY i LIMIT 5 OFFSET 30000', 't ORDER BY i LIMIT 9223372036854775807 OFFSET 19999',
    't WHERE i % 20000 = 1 ORDER BY i DESC LIMIT 5', 't ORDER BY tied FETCH FIRST 3 ROWS WITH TIES',
    't ORDER BY -i LIMIT 3', 't ORDER BY i DESC LIMIT 3 FOR UPDATE',
    '(SELECT i, count(*) OVER () FROM t) s ORDER BY i LIMIT 3',
    '(SELECT tied, array_agg(i) IS NULL FROM t GROUP BY tied) s ORDER BY tied LIMIT 3']) tail;

-- Rescans, with another filter and another limit each time
SELECT compare('SELECT * FROM (VALUES (15000, 2), (100, 5), (0, 1), (19000, 300)) v (x, y),
                LATERAL (SELECT i FROM t WHERE i < x ORDER BY ts DESC LIMIT y) l');
SET plan_cache_mode = force_generic_plan;
PREPARE latest (int, int) AS SELECT i FROM t ORDER BY ts DESC LIMIT $1 OFFSET $2;
SELECT zonemap_stats_reset();
EXECUTE latest(2, 0);
EXECUTE latest(1, 5000);
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT i FROM t ORDER BY ts DESC LIMIT 3;
FETCH ALL FROM c;
FETCH FIRST FROM c;
COMMIT;
SELECT bytes_saved_by_topn > 0 FROM zonemap_stats;

-- min and max, also when the best bounds are those of dead rows
CREATE VIEW extremes AS
SELECT query, compare(query), share_read(query) < 0.25
FROM unnest(ARRAY['min(ts) FROM t', 'max(n) FROM t', 'min(i), max(ts) FROM t', 'max(scattered) FROM t',
    'max(ts) FROM t WHERE digit = 3', 'min(n) FROM t WHERE i % 97 = 0', 'max(i) FROM t WHERE i < 0',
    'max(ts) FROM parts']) tail, concat('SELECT ', tail) query;
TABLE extremes;
SELECT mirror('DELETE FROM t WHERE i < 500 OR i > 19500; UPDATE t SET n = 30000 WHERE i = 10000');
TABLE extremes;
SELECT compare('SELECT * FROM t ORDER BY ts DESC LIMIT 10'), compare('SELECT * FROM t ORDER BY n DESC LIMIT 10');

-- The planner knows that a sort above a join will stop the scan early.
CREATE TABLE picks AS SELECT generate_series(0, 9) AS pick;
ANALYZE picks;
CALL make_table('joined', 20000, 'i, i % 100 AS pick');
CALL join_only_by('hashjoin');
\set latest 'SELECT i FROM joined JOIN picks USING (pick) ORDER BY i DESC LIMIT 3'
SELECT compare(:'latest'), plan_of(:'latest', 'COSTS') #> '{0,Plan,Total Cost}' AS cost \gset
SET zonemap.enable_topn = off;
SELECT :'compare', :cost < (plan_of(:'latest', 'COSTS') #> '{0,Plan,Total Cost}')::numeric / 5;
