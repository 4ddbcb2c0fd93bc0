-- What EXPLAIN shows, in each format
\a\t
CALL begin_test();
-- Two rows to a page, and so 32 to an extent
CREATE TABLE t (i int, digit int, filler char(300) DEFAULT '') USING zonemap
WITH (fillfactor = 10, autovacuum_enabled = off);
INSERT INTO t SELECT i, i % 10 FROM generate_series(1, 400) i;
CREATE TABLE keys AS SELECT unnest('{1,2,200}'::int[]) AS k;
CALL outlive_snapshots();
VACUUM ANALYZE t, keys;
CALL join_only_by('hashjoin');
SET enable_sort = off;

SELECT explain('SELECT i FROM t WHERE i < 50 AND i % 2 = 0 AND (digit = 4 OR digit = 5)');
SELECT explain('SELECT i FROM t WHERE i < 50 AND i % 2 = 0 AND (digit = 4 OR digit = 5)', 'ANALYZE');
SELECT explain('SELECT i FROM t WHERE i < 50', 'VERBOSE');
SELECT explain('SELECT i FROM t JOIN keys ON i = k');
SELECT explain('SELECT i FROM t JOIN keys ON i = k', 'ANALYZE');
SELECT explain('SELECT digit, sum(i) FROM t GROUP BY digit');
SELECT explain('SELECT count(*) FROM t WHERE i > 100', 'ANALYZE');
RESET enable_sort;
SELECT explain('SELECT i FROM t ORDER BY i DESC LIMIT 2', 'ANALYZE');
SELECT explain('SELECT i FROM t WHERE i = 1 LIMIT 0', 'ANALYZE');

-- The other formats have every figure, even those that are zero.
\set query 'SELECT i FROM t JOIN keys ON i = k WHERE i < 300'
SELECT key, value FROM nodes(plan_of(:'query'), 'ZoneScan') scan, jsonb_each(scan)
WHERE key ~ 'Cond|Filter|Extents|Saved|Top-N' ORDER BY key COLLATE "C";
SELECT trim(line) FROM explain(:'query', 'ANALYZE, FORMAT YAML') plan, string_to_table(plan, E'\n') line
WHERE line ~ 'Zone|Filter|Extents|Kind|Keys';
SELECT trim(line) FROM explain(:'query', 'ANALYZE, FORMAT XML') plan, string_to_table(plan, E'\n') line
WHERE line ~ 'Zone|Filter|Extents|Kind|Keys';
