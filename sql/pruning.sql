-- Narrow queries touch under 2% of the pages, with no VACUUM after the load.
\a\t
CALL begin_test();
CREATE TABLE sales (id numeric, day date, note int) USING zonemap WITH (autovacuum_enabled = off);
INSERT INTO sales
SELECT i, date '2023-01-01' + i / 1000, CASE WHEN i NOT BETWEEN 400001 AND 400500 THEN 1 END
FROM generate_series(1, 1000000) i;
CREATE TABLE near AS SELECT unnest('{1,2}'::numeric[]) AS id;
CREATE TABLE far AS SELECT unnest('{1,2,1000000}'::numeric[]) AS id;
ANALYZE sales, near, far;
CALL join_only_by('hashjoin');

SELECT query, compare(query),
       ((plan #>> '{0,Plan,Shared Hit Blocks}')::int + (plan #>> '{0,Plan,Shared Read Blocks}')::int)
       * current_setting('block_size')::int < 0.02 * pg_relation_size('sales')
FROM (VALUES ($$SELECT * FROM sales WHERE day = '2025-03-13'$$),
             ('SELECT * FROM sales WHERE note IS NULL'),
             ('SELECT * FROM sales JOIN near USING (id)'),
             ('SELECT * FROM sales JOIN far USING (id)')) q (query),
     plan_of(query, 'ANALYZE, BUFFERS') plan;
SELECT zonemap_size('sales') < 0.02 * pg_relation_size('sales');

-- Planning reads a few pages of the map, not all of it.
SELECT (plan #>> '{0,Planning,Shared Hit Blocks}')::int < 20
FROM plan_of($$SELECT * FROM sales WHERE day = '2025-03-13'$$, 'BUFFERS') plan;

-- A B-tree wins for one row, and loses for all of them.
CREATE INDEX ON sales (day);
CREATE INDEX ON sales (id);
SELECT has_node(plan_of('SELECT * FROM sales WHERE id = 77', 'COSTS'), 'Index Scan'),
       has_node(plan_of($$SELECT * FROM sales WHERE day > '2023-01-01'$$, 'COSTS'), 'ZoneScan');
-- Nor does a join filter displace a few index probes.
CALL join_only_by('nestloop');
RESET enable_hashjoin;
SELECT has_node(plan_of('SELECT * FROM sales JOIN far USING (id)', 'COSTS'), 'Index Scan');
DROP TABLE sales;
