-- A ZoneScan gives way to a faster index plan, and only to that.  ANALYZE reads every row of these tables.
\a\t
CALL begin_test();
CALL make_table('t', 30000, $$i AS id, i / 100 AS day, hashint4(i) & 8191 AS cust, i % 97 AS qty,
    least(power((hashint4(-i) & 1048575) / 1048576.0 + 1e-6, -2), 2e9)::int AS skewed,
    (hashint8(i) & 65535) * 0.01 AS amount, repeat('.', 22) AS pad$$);
CALL make_table('c', 8192, 'i - 1 AS cust, hashint4(i) & 8191 AS pick', 100);
CALL make_partitioned('parts', 't', 'id', 3, 10000);
SELECT mirror('CREATE INDEX ON t (id); CREATE INDEX ON t (cust); CREATE INDEX ON t (skewed); CREATE INDEX ON parts (cust)');
CALL outlive_snapshots();
VACUUM t, parts;

CREATE FUNCTION choice(query text) RETURNS text LANGUAGE sql
RETURN verdict(query, true) ||
       (SELECT CASE WHEN has_node(plan, 'Seq Scan') THEN ', by Seq Scan'
                    WHEN plan @? '$.**."Index Name"' THEN ', by index'
                    WHEN has_node(plan, 'ZoneScan') THEN ', by ZoneScan' END
        FROM plan_of(query, 'COSTS OFF') plan);

-- Operands that the planner does not know, on columns that the map cannot help with
SELECT condition, output, choice(format('SELECT %s FROM t WHERE %s', output, condition))
FROM unnest(ARRAY['cust = (SELECT 77)', 'skewed = (SELECT 3000)', 'id = (SELECT 5) OR cust = (SELECT 77)',
                  'day > 100 AND cust = (SELECT 77)']) condition,
     unnest(ARRAY['qty', 'sum(qty)', 'max(day)']) output;
SELECT choice('SELECT day FROM t WHERE cust BETWEEN (SELECT 77) AND (SELECT 78) ORDER BY day DESC LIMIT 1');
SELECT choice('SELECT sum(qty) FROM parts WHERE cust = (SELECT 77)');
SELECT choice('SELECT (SELECT sum(qty) FROM t WHERE t.cust = c.cust) FROM c WHERE pick < 5');

-- Each value of a list costs an extent.
SELECT choice(format('SELECT qty FROM t WHERE id IN (%s)', string_agg(format('(SELECT %s)', i * 1000), ', ')))
FROM generate_series(1, 25) i;

-- A generic plan
SET plan_cache_mode = force_generic_plan;
PREPARE total (int) AS SELECT sum(qty) FROM t WHERE cust = $1;
SELECT has_node(plan_of('EXECUTE total (77)'), 'ZoneScan');
RESET plan_cache_mode;

-- The map still answers for an ordered column.
SELECT compare('SELECT sum(qty) FROM t WHERE day BETWEEN (SELECT 10) AND (SELECT 200)');

CALL make_table('tenants', 30000, $$i, (i - 1) / 10000 AS tenant, repeat('.', 56) AS pad$$);
SELECT mirror('CREATE INDEX ON tenants (tenant)');
CALL outlive_snapshots();
VACUUM tenants;
SELECT choice('SELECT count(*) FROM tenants WHERE tenant = (SELECT 1)');

-- Index scans that are each short add up over partitions.
CALL make_partitioned('slices', 't', 'id', 10, 3000);
SELECT mirror('CREATE INDEX ON slices (id)');
CALL outlive_snapshots();
VACUUM slices;
SELECT choice('SELECT count(*) FROM slices');

-- One partition where an index would do does not keep the others from it.
SELECT mirror('CREATE INDEX ON parts (id)');
SELECT compare('SELECT sum(qty) FROM parts WHERE id > 9998');

-- A disabled path is no rival, even if it is kept for its order.
SET enable_indexscan = off;
SET enable_bitmapscan = off;
SELECT compare('SELECT qty FROM t WHERE id < 10 ORDER BY id', 'ZoneScan');
RESET enable_indexscan;
RESET enable_bitmapscan;

