-- Join filters: which joins and keys take one, and what kind
\a\t
CALL begin_test();
CALL make_table('fact', 20000, $$i AS id, i / 100 AS day, i * 7 % 1000 AS item, nullif(i % 50, 0) AS shop,
    i::int2 AS small, i::float4 AS real, i * 1.0 AS exact, to_char(i, 'FM00000')::varchar AS code,
    to_char(i, 'FM00000')::char(8) AS padded, ARRAY[i] AS list$$, 50);
CREATE TABLE keys AS SELECT unnest('{1,2,2,15000,NULL,-5}'::int[]) AS k;
ANALYZE keys;
CALL join_only_by('hashjoin');

-- What EXPLAIN says of each filter in a query
CREATE FUNCTION filters(query text) RETURNS SETOF jsonb LANGUAGE sql AS $$
    SELECT jsonb_array_elements(scan -> 'Join Filters') FROM nodes(plan_of(query), 'ZoneScan') scan
$$;

-- Kinds of join.  The last four must keep the rows that find no match.
SELECT compare('SELECT * FROM fact JOIN keys ON id = k');
SELECT compare('SELECT * FROM fact WHERE id IN (SELECT k FROM keys)');
SELECT compare('SELECT * FROM fact RIGHT JOIN keys ON id = k');
SELECT compare('SELECT id FROM fact LEFT JOIN keys ON id = k');
SELECT compare('SELECT id FROM fact FULL JOIN keys ON id = k');
SELECT compare('SELECT id FROM fact WHERE NOT EXISTS (SELECT FROM keys WHERE id = k)');
SELECT compare('SELECT id FROM fact WHERE id NOT IN (SELECT k FROM keys WHERE k > 0)');
-- Right anti joins came with version 16, and right semi joins with 18.
SELECT result LIKE 'agrees, rows=2%',
       result LIKE '%join filter' OR current_setting('server_version_num')::int < 160000
FROM compare('SELECT * FROM keys WHERE NOT EXISTS (SELECT FROM fact WHERE id = k)') result;
SELECT result LIKE 'agrees, rows=4%',
       result LIKE '%join filter' OR current_setting('server_version_num')::int < 180000
FROM compare('SELECT * FROM keys WHERE EXISTS (SELECT FROM fact WHERE id = k)') result;

-- Any build side, an unsorted key, several keys, and stacked joins
SELECT compare('SELECT * FROM fact JOIN generate_series(5, 9) k ON id = k');
SELECT compare('SELECT * FROM fact a JOIN fact b ON a.id = b.id + 1 WHERE b.id < 5');
SELECT compare('SELECT * FROM fact JOIN keys ON shop = k');
SELECT compare('SELECT * FROM fact JOIN keys ON id = k AND shop = k');
SELECT compare('SELECT * FROM fact JOIN keys ON abs(id) = k');
\set star 'SELECT * FROM fact JOIN keys a ON day = a.k JOIN keys b ON shop = b.k'
SELECT compare(:'star');
SELECT f ->> 'Column', figure(f, 'Rows Removed') + figure(f, 'Extents Removed') > 0 FROM filters(:'star') f ORDER BY 1;
SELECT share_read(:'star') < 0.2;
-- The filter that removes most goes first, whichever join is the lower.
SET join_collapse_limit = 1;
SELECT compare(query), (SELECT figure(f, 'Rows Removed') > 15000 FROM filters(query) f WHERE f ->> 'Column' = 'item')
FROM (VALUES ('JOIN generate_series(1, 25) s ON shop = s', 'JOIN generate_series(1, 5) i ON item = i')) j (weak, strong),
     unnest(ARRAY[concat_ws(' ', weak, strong), concat_ws(' ', strong, weak)]) joins,
     concat('SELECT id FROM fact ', joins) query;
RESET join_collapse_limit;

-- Keys of other types.  An array gets the bloom filter alone.
CREATE DOMAIN identifier AS int8;
SELECT condition, compare('SELECT id FROM fact JOIN keys ON ' || condition)
FROM unnest(ARRAY['id = k::int8', 'id = k * 4294967296 + 1', 'small = k', 'id = k::int2', 'id = k::identifier',
                  'real = k::float8', 'real = k + 0.1::float8', 'exact = k::numeric(10, 3)',
                  $$code = to_char(k, 'FM00000')$$, $$padded = to_char(k, 'FM00000')::char(20)$$,
                  'list = ARRAY[k]']) condition;

-- The filter fits the build side.
CREATE TABLE many AS SELECT i AS dense, i * 1000003::int8 AS sparse FROM generate_series(1, 100) i;
ANALYZE many;
SELECT compare(query), f ->> 'Kind', f ->> 'Keys'
FROM unnest(ARRAY['dense', 'sparse']) key,
     format('SELECT id FROM fact JOIN many ON id = %s', key) query, filters(query) f;
-- A bloom filter of few keys and one of many each let little else through.
SELECT compare(query), f ->> 'Kind', figure(f, 'Size'), figure(f, 'Rows Removed') > 0.98 * (20000 - count)
FROM unnest('{500,5000}'::int[]) count,
     format('SELECT id FROM fact JOIN generate_series(1, %s) k ON list = ARRAY[k * 4] AND k %% 1 = 0', count) query,
     filters(query) f;
-- Keys just outside a bitmap that ends with a word
SELECT compare(query), figure(f, 'Rows Removed')
FROM (VALUES ('SELECT id FROM fact JOIN generate_series(101, 164) k ON item = k')) q (query), filters(query) f;
-- With no keys, nothing is read.
SELECT compare(query), figure(plan_of(query), 'Extents Read')
FROM (VALUES ('SELECT id FROM fact JOIN many ON id = dense AND sparse % 1 = 1'),
             ('SELECT id FROM fact JOIN many ON id = nullif(dense, dense)')) q (query);

