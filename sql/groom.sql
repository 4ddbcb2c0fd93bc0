-- zonemap_groom() and zonemap_groom_interleaved()
\a\t
CALL begin_test();
CALL make_table('t', 40000, $$i AS id, date '2020-01-01' + i * 7919 % 1000 AS day, nullif(i % 7, 0) AS shop,
    md5(i::text) AS note, point(i, i) AS at$$, 20);
SELECT mirror($$ALTER TABLE t ADD PRIMARY KEY (id), ADD dropped int, ADD later int DEFAULT 5, ALTER note SET STORAGE EXTERNAL;
                ALTER TABLE t DROP dropped; GRANT SELECT ON t TO PUBLIC;
                UPDATE t SET note = repeat(note, 1000) WHERE id = 77; DELETE FROM t WHERE id % 4 = 0$$);
CREATE FUNCTION is_sorted(tbl text, keys text, OUT result boolean) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT bool_and(by_place = by_key) FROM (SELECT row_number() OVER (ORDER BY ctid) AS by_place,
                    row_number() OVER (ORDER BY %s, ctid) AS by_key FROM %s) s', keys, tbl) INTO result;
END $$;
\set one_day 'SELECT * FROM t WHERE day = ''2021-01-02'''
SELECT pg_relation_size('t') AS size \gset
SELECT share_read(:'one_day') > 0.5;

-- A groom that rolls back leaves the table as it was.
BEGIN;
SELECT zonemap_groom('t', 'day');
ROLLBACK;
SELECT is_sorted('t', 'day'), pg_relation_size('t') = :size;

CALL outlive_snapshots();
SET maintenance_work_mem = '1MB';
SELECT zonemap_groom('t', 'day', 'shop');
SELECT is_sorted('t', 'day, shop'), share_read(:'one_day') < 0.02, pg_relation_size('t') < 0.8 * :size;
SELECT audit('t', $$day = '2021-01-02'$$);
SELECT summarized, exact, widened FROM zonemap_tables WHERE relation = 't'::regclass;
SELECT compare('SELECT * FROM t WHERE id = 77', 'Index Scan'), has_table_privilege('public', 't', 'SELECT');

-- A table that is in order is neither rewritten nor locked exclusively.
SELECT pg_relation_filenode('t') AS file \gset
BEGIN;
SELECT zonemap_groom('t', 'day', 'shop'), zonemap_groom('t', 'day'), pg_relation_filenode('t') = :file;
SELECT count(*) FROM pg_locks WHERE relation = 't'::regclass AND mode = 'AccessExclusiveLock';
COMMIT;

-- The transaction's own changes
BEGIN;
SELECT mirror($$UPDATE t SET day = day - 2000 WHERE id < 100; DELETE FROM t WHERE id < 10$$);
SELECT zonemap_groom('t', 'note');
COMMIT;
SELECT is_sorted('t', 'note'), audit('t', $$note LIKE '00%'$$);

-- Progress, as seen from an index expression while the index is rebuilt
CREATE FUNCTION watch(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RAISE NOTICE '%', (SELECT (phase, heap_tuples_written) FROM pg_catalog.pg_stat_progress_cluster
                       WHERE pid = pg_catalog.pg_backend_pid());
    RETURN $1;
END $$;
CALL make_table('watched', 2000, '-i AS v');
CREATE INDEX ON watched (watch(v)) WHERE v = -1;
SELECT zonemap_groom('watched', 'v');

-- Partition by partition
CALL make_table('source', 6000, 'i AS id, CASE WHEN i <= 2000 THEN i ELSE i * 7919 % 6007 END AS v');
CALL make_partitioned('parts', 'source', 'id', 3, 2000);
SELECT pg_relation_filenode('parts_1') AS file \gset
SELECT zonemap_groom('parts', 'v'), pg_relation_filenode('parts_1') = :file, zonemap_groom('parts', 'v');
SELECT is_sorted('parts_2', 'v'), is_sorted('parts_3', 'v'), audit('parts', 'v < 10');

-- Interleaved: a 1% range on either column, one of them skewed
CALL make_table('grid', 200000, $$hashint4(i) AS x, exp(abs(hashint4(-i - 999999) % 100000) / 2000.0::float8) AS y$$);
CREATE VIEW ranges AS
SELECT key, avg(share_read(query)) AS share, bool_and(verdict(query, true) LIKE 'agrees%') AS agree
FROM (SELECT 'x', format('x BETWEEN %s AND %s', p * 42949672, (p + 1) * 42949672) FROM generate_series(-45, 45, 30) p
      UNION ALL
      SELECT 'y', format('y BETWEEN %s AND %s', exp(p / 2.0), exp((p + 1) / 2.0)) FROM generate_series(5, 95, 30) p
     ) r (key, condition), concat('SELECT * FROM grid WHERE ', condition) query
GROUP BY key ORDER BY key;
SELECT zonemap_groom_interleaved('grid', 'x', 'y');
SELECT key, share < 0.1, agree FROM ranges;
SELECT zonemap_groom_interleaved('grid', 'x', 'y');
DROP VIEW ranges;
DROP TABLE grid, twin.grid;
-- Four columns, with NULLs and text
ALTER TABLE t DROP CONSTRAINT t_pkey;
SELECT zonemap_groom_interleaved('t', 'id', 'day', 'shop', 'note');
SELECT audit('t', 'shop IS NULL');
SELECT compare_where('t', 'id BETWEEN 100 AND 199', $$day = '2021-01-02'$$, $$note LIKE '00%'$$);

-- Nothing to order
CALL make_table('empty', 0, 'i AS a, i AS b');
SELECT zonemap_groom('empty', 'a'), zonemap_groom_interleaved('empty', 'a', 'b');

-- Wrong arguments, and a table that is in use
SELECT error_of('SELECT ' || call)
FROM unnest(ARRAY[$$zonemap_groom('t', 'nope')$$, $$zonemap_groom('t', 'day', 'day')$$, $$zonemap_groom('t', 'at')$$,
    $$zonemap_groom('t', 'day', NULL)$$, $$zonemap_groom('t', VARIADIC NULL)$$, $$zonemap_groom('t', VARIADIC '{}')$$,
    $$zonemap_groom_interleaved('t', 'day')$$, $$zonemap_groom_interleaved('t', 'day', 'at')$$,
    $$zonemap_groom_interleaved('t', 'id', 'day', 'shop', 'note', 'later')$$, $$zonemap_groom('t', 'id') FROM t$$]) call;
