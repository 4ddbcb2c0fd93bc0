-- Writes, transactions and cursors behave as on heap, and keep the map right.
\a\t
CALL begin_test();
CALL make_table('t', 5000, $$i AS id, i AS v, 'row ' || i AS note$$);
SELECT mirror('ALTER TABLE t ADD PRIMARY KEY (id)');
CALL outlive_snapshots();
VACUUM t;

SELECT mirror('INSERT INTO t VALUES (5001, -1), (5002, NULL)');
SELECT audit('t', 'v < 0 OR v IS NULL');
SELECT mirror('UPDATE t SET v = 900000 WHERE v = 100');
SELECT audit('t', 'v = 900000');
SELECT mirror('UPDATE t SET v = NULL WHERE v BETWEEN 2000 AND 2009');
SELECT audit('t', 'v IS NULL');
SELECT mirror('DELETE FROM t WHERE v BETWEEN 3000 AND 3499');
SELECT audit('t', 'v BETWEEN 2990 AND 3509');
-- An update does not meet its own rows again.
SELECT mirror('UPDATE t SET v = v + 1000 WHERE v BETWEEN 4000 AND 9000');
SELECT audit('t', 'v > 5990');

-- Upsert and MERGE
SELECT mirror('INSERT INTO t VALUES (10, -10), (6000, -11) ON CONFLICT (id) DO UPDATE SET v = excluded.v');
SELECT mirror('INSERT INTO t VALUES (11, -12), (6001, -13) ON CONFLICT DO NOTHING');
SELECT audit('t', 'v <= -10');
SELECT mirror('INSERT INTO t VALUES (12, 0)');
SELECT mirror($$MERGE INTO t USING (VALUES (20, -20), (21, NULL), (7000, -22)) s (id, v) ON t.id = s.id
    WHEN MATCHED AND s.v IS NULL THEN DELETE
    WHEN MATCHED THEN UPDATE SET v = s.v
    WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v)$$) LIKE 'agrees, rows=3%';
SELECT audit('t', 'v <= -20');

COPY t FROM stdin;
8000	-30	copied
8001	\N	copied
\.
INSERT INTO twin.t VALUES (8000, -30, 'copied'), (8001, NULL, 'copied');
SELECT audit('t', 'v = -30');
COPY (SELECT * FROM t WHERE note = 'copied') TO stdout;

-- Rollbacks
BEGIN;
SELECT mirror('UPDATE t SET v = -40 WHERE v = 500');
SAVEPOINT s;
SELECT mirror('DELETE FROM t WHERE v < 1000');
SELECT mirror('INSERT INTO t SELECT i, -41 FROM generate_series(10000, 11000) i');
SELECT audit('t', 'v <= -40');
ROLLBACK TO s;
SELECT audit('t', 'v <= -40');
SELECT mirror('TRUNCATE t');
SELECT audit('t', 'v <= -40');
ROLLBACK;
SELECT audit('t', 'v <= -40 OR v = 500');

