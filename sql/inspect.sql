-- The functions and views that describe a map
\a\t
CALL begin_test();
CALL make_table('t', 30000, $$i, i * 7919 % 30011 AS scattered, i / 7500 AS quarter, i % 1500 AS sawtooth,
    'a very long prefix that all of these share, and then ' || i AS long, point(i, i) AS at, NULL::date AS absent$$, 30);
CALL outlive_snapshots();
VACUUM t;

SELECT column_name, mapped, reason, summarized,
       CASE WHEN read_share < 0.05 THEN 'little' WHEN read_share < 0.5 THEN 'some' WHEN read_share <= 1 THEN 'most' END,
       sparkline IS NOT NULL
FROM zonemap_columns('t') WHERE column_name <> 'long';
-- The line of a rising column rises.
SELECT sparkline = (SELECT string_agg(c, '' ORDER BY c COLLATE "C") FROM string_to_table(sparkline, NULL) c),
       left(sparkline, 1) <> right(sparkline, 1)
FROM zonemap_columns('t') WHERE column_name = 'i';
SELECT extents > 1, mapped_columns, summarized, exact, widened, best_column, best_read_share < 0.05, problem
FROM zonemap_tables WHERE relation = 't'::regclass;
SELECT count(*) FROM zonemap_tables WHERE relation = 'twin.t'::regclass;

-- Advice on the heap twin, and the figure for the map, against what equalities really read
SELECT a.column_name, abs(a.read_share - actual) < 0.1, abs(c.read_share - actual) < 0.1,
       abs(a.skip_share + a.read_share - 1) < 0.001
FROM zonemap_advise('twin.t') a JOIN zonemap_columns('t') c USING (column_name),
     LATERAL (SELECT avg(share_read(format('SELECT FROM t WHERE %I = %L', column_name, to_jsonb(r) ->> column_name)))
              FROM twin.t r WHERE i % 3001 = 1500) s (actual)
WHERE a.mapped AND column_name <> 'absent' ORDER BY column_name;
SELECT column_name, reason FROM zonemap_advise('twin.t') WHERE NOT mapped;

-- Extents tile the table, and their figures are those of their rows.
SELECT bool_and((min, max, row_count) IS NOT DISTINCT FROM (low::text, high::text, rows)), sum(row_count),
       sum(last_block - first_block + 1) = pg_relation_size('t') / current_setting('block_size')::int
FROM zonemap_extents('t', 'i'),
     LATERAL (SELECT min(i), max(i), count(*) FROM t
              WHERE ctid >= format('(%s,0)', first_block)::tid AND ctid < format('(%s,0)', last_block + 1)::tid
             ) r (low, high, rows);
SELECT DISTINCT min, has_nulls, has_values FROM zonemap_extents('t', 'absent') WHERE row_count > 0;
SELECT DISTINCT min_exact, max_exact FROM zonemap_extents('t', 'long') WHERE has_values;

-- An extent's states
CALL make_table('life', 2000, $$i, date '2025-01-01' + i AS day$$);
CREATE VIEW first_extent AS SELECT state, min, min_exact, has_nulls FROM zonemap_extents('life', 'day') WHERE extent = 0;
TABLE first_extent;
SELECT state, min, has_nulls FROM zonemap_extents('life', 'day') ORDER BY extent DESC LIMIT 1;
CALL outlive_snapshots();
SELECT zonemap_summarize('life') > 0, zonemap_summarize('life'), zonemap_summarize('life', rebuild => true) > 0;
TABLE first_extent;
-- VACUUM tightens the bounds, and an update that stays in the extent widens them.
DELETE FROM life WHERE i BETWEEN 1 AND 5;
CALL outlive_snapshots();
VACUUM life;
TABLE first_extent;
UPDATE life SET day = '1999-01-01' WHERE i = 6;
TABLE first_extent;
SELECT widened > 0, exact < 1 FROM zonemap_tables WHERE relation = 'life'::regclass;

-- Bounds print as values of their type.
CALL make_table('typed', 2000, $$i > 0 AS flag, 1 + i * 0.25 AS amount, i / 4::float8 AS ratio, i * interval '1 h' AS span,
    timestamptz '2025-01-01' + i * interval '1 s' AS tz, to_char(i, 'FM0000') AS code, inet '10.0.0.0' + i AS address$$);
