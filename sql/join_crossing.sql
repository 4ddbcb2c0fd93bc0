-- Which nodes a join filter crosses on its way to the scan
\a\t
CALL begin_test();
CALL make_table('fact', 6000, 'i AS id, i % 10 AS digit');
CALL make_table('more', 6000, 'i AS id, i % 10 AS digit');
CREATE TABLE keys AS SELECT unnest('{1,2,15,5000}'::int[]) AS k;
CREATE TABLE digits AS SELECT generate_series(0, 4) AS d;
ANALYZE keys, digits;
SET zonemap.join_filter = force;
SET zonemap.enable_aggregate = off;
SET join_collapse_limit = 1;

-- Joins a subquery to the keys, and tells whether that join's filter reached the scan of "fact".
CREATE FUNCTION probe(subquery text, node text) RETURNS text LANGUAGE sql AS $$
    SELECT concat_ws(', ', regexp_replace(verdict(query, true), ', (pruned|join filter)', '', 'g'),
                     CASE WHEN node = 'CTE Scan' AND has_node(plan, node)
                            OR EXISTS (SELECT FROM nodes(plan, node) n WHERE n @? '$.** ? (@."Relation Name" == "fact")')
                          THEN 'under ' ELSE 'NOT UNDER ' END || node,
                     CASE WHEN NOT plan @? 'strict $.** ? (@."Hash Cond" like_regex "keys.k")' THEN 'NO HASH JOIN'
                          WHEN EXISTS (SELECT FROM nodes(plan, 'ZoneScan') scan
                                       WHERE scan ->> 'Relation Name' = 'fact'
                                         AND scan @? '$."Join Filters"[*] ? (@.Column == "id" && @."Extents Removed" > 0)')
                          THEN 'crossed' ELSE 'not crossed' END)
    FROM format('SELECT * FROM (%s) s JOIN keys ON id = k', subquery) query, plan_of(as_rows(query)) plan
$$;
SET enable_mergejoin = off;
SET enable_nestloop = off;

-- The outer side of a hash join
SELECT probe('SELECT * FROM fact JOIN digits ON digit = d', 'Hash Join');
SELECT probe('SELECT * FROM fact LEFT JOIN digits ON digit = d', 'Hash Join');
SELECT probe('SELECT * FROM fact WHERE EXISTS (SELECT FROM digits WHERE digit = d)', 'Hash Join');
SELECT probe('SELECT * FROM fact WHERE NOT EXISTS (SELECT FROM digits WHERE digit = d)', 'Hash Join');
-- The outer side of a nested loop
SELECT probe('SELECT * FROM fact, LATERAL (SELECT d FROM digits WHERE digit < d OFFSET 0) l', 'Nested Loop');
SELECT probe('SELECT * FROM fact LEFT JOIN digits ON digit < d', 'Nested Loop');
SELECT probe('SELECT * FROM fact WHERE EXISTS (SELECT FROM digits WHERE digit + 0 < d)', 'Nested Loop');
SELECT probe('SELECT * FROM fact WHERE NOT EXISTS (SELECT FROM digits WHERE digit < d)', 'Nested Loop');
-- Nodes that pass rows on
SELECT probe('TABLE fact UNION ALL TABLE more', 'Append');
SELECT probe($$SELECT * FROM fact WHERE now() > '2000-01-01' OFFSET 0$$, 'Result');
CREATE VIEW barrier WITH (security_barrier) AS TABLE fact;
SELECT probe('SELECT * FROM barrier WHERE id % 1000 < 100', 'Subquery Scan');
CREATE INDEX ON more (id);
SELECT probe('(SELECT * FROM fact ORDER BY id) UNION ALL (SELECT * FROM more ORDER BY id) ORDER BY id', 'Merge Append');
DROP INDEX more_id_idx;

-- Nodes that replay rows, in a join that runs once
SELECT probe('SELECT * FROM fact ORDER BY digit', 'Sort');
SELECT probe('SELECT id, count(*) FROM fact GROUP BY id', 'Aggregate');
SELECT probe('SELECT f.id FROM more m JOIN fact f ON f.id + 0 = m.id + 0 WHERE f.digit < 6', 'Hash');
SELECT probe('SELECT f.id FROM more m, fact f WHERE f.id > m.id AND f.id % 1000 = 0 AND m.id < 300', 'Materialize');

-- The same under a join whose keys change from one run to the next
CREATE FUNCTION probe_again(subquery text, node text) RETURNS text LANGUAGE sql
RETURN compare(format('SELECT x, (SELECT array_agg(id ORDER BY id) FROM (%s) s JOIN keys ON id = k + x)
                       FROM (VALUES (0), (1000), (3000)) v (x)', subquery), node);
SELECT probe_again('SELECT * FROM fact ORDER BY digit', 'Sort');
SELECT probe_again('SELECT id, count(*) FROM fact GROUP BY id', 'Aggregate');
SELECT probe_again('SELECT f.id FROM more m JOIN fact f ON f.id + 0 = m.id + 0 WHERE f.digit < 6', 'Hash');
SELECT probe_again('SELECT f.id FROM more m, fact f WHERE f.id > m.id AND f.id % 1000 = 0 AND m.id < 300',
                   'Materialize');
\set memoized 'SELECT f.id FROM more m, LATERAL (SELECT id FROM fact WHERE digit = m.digit AND id % 1000 < 3 OFFSET 0) f'
SELECT probe(:'memoized', 'Memoize');
SELECT probe_again(:'memoized', 'Memoize');

-- Never
SELECT probe('SELECT * FROM fact LIMIT 10', 'Limit');
SELECT probe('SELECT * FROM fact OFFSET 10', 'Limit');
SELECT probe('SELECT id, row_number() OVER (ORDER BY id) FROM fact', 'WindowAgg');
SELECT probe('SELECT * FROM fact FOR SHARE', 'LockRows');
SELECT probe('SELECT id, generate_series(1, 2) FROM fact', 'ProjectSet');
SELECT probe('WITH c AS MATERIALIZED (TABLE fact) SELECT id, (SELECT count(*) FROM c) FROM c', 'CTE Scan');
SELECT probe('SELECT id, count(*) FROM fact GROUP BY ROLLUP (id)', 'Aggregate');
SELECT probe('SELECT DISTINCT ON (digit, id / 10) id FROM fact ORDER BY digit, id / 10, id', 'Unique');
SELECT probe('SELECT max(id) AS id FROM fact GROUP BY id / 3', 'Aggregate');
SELECT probe('SELECT id, d FROM fact RIGHT JOIN digits ON digit = d OFFSET 0', 'Hash Join');
SELECT probe('SELECT id, d FROM fact FULL JOIN digits ON digit = d OFFSET 0', 'Hash Join');
SELECT probe('SELECT id FROM fact WHERE random() < 2', 'Hash Join');
-- A volatile function still sees every row.
CREATE SEQUENCE calls;
SELECT count(*) FROM (SELECT id, nextval('calls') FROM fact) s JOIN keys ON id = k;
SELECT currval('calls');