-- Foreign keys
SELECT mirror('CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE ON UPDATE CASCADE)
               WITH (fillfactor = 10); INSERT INTO child SELECT generate_series(1000, 2999)');
SELECT mirror('INSERT INTO child VALUES (99999)');
SELECT mirror('UPDATE t SET id = -1 WHERE v = 1500');
SELECT mirror('DELETE FROM t WHERE v BETWEEN 2500 AND 2509');
SELECT audit('child', 'id < 0');

-- Triggers: the map has the row as it was stored.
CREATE FUNCTION negate() RETURNS trigger LANGUAGE plpgsql AS
$$BEGIN NEW.v := -NEW.v; RETURN NEW; END$$;
CREATE FUNCTION count_changes() RETURNS trigger LANGUAGE plpgsql AS
$$BEGIN RAISE NOTICE '%: % rows', TG_TABLE_SCHEMA, (SELECT count(*) FROM changed); RETURN NULL; END$$;
SELECT mirror('CREATE TRIGGER negate BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION negate();
               CREATE TRIGGER count AFTER UPDATE ON t REFERENCING NEW TABLE AS changed
               EXECUTE FUNCTION count_changes()');
SELECT mirror('UPDATE t SET note = NULL WHERE v BETWEEN 700 AND 704');
SELECT audit('t', 'v < -600');
SELECT mirror('DROP TRIGGER negate ON t; DROP TRIGGER count ON t');

-- TOAST: a compressed value, and one stored out of line
SELECT mirror($$UPDATE t SET note = repeat('z', 50000) WHERE v = 800$$);
SELECT mirror($$ALTER TABLE t ALTER note SET STORAGE EXTERNAL;
                UPDATE t SET note = repeat('zy', 25000) WHERE v = 1800$$);
SELECT pg_relation_size(reltoastrelid) > 0 FROM pg_class WHERE oid = 't'::regclass;
CALL outlive_snapshots();
VACUUM t;
SELECT audit('t', $$note = repeat('z', 50000)$$);
SELECT audit('t', $$note LIKE 'zy%'$$);

-- System columns, whole rows, row locks and other kinds of scan
SELECT compare($$SELECT tableoid = 't'::regclass, t, (SELECT id FROM t u WHERE u.ctid = t.ctid)
                 FROM t WHERE v = 900$$);
SELECT compare('SELECT * FROM t WHERE v BETWEEN 900 AND 902 FOR UPDATE');
SELECT compare($$SELECT * FROM t WHERE ctid >= '(0,0)' AND ctid < '(100000,0)'$$);
SELECT count(*) FROM t WHERE ctid = '(0,1)';
SELECT compare('SELECT * FROM t TABLESAMPLE SYSTEM (100) WHERE v = 900');
SELECT compare('SELECT * FROM t TABLESAMPLE BERNOULLI (100) WHERE v = 900');

-- Cursors
SELECT zonemap_stats_reset();
BEGIN;
DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT v FROM t WHERE v IN (50, 1200, 2700, 3900);
FETCH 3 FROM c;
FETCH BACKWARD 2 FROM c;
FETCH LAST FROM c;
FETCH ABSOLUTE 2 FROM c;
UPDATE t SET v = -2700 WHERE v = 2700;
COMMIT;
FETCH ALL FROM c;
CLOSE c;
BEGIN;
DECLARE c CURSOR FOR SELECT v FROM t WHERE v IN (60, 3800) FOR UPDATE;
FETCH c;
UPDATE t SET v = -60000 WHERE CURRENT OF c RETURNING id, v;
FETCH c;
DELETE FROM t WHERE CURRENT OF c RETURNING id;
DECLARE unlocked CURSOR FOR SELECT v FROM t WHERE v = 3801;
FETCH unlocked;
DELETE FROM t WHERE CURRENT OF unlocked RETURNING id;
COMMIT;
SELECT extents_skipped > extents_read FROM zonemap_stats;
SELECT id FROM t WHERE v = -60000 OR v IN (3800, 3801);
SELECT * FROM zonemap_verify('t');

-- A large load leaves no extent unsummarized, where single inserts leave the last one open.
CREATE TABLE loaded USING zonemap WITH (fillfactor = 10, autovacuum_enabled = off)
AS SELECT i FROM generate_series(1, 3000) i;
CREATE TABLE inserted (i int) USING zonemap WITH (fillfactor = 10, autovacuum_enabled = off);
INSERT INTO inserted TABLE loaded;
SELECT tbl, compare(query), figure(plan_of(query), 'Extents Read')
FROM unnest('{loaded,inserted}'::text[]) tbl, format('SELECT * FROM %s WHERE i < 0', tbl) query;

-- Rows that go into an open extent do not fetch the metapage one by one.
CALL make_table('appended', 0, 'i', 100);
BEGIN;
SELECT pg_stat_get_xact_blocks_fetched('appended'::regclass) AS fetched \gset
INSERT INTO appended SELECT generate_series(1, 10000);
SELECT pg_stat_get_xact_blocks_fetched('appended'::regclass) - :fetched < 11000;
INSERT INTO twin.appended SELECT generate_series(1, 10000);
COMMIT;
SELECT audit('appended', 'i = 5');
