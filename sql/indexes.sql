-- Every kind of index builds on a table that has map pages among its own.
\a\t
CALL begin_test();
CALL make_table('t', 4000, 'i AS id, i AS v, int4range(i, i + 1) AS span, ARRAY[i] AS tags');
SELECT mirror('UPDATE t SET v = -v WHERE id % 500 = 0');
CREATE INDEX by_btree ON t (v);
CREATE INDEX by_expression ON t ((id * 2)) WHERE id < 100;
CREATE INDEX by_gist ON t USING gist (span);
CREATE INDEX by_gin ON t USING gin (tags);
-- An index built over HOT chains is not used while an older snapshot exists.
CALL outlive_snapshots();
SET enable_seqscan = off;
SELECT compare('SELECT v FROM t WHERE v < 0 ORDER BY v'),
       compare('SELECT * FROM t WHERE id * 2 = 50 AND id < 100'),
       compare($$SELECT * FROM t WHERE span && '[10,20)'$$),
       compare($$SELECT * FROM t WHERE tags && '{1,4000}'$$, 'Bitmap Heap Scan');
DROP INDEX by_btree, by_expression, by_gist, by_gin;

CREATE INDEX CONCURRENTLY by_hash ON t USING hash (v);
CREATE INDEX CONCURRENTLY by_spgist ON t USING spgist (span);
CREATE INDEX CONCURRENTLY by_brin ON t USING brin (id) WITH (pages_per_range = 1);
SELECT mirror('INSERT INTO t SELECT i, i, int4range(i, i + 1) FROM generate_series(4001, 6000) i');
SELECT brin_summarize_new_values('by_brin') > 0;
REINDEX INDEX CONCURRENTLY by_hash;
REINDEX INDEX by_spgist;
SELECT compare('SELECT * FROM t WHERE v = -500'),
       compare($$SELECT * FROM t WHERE span && '[5000,5010)'$$);
-- A lossy bitmap covers the map's pages too.
SELECT compare('SELECT * FROM t WHERE id > 0', 'Bitmap Heap Scan');
DROP INDEX CONCURRENTLY by_hash;
DROP INDEX by_spgist, by_brin;

-- A parallel build, and an index-only scan
SET min_parallel_table_scan_size = 0;
SET maintenance_work_mem = '128MB';
CREATE UNIQUE INDEX by_id ON t (id);
CALL outlive_snapshots();
VACUUM t;
SET enable_bitmapscan = off;
SELECT compare('SELECT id FROM t WHERE id > 0', 'Index Only Scan');
SELECT figure(plan_of('SELECT id FROM t WHERE id > 0'), 'Heap Fetches') < 600;
RESET enable_bitmapscan;
RESET enable_seqscan;

-- Constraints that rest on indexes
SELECT mirror('CREATE UNIQUE INDEX ON t ((v / 2))');
SELECT mirror('ALTER TABLE t ADD EXCLUDE USING gist (span WITH &&)');
SELECT mirror($$INSERT INTO t (id, span) VALUES (0, '[5,7)')$$);
SELECT mirror('ALTER TABLE t ADD UNIQUE (v) DEFERRABLE');
SELECT mirror('UPDATE t SET v = v + 1');
SELECT mirror('INSERT INTO t (id, v) VALUES (0, 5)');
DROP INDEX by_id;
SELECT audit('t', 'id = 77');