-- Numeric keys have gaps, which must not make an unordered column look ordered.
SELECT choice('SELECT amount FROM t WHERE cust < 100 ORDER BY amount LIMIT 50');

-- A bitmap scan keeps its place until it fetches over half of the pages.
SELECT width, output, choice(format('SELECT %s FROM t WHERE cust < %s', output, width))
FROM unnest('{50,450,3000}'::int[]) width, unnest(ARRAY['qty', 'sum(qty)']) output;

-- So does a nested loop against a join filter.
SELECT fact, width, choice(format('SELECT qty FROM c JOIN %s USING (cust) WHERE pick < %s', fact, width))
FROM (VALUES ('t', 170), ('t', 3000), ('parts', 110), ('parts', 3000)) v (fact, width);
-- Also if the table has a condition of its own.
SELECT choice('SELECT qty FROM c JOIN t USING (cust) WHERE pick < 170 AND qty = 5');

-- A scan that loses to an index may still win with a join filter.
CALL make_table('days', 300, 'i AS day, i / 10 AS week');
CALL join_only_by('hashjoin');
SELECT choice('SELECT qty FROM t JOIN days USING (day) WHERE cust < 300 AND week = 7');
RESET enable_nestloop;
RESET enable_mergejoin;

-- An index that needs a row from each of two tables would be searched for every pair.
CREATE INDEX by_pair ON t (day, qty);
CALL make_table('sizes', 97, 'i - 1 AS qty');
SELECT figure(node, 'Total Cost') AS with_pair
FROM nodes(plan_of('SELECT pad FROM t JOIN days USING (day) JOIN sizes USING (qty)', 'COSTS'), 'ZoneScan') node
WHERE node ->> 'Relation Name' = 't' \gset
DROP INDEX by_pair;
SELECT figure(node, 'Total Cost') = :with_pair
FROM nodes(plan_of('SELECT pad FROM t JOIN days USING (day) JOIN sizes USING (qty)', 'COSTS'), 'ZoneScan') node
WHERE node ->> 'Relation Name' = 't';

-- The map is sampled from both ends, so a table whose first half has changed costs about half.
DELETE FROM tenants WHERE (i < 13000 AND i % 100 = 0) OR i % 2000 = 0;
SELECT plan_of('SELECT sum(i) FROM tenants', 'COSTS') #> '{0,Plan,Total Cost}' AS half \gset
SET zonemap.enable_map_aggregate = off;
SELECT :half / (plan_of('SELECT sum(i) FROM tenants', 'COSTS') #> '{0,Plan,Total Cost}')::numeric BETWEEN 0.3 AND 0.7;
RESET zonemap.enable_map_aggregate;

-- Top-N gets no credit for a limit that it has no memory for.
SET work_mem = '64kB';
SELECT n, verdict(query, true), (plan_of(query, 'COSTS') #> '{0,Plan,Total Cost}')::numeric < 2000 AS cheap
FROM unnest('{10,5000}'::int[]) n, format('SELECT day FROM t ORDER BY day DESC OFFSET %s LIMIT 1', n) query;
RESET work_mem;

-- A join that filters nothing costs no less than the grouping below it.
CALL make_table('narrow', 30000, 'i % 97 AS qty', 100);
SELECT verdict(query, true), (plan #>> '{0,Plan,Total Cost}')::numeric >= (node ->> 'Total Cost')::numeric
FROM (VALUES ('SELECT sum(s.qty) FROM narrow JOIN sizes s USING (qty)')) q (query), plan_of(query, 'COSTS') plan,
     nodes(plan, 'ZoneAggregate') node;

-- No workers start for the little that a join filter leaves, nor in place of a faster index scan.
CALL make_table('few', 3, 'i * 70 AS day');
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 20;
SELECT compare('SELECT qty FROM t WHERE qty = 5', 'Gather');
SELECT compare('SELECT qty FROM t JOIN few USING (day) WHERE qty = 5', 'Gather');
SELECT choice('SELECT qty FROM t WHERE cust < 300');
