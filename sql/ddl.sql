-- Rewrites, ALTER TABLE, and the other kinds of table
\a\t
CALL begin_test();
CREATE FUNCTION method_of(tbl regclass) RETURNS name LANGUAGE sql
RETURN (SELECT amname FROM pg_class c JOIN pg_am a ON a.oid = relam WHERE c.oid = tbl);
CALL make_table('t', 4000, 'i AS id, i * 1237 % 4000 AS v, i::varchar(10) AS code');

SELECT mirror('DELETE FROM t WHERE id % 4 = 0');
VACUUM FULL t;
SELECT audit('t', 'id < 10');
SELECT mirror('CREATE INDEX by_v ON t (v); CLUSTER t USING by_v; DROP INDEX by_v');
SELECT audit('t', 'v < 10');
SELECT mirror('TRUNCATE t');
SELECT audit('t', 'v < 10');
SELECT mirror('INSERT INTO t SELECT i, i, i FROM generate_series(1, 4000) i');
SELECT audit('t', 'v < 10');

-- VACUUM cuts off the table's end, which then grows again.
SELECT mirror('DELETE FROM t WHERE id > 1000');
CALL outlive_snapshots();
VACUUM t;
SELECT mirror('INSERT INTO t SELECT i, -i, i FROM generate_series(1001, 4000) i');
SELECT audit('t', 'v < -3990');

-- There and back
ALTER TABLE t SET ACCESS METHOD heap;
SELECT method_of('t'), compare('SELECT * FROM t WHERE id < 10', 'Seq Scan');
ALTER TABLE t SET ACCESS METHOD zonemap;
SELECT method_of('t'), audit('t', 'id < 10');
BEGIN;
ALTER TABLE t SET ACCESS METHOD heap;
ROLLBACK;
SELECT method_of('t'), audit('t', 'id < 10');

-- Columns
SELECT mirror('ALTER TABLE t ALTER v TYPE numeric USING v / 2.0');
SELECT audit('t', 'v = 0.5');
SELECT mirror('ALTER TABLE t ALTER code TYPE text');
SELECT audit('t', $$code = '3999'$$);
SELECT mirror('ALTER TABLE t ADD flag int DEFAULT 7, ADD twice int GENERATED ALWAYS AS (id * 2) STORED');
SELECT audit('t', 'twice = 14 AND flag = 7');
SELECT mirror('ALTER TABLE t DROP v; ALTER TABLE t RENAME id TO key; ALTER TABLE t ADD v int DEFAULT 3');
SELECT mirror('INSERT INTO t (key, v) VALUES (4001, 4)');
SELECT audit('t', 'v = 3 AND key > 3990');
BEGIN;
SELECT mirror('ALTER TABLE t DROP code, ADD extra date');
SELECT mirror($$UPDATE t SET extra = '2025-01-01' WHERE key = 5$$);
ROLLBACK;
SELECT mirror($$UPDATE t SET code = 'x' WHERE key = 6$$);
CALL outlive_snapshots();
VACUUM t;
SELECT audit('t', $$code = 'x'$$);
SELECT mirror('ALTER TABLE t ALTER key SET NOT NULL, ADD CHECK (key > 0)');
SELECT mirror('ALTER TABLE t ADD CHECK (key < 4000)');

-- Unlogged and temporary tables
SELECT mirror('ALTER TABLE t SET UNLOGGED');
SELECT mirror('UPDATE t SET key = 9000 WHERE key = 2000');
SELECT audit('t', 'key = 9000');
SELECT mirror('ALTER TABLE t SET LOGGED');
SELECT audit('t', 'key = 9000');
CREATE TEMP TABLE scratch (i int) USING zonemap WITH (fillfactor = 10) ON COMMIT DELETE ROWS;
BEGIN;
INSERT INTO scratch SELECT generate_series(1, 3000);
SELECT audit('scratch', 'i = 5');
COMMIT;
BEGIN;
INSERT INTO scratch SELECT generate_series(3000, 1, -1);
SELECT audit('scratch', 'i = 5');
COMMIT;

-- Materialized views
SELECT mirror('CREATE MATERIALIZED VIEW m WITH (fillfactor = 10) AS SELECT key, twice FROM t;
               CREATE UNIQUE INDEX ON m (key)');
SELECT method_of('m'), audit('m', 'twice = 10');
SELECT mirror('UPDATE t SET key = 9001 WHERE key = 5');
REFRESH MATERIALIZED VIEW CONCURRENTLY m;
REFRESH MATERIALIZED VIEW twin.m;
SELECT audit('m', 'twice IN (10, 18002)');
REFRESH MATERIALIZED VIEW m;
SELECT audit('m', 'twice IN (10, 18002)');

-- Partitions: rows that move, a heap partition, and one whose columns are in another order
CALL make_table('source', 4000, 'i AS id, i AS v');
CALL make_partitioned('p', 'source', 'id', 2, 2000);
SELECT mirror('CREATE TABLE p_heap PARTITION OF p DEFAULT USING heap;
               CREATE TABLE p_3 (v int, id int) WITH (fillfactor = 10);
               INSERT INTO p_3 SELECT i, i FROM generate_series(4001, 6000) i;
               ALTER TABLE p ATTACH PARTITION p_3 FOR VALUES FROM (4001) TO (6001)');
SELECT mirror('UPDATE p SET id = id + 2000 WHERE v IN (10, 2010, 4010)');
SELECT audit('p', 'v IN (10, 2010, 4010)');
SELECT mirror('ALTER TABLE p DETACH PARTITION p_3');
SELECT audit('p_3', 'v = 2010');

-- Inheritance, no columns, and no mapped columns
SELECT mirror('CREATE TABLE heir (extra text) INHERITS (source); INSERT INTO heir VALUES (1, 5)');
SELECT audit('source', 'v = 5');
SELECT mirror('CREATE TABLE bare (); INSERT INTO bare SELECT FROM generate_series(1, 10000)');
SELECT audit('bare', 'true');
CALL make_table('shapes', 2000, 'point(i, i) AS at');
VACUUM shapes;
SELECT audit('shapes', 'at IS NULL');
