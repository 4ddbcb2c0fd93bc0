-- What the map covers, and how large it is
\a\t
CALL begin_test();
CREATE FUNCTION extra_pages(tbl text) RETURNS bigint LANGUAGE sql
RETURN (pg_relation_size('zoned.' || tbl) - pg_relation_size('twin.' || tbl)) / current_setting('block_size')::int;
CREATE FUNCTION columns_like(template text, count int) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(format(template, c), ', ') FROM generate_series(1, count) c);

CALL make_table('empty', 0, 'i');
CALL make_table('tiny', 100, 'i, i::text AS t', 100);
VACUUM empty, tiny;
SELECT extra_pages('empty') <= 1, extra_pages('tiny'), zonemap_size('tiny'), audit('tiny', 'i = 5');

CALL make_table('ten', 16000, columns_like('i + %1$s AS c%1$s', 10));
VACUUM ten;
SELECT zonemap_size('ten') < 0.02 * pg_relation_size('ten'), audit('ten', 'c10 = 500');

-- Unsupported columns do not count towards the first hundred.
SELECT columns_like('NULL::point AS p%s', 30) AS points, columns_like('i + %1$s AS c%1$s', 100) AS numbers \gset
CREATE UNLOGGED TABLE hundred USING zonemap WITH (fillfactor = 10, autovacuum_enabled = off)
AS SELECT :points, :numbers FROM generate_series(1, 10000) i;
VACUUM hundred;
SELECT zonemap_size('hundred') < 0.02 * pg_relation_size('hundred');
SELECT compare('SELECT c1 FROM hundred WHERE c1 = 500'), compare('SELECT c1 FROM hundred WHERE c100 = 500');
SELECT count(*) FILTER (WHERE mapped) FROM zonemap_columns('hundred');

-- A column that is added later is mapped by the next VACUUM.
SELECT mirror('ALTER TABLE ten ADD later int DEFAULT 1; UPDATE ten SET later = 2 WHERE c1 = 500');
SELECT compare('SELECT * FROM ten WHERE later = 2') LIKE 'agrees, rows=1%';
VACUUM ten;
SELECT mapped, summarized FROM zonemap_columns('ten') WHERE column_name = 'later';
SELECT audit('ten', 'later = 2');
-- Also when nothing else has changed
SELECT mirror($$ALTER TABLE ten ADD idle text DEFAULT 'a'$$);
SELECT mapped, reason FROM zonemap_columns('ten') WHERE column_name = 'idle';
VACUUM ten;
SELECT audit('ten', $$idle = 'b'$$);

-- A Seq Scan of a small table passes the metapage by, and can still turn around anywhere.
SET zonemap.enable_scan = off;
CALL make_table('few', 100, 'i');
SELECT count(*) FROM few;
BEGIN;
SELECT pg_stat_get_xact_blocks_fetched('few'::regclass) AS ours, pg_stat_get_xact_blocks_fetched('twin.few'::regclass) AS theirs \gset
SELECT verdict('TABLE few', true);
SELECT pg_stat_get_xact_blocks_fetched('few'::regclass) - :ours = pg_stat_get_xact_blocks_fetched('twin.few'::regclass) - :theirs;
DECLARE c SCROLL CURSOR FOR TABLE few;
FETCH ABSOLUTE 90 FROM c;
FETCH RELATIVE -80 FROM c;
FETCH RELATIVE 90 FROM c;
FETCH NEXT FROM c;
FETCH RELATIVE -100 FROM c;
FETCH PRIOR FROM c;
FETCH LAST FROM c;
COMMIT;
