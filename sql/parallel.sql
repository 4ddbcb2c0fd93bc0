-- Parallel scans, joins, top-N and aggregates
\a\t
CALL begin_test();
CALL make_table('fact', 20000, 'i AS id, i % 100 AS shop, i * 0.25 AS amount');
CALL make_table('dim', 3000, 'i * 3 AS k, i % 300 AS tag');
CALL make_partitioned('parts', 'fact', 'id', 4, 5000);
CREATE TABLE keys WITH (parallel_workers = 0) AS SELECT unnest('{1,2,15000}'::int[]) AS k;
ANALYZE keys;
SELECT mirror('ALTER TABLE fact SET (parallel_workers = 2)');
CALL prefer_parallel_plans();
CALL join_only_by('hashjoin');
-- Makes every row dear, so that sharing the work always pays.
SET cpu_tuple_cost = 10;
SET cpu_operator_cost = 2.5;

CREATE FUNCTION shares_hash(query text) RETURNS boolean LANGUAGE sql
RETURN EXISTS (SELECT FROM nodes(plan_of(query, 'COSTS'), 'Hash') hash WHERE hash -> 'Parallel Aware' = 'true');
CREATE FUNCTION restricted(int) RETURNS int LANGUAGE plpgsql IMMUTABLE PARALLEL RESTRICTED COST 1 AS 'BEGIN RETURN $1; END';

CREATE TABLE queries (name text, query text, node text DEFAULT 'Gather');
INSERT INTO queries VALUES
    ('scan', 'SELECT * FROM fact WHERE id < 9000 AND shop = 7'),
    ('parameter', 'SELECT * FROM fact WHERE id < (SELECT 9000) AND shop = 7'),
    ('partitions', 'SELECT * FROM parts WHERE amount < 2000 AND shop = 7'),
    ('private hash', 'SELECT * FROM fact JOIN keys ON id = k'),
    ('shared hash', 'SELECT * FROM fact JOIN dim ON id = k WHERE tag < 100'),
    ('partitioned probe', 'SELECT * FROM parts JOIN dim ON id = k WHERE tag < 100'),
    ('Gather below the join', 'SELECT * FROM (TABLE fact OFFSET 0) f JOIN keys ON id = restricted(k)'),
    ('aggregate', 'SELECT shop, count(*), sum(id), avg(amount), max(amount) FROM fact GROUP BY shop'),
    ('partitioned aggregate', 'SELECT count(*), avg(id), sum(amount) FROM parts WHERE shop < 50');
SELECT shares_hash(query) FROM queries WHERE name LIKE '% hash';

CREATE VIEW results AS SELECT name, compare(query, node) FROM queries;
TABLE results;
SET parallel_leader_participation = off;
TABLE results;
-- No worker starts.
SET max_parallel_workers = 0;
TABLE results;
RESET max_parallel_workers;
RESET parallel_leader_participation;

-- A shared hash of several batches
SET work_mem = '64kB';
SET hash_mem_multiplier = 1;
SELECT compare(query, 'Gather'), shares_hash(query), figure(plan_of(query), 'Hash Batches') > 1
FROM (VALUES ('SELECT * FROM fact a JOIN fact b USING (id) WHERE b.id < 8000')) q (query);
RESET work_mem;
RESET hash_mem_multiplier;

-- Top-N in each process.  Three of them can each fill the limit and still leave extents unread.
SELECT compare('SELECT * FROM fact WHERE shop % 2 = 0 ORDER BY id DESC LIMIT 2600', 'Gather Merge');

-- A Gather that runs again: over a scan, over each kind of hash, and below a join with new keys
SET enable_material = off;
SET enable_memoize = off;
CREATE VIEW rescans AS
SELECT name, compare(again, 'Gather'),
       (SELECT bool_and(figure(gather - 'Plans', 'Actual Loops') = 3) FROM nodes(plan_of(again), 'Gather') gather)
FROM (SELECT name, format('SELECT * FROM (VALUES (1), (2), (3)) v (x) LEFT JOIN (%s OFFSET 0) s ON id %% 3 < x', query)
      FROM queries WHERE name IN ('scan', 'private hash', 'shared hash')
      UNION ALL
      SELECT 'new keys', 'SELECT x, (SELECT array_agg(id ORDER BY id)
                                     FROM (TABLE fact OFFSET 0) f JOIN keys ON id = restricted(k + x))
                          FROM (VALUES (0), (3000), (9000)) v (x)') q (name, again);
TABLE rescans;
-- The leader comes to each run when the workers have built the hash table, and probably left.
CREATE FUNCTION delay(pid int) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE AS
'BEGIN PERFORM pg_sleep(0.1) WHERE pg_backend_pid() = pid; RETURN true; END';
SELECT compare(again, 'Gather'), shares_hash(again),
       (SELECT bool_and(gather @? '$.**."One-Time Filter"') FROM nodes(plan_of(again, 'COSTS'), 'Gather') gather)
FROM queries, format('SELECT * FROM (VALUES (1), (2)) v (x) LEFT JOIN (%s AND delay(%s) OFFSET 0) s ON id %% 3 < x',
                     query, pg_backend_pid()) again
WHERE name = 'shared hash';
SET parallel_leader_participation = off;
TABLE rescans;

-- Under SERIALIZABLE the whole table is locked, though only workers read it and they skip extents.
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT name, compare(query, node) FROM queries WHERE name IN ('scan', 'shared hash');
SELECT locktype FROM pg_locks WHERE mode = 'SIReadLock' AND relation = 'fact'::regclass;
COMMIT;

-- EXPLAIN and zonemap_stats count what the workers did.
SELECT zonemap_stats_reset();
SELECT plan_of('SELECT * FROM fact WHERE id < 9000 AND shop = 7') AS shared \gset
SELECT extents_read = figure(:'shared', 'Extents Read'), extents_skipped = figure(:'shared', 'Extents Skipped'),
       bytes_returned > 0, figure(:'shared', 'Workers Launched') > 0
FROM zonemap_stats;
SELECT plan_of('SELECT * FROM fact JOIN keys ON id = k') AS shared_join \gset
-- Also when a LIMIT is met while they are still sending rows, which are wide here so as to fill the queues.
SELECT figure(plan, 'Workers Launched') > 0,
       figure(plan, 'Extents Read') + figure(plan, 'Extents Skipped') =
       figure(:'shared', 'Extents Read') + figure(:'shared', 'Extents Skipped')
FROM plan_of('SELECT *, repeat(id::text, 100) FROM fact WHERE shop % 2 = 0 ORDER BY id DESC, 4 LIMIT 2600') plan;
SET max_parallel_workers_per_gather = 0;
SELECT field, figure(plan, field) > 0, figure(plan, field) = figure(:'shared', field)
FROM plan_of('SELECT * FROM fact WHERE id < 9000 AND shop = 7') plan,
     unnest(ARRAY['Extents Read', 'Extents Skipped', 'Bytes Saved', 'Rows Removed by Scan Filter']) field;
SELECT field, figure(plan, field) > 0, figure(plan, field) = figure(:'shared_join', field)
FROM plan_of('SELECT * FROM fact JOIN keys ON id = k') plan,
     unnest(ARRAY['Keys', 'Extents Removed', 'Rows Removed']) field;
