-- Runs the SQL of docs/tuning.md, a block at a time, and checks what the guide says of it.
\getenv top PG_ABS_SRCDIR
\set guide :top '/docs/tuning.md'
\setenv BLOCK '/^...$/ { inside = 0 } inside && n == wanted; /^...sql$/ { inside = 1; n++ }'

CREATE TEMP VIEW share_read AS
SELECT round(extents_read::numeric / (extents_read + extents_skipped), 1) AS share_read FROM zonemap_stats;

-- Scattered dates: one day reads everything, and the functions say why.
\set block `for n in 1 2 3; do awk -v wanted=$n "$BLOCK" :'guide'; done`
\o /dev/null
:block
\o
TABLE share_read;
SELECT read_share > 0.9 AS is_noise FROM zonemap_columns('readings') WHERE column_name = 'taken_on';
CREATE TEMP TABLE readings_heap USING heap AS TABLE readings;

-- Groomed: it reads next to nothing.
SELECT FROM zonemap_stats_reset();
\set block `awk -v wanted=4 "$BLOCK" :'guide'`
\o /dev/null
:block
\o
TABLE share_read;

-- The condition that cannot be used, and the one to write instead
\set block `awk -v wanted=5 "$BLOCK" :'guide'`
\o /dev/null
:block
\o
SELECT FROM zonemap_stats_reset();
SELECT (SELECT count(*) FROM readings WHERE date_trunc('month', taken_on) = '2024-06-01') =
       (SELECT count(*) FROM readings_heap WHERE to_char(taken_on, 'YYYY-MM') = '2024-06') AS same;
SELECT extents_read < 30 AS pruned FROM zonemap_stats;

-- Interleaved: both columns prune, and no row is lost.
\set block `awk -v wanted=6 "$BLOCK" :'guide'`
\o /dev/null
:block
\o
SELECT column_name FROM zonemap_columns('readings') WHERE read_share < 0.1;
SELECT count(*) AS differences
FROM ((TABLE readings EXCEPT ALL TABLE readings_heap) UNION ALL (TABLE readings_heap EXCEPT ALL TABLE readings)) d;

DROP TABLE readings;