-- Several batches; and past work_mem, only the bounds
CREATE FUNCTION spread_keys(count int) RETURNS SETOF numeric LANGUAGE plpgsql ROWS 10 AS
$$BEGIN RETURN QUERY SELECT i / 100.0 FROM generate_series(1, count) i; END$$;
SET work_mem = '64kB';
SET hash_mem_multiplier = 1;
SELECT compare(query), figure(plan_of(query), 'Hash Batches') > 1, f ->> 'Kind', figure(f, 'Size') <= 64
FROM unnest('{3000,200000}'::int[]) count,
     format('SELECT id FROM fact JOIN spread_keys(%s) k ON exact = k', count) query, filters(query) f;
RESET work_mem;
RESET hash_mem_multiplier;

-- A filter that removes nothing switches itself off, unless it is forced.
\set useless 'SELECT id FROM fact JOIN many ON shop = dense WHERE shop IS NOT NULL'
SELECT compare(:'useless'), figure(plan_of(:'useless'), 'Times Switched Off') > 0;
SET zonemap.join_filter = force;
SELECT compare(:'useless'), figure(plan_of(:'useless'), 'Times Switched Off');
RESET zonemap.join_filter;
-- It tries again, and then finds rows to remove.
CALL make_table('shift', 20000, 'CASE WHEN i <= 5000 OR i % 20 = 0 THEN 50 ELSE 0 END AS v');
SELECT compare(query), figure(f, 'Times Switched Off') > 0, figure(f, 'Rows Removed') > 5000
FROM (VALUES ('SELECT v FROM shift JOIN many ON v = dense')) q (query), filters(query) f;

-- Rescans: one that rebuilds the hash table, one that keeps it, and a generic plan
SELECT compare('SELECT x, (SELECT array_agg(id ORDER BY id) FROM fact JOIN keys ON id = k + x)
                FROM (VALUES (0), (3000), (NULL), (90000), (10), (0)) v (x)');
SELECT compare('SELECT x, (SELECT array_agg(id ORDER BY id) FROM fact JOIN keys ON id = k WHERE id % 7 <> x)
                FROM (VALUES (1), (2), (6)) v (x)');
SET plan_cache_mode = force_generic_plan;
PREPARE shifted (int) AS SELECT id FROM fact JOIN keys ON id = k + $1 ORDER BY id;
SELECT zonemap_stats_reset();
EXECUTE shifted(0);
EXECUTE shifted(6000);
SELECT bytes_saved_by_join_filters > 0 FROM zonemap_stats;
RESET plan_cache_mode;

-- Partitions: those without the keys cost a few map pages.
CALL make_partitioned('parts', 'fact', 'id', 4, 5000);
CALL make_partitioned('other_parts', 'fact', 'id', 4, 5000);
VACUUM parts;
SELECT compare('SELECT * FROM parts JOIN keys ON day = k');
SELECT scan ->> 'Relation Name', scan ->> 'Extents Read' = '0',
       figure(scan, 'Shared Hit Blocks') + figure(scan, 'Shared Read Blocks') < 10
FROM nodes(plan_of('SELECT * FROM parts JOIN keys ON day = k', 'ANALYZE, BUFFERS'), 'ZoneScan') scan ORDER BY 1;
SET enable_partitionwise_join = on;
SELECT compare('SELECT * FROM parts a JOIN other_parts b USING (id) WHERE b.day IN (1, 60, 110, 160)');
RESET enable_partitionwise_join;

-- Row estimates stay core's, while the cost falls.
SELECT plan_of('SELECT * FROM fact JOIN keys ON id = k', 'COSTS') #> '{0,Plan}' AS filtered \gset
SET zonemap.join_filter = off;
SELECT plan -> 'Plan Rows' = :'filtered'::jsonb -> 'Plan Rows', plan -> 'Total Cost' > :'filtered'::jsonb -> 'Total Cost'
FROM jsonb_extract_path(plan_of('SELECT * FROM fact JOIN keys ON id = k', 'COSTS'), '0', 'Plan') plan;
RESET zonemap.join_filter;

-- Parameterized scans
CALL join_only_by('nestloop');
SELECT compare('SELECT * FROM keys LEFT JOIN fact ON id = k', 'Nested Loop');
SELECT compare('SELECT * FROM keys JOIN fact ON id BETWEEN k AND k + 2', 'Nested Loop');
SELECT compare('SELECT * FROM keys, LATERAL (SELECT id FROM fact WHERE id = k OFFSET 0) f', 'Nested Loop');
CALL join_only_by('hashjoin');

-- Writes
SELECT mirror('UPDATE fact SET shop = 0 FROM keys WHERE id = k');
SELECT mirror('MERGE INTO fact USING (SELECT DISTINCT k + 10 FROM keys) s (k) ON id = k
               WHEN MATCHED THEN UPDATE SET shop = 0 WHEN NOT MATCHED THEN INSERT (id) VALUES (k)');
SELECT mirror('DELETE FROM fact USING keys WHERE id = k + 20');
SELECT audit('fact', 'shop = 0');

-- A connection's first query, which loads the library while it is planned
\c
SET enable_nestloop = off;
SET enable_mergejoin = off;
SELECT id FROM zoned.parts JOIN zoned.keys ON id = k ORDER BY id;
SELECT bytes_saved_by_join_filters > 0 FROM zonemap_stats;