SET intervalstyle = postgres;
SELECT column_name, min, min_exact FROM zonemap_columns('typed'), zonemap_extents('typed', column_name) WHERE extent = 0;

-- The connection's figures
CREATE VIEW counted AS
SELECT scans, extents_read > 0, extents_skipped > 0 AS skipped, extents_answered > 0 AS answered,
       bytes_saved_by_conditions > 0 AS conditions, bytes_saved_by_topn > 0 AS topn,
       bytes_saved_by_answers > 0 AS answers, bytes_returned > 0 AS returned
FROM zonemap_stats;
SELECT zonemap_stats_reset();
TABLE counted;
SELECT i FROM t WHERE i = 5;
TABLE counted;
SELECT i FROM t ORDER BY i LIMIT 1;
SELECT count(*) FROM t;
TABLE counted;

SELECT DISTINCT kind FROM zonemap_operators ORDER BY 1;
SELECT f, (SELECT string_agg(DISTINCT kind, ',') FROM zonemap_operators WHERE function = f)
FROM unnest('{"int48lt(int4,int8)", "uuid_eq(uuid,uuid)", "textlike(text,text)", "date_trunc(text,timestamptz)",
              "sum(numeric)", "max(date)", "sum(float8)", "point_eq(point,point)"}'::regprocedure[]) f;

-- Partitioned tables, and odd names
CALL make_partitioned('parts', 'typed', 'amount', 2, 300);
CREATE TABLE parts_heap PARTITION OF parts DEFAULT USING heap;
SELECT zonemap_summarize('parts') > 0, zonemap_size('parts') = zonemap_size('parts_1') + zonemap_size('parts_2');
SELECT array_agg(DISTINCT relation) FROM zonemap_columns('parts');
SELECT array_agg(DISTINCT relation) FROM zonemap_extents('parts', 'code');
SELECT array_agg(DISTINCT relation) FROM zonemap_advise('parts');
CREATE TABLE "Odd ""name"".é" USING zonemap WITH (fillfactor = 10) AS
SELECT -i AS "Select; %s", i AS "a""b" FROM generate_series(1, 2000) i;
\set odd '"Odd ""name"".é"'
SELECT zonemap_groom(:'odd', 'Select; %s'), zonemap_groom_interleaved(:'odd', 'a"b', 'Select; %s') >= 0;
SELECT relation, column_name FROM zonemap_columns(:'odd');
SELECT min(min::int), audit(:'odd', '"a""b" = 1') FROM zonemap_extents(:'odd', 'a"b');

-- Wrong arguments: every function says the same.
CREATE VIEW v AS SELECT 1 AS i;
CREATE INDEX by_i ON life (i);
CREATE TABLE heap_parts (i int, quarter int) PARTITION BY LIST (i);
CREATE TABLE heap_part PARTITION OF heap_parts DEFAULT;
SELECT tbl, count(*), regexp_replace(error_of(format('SELECT ' || call, tbl)), 'zonemap_\w+', 'f')
FROM unnest(ARRAY['twin.t', 'heap_parts', 'v', 'by_i', '4294967295', NULL]) tbl,
     unnest(ARRAY['zonemap_size(%L)', 'zonemap_columns(%L)', 'zonemap_advise(%L)', 'zonemap_extents(%L, ''i'')',
                  'zonemap_verify(%L)', 'zonemap_summarize(%L)', 'zonemap_groom(%L, ''i'')',
                  'zonemap_groom_interleaved(%L, ''i'', ''quarter'')']) call
GROUP BY 1, 3 ORDER BY tbl COLLATE "C", 2;
SELECT error_of('SELECT ' || call)
FROM unnest(ARRAY[$$zonemap_extents('t', 'nope')$$, $$zonemap_extents('t', 'ctid')$$, $$zonemap_extents('t', 'at')$$,
    $$zonemap_extents('t', NULL)$$, $$zonemap_summarize('t', NULL)$$]) call;

-- Every member of the extension has a comment, and the extension can move.
SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'zonemap') AND deptype = 'e'
  AND classid <> 'pg_type'::regclass AND obj_description(objid, classid::regclass::name) IS NULL;
BEGIN;
CREATE SCHEMA elsewhere;
ALTER EXTENSION zonemap SET SCHEMA elsewhere;
SELECT mapped_columns, elsewhere.zonemap_size('t') > 0 FROM elsewhere.zonemap_tables WHERE relation = 't'::regclass;
ROLLBACK;
