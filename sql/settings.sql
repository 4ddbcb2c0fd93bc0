-- Each setting turns off its own part, and no other.
\a\t
CALL begin_test();
CALL make_table('t', 10000, 'i, i % 10 AS digit, i::text COLLATE "C" AS label, point(i, i) AS at');
CREATE TABLE keys AS SELECT 7 AS k;
ANALYZE keys;
CALL outlive_snapshots();
VACUUM t;
CALL join_only_by('hashjoin');
CREATE VIEW paths AS
SELECT name, compare(query)
FROM (VALUES ('filter', 'SELECT i FROM t WHERE i = 7'), ('join', 'SELECT i FROM t JOIN keys ON i = k'),
             ('top', 'SELECT i FROM t ORDER BY i LIMIT 3'), ('max', 'SELECT max(i) FROM t WHERE digit = 3'),
             ('sum', 'SELECT sum(i) FROM t')) q (name, query);
TABLE paths;

-- The results that a setting changes
CREATE TABLE usual AS TABLE paths;
CREATE FUNCTION effect_of(setting text, value text) RETURNS SETOF paths LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config(setting, value, true);
    RETURN QUERY TABLE paths EXCEPT TABLE usual ORDER BY 1;
END $$;
SELECT * FROM effect_of('zonemap.enable_scan', 'off');
SELECT * FROM effect_of('zonemap.join_filter', 'off');
SELECT * FROM effect_of('zonemap.join_filter', 'force');
SELECT * FROM effect_of('zonemap.enable_join_minmax', 'off');
SELECT * FROM effect_of('zonemap.enable_topn', 'off');
SELECT * FROM effect_of('zonemap.enable_minmax', 'off');
SELECT * FROM effect_of('zonemap.enable_aggregate', 'off');
SELECT * FROM effect_of('zonemap.enable_map_aggregate', 'off');

SELECT name, boot_val, context, enumvals FROM pg_settings WHERE name LIKE 'zonemap.%' ORDER BY name COLLATE "C";
SELECT left(error_of('SET zonemap.join_filter = sometimes'), 5), left(error_of('SET zonemap.enable_typo = on'), 5);

-- zonemap.debug says what became of each condition.
SET zonemap.debug = on;
SELECT i FROM t WHERE i = 7 AND digit % 2 = 1 AND i = digit;
SELECT i FROM t WHERE label LIKE '7_77' AND label LIKE '%077';
SELECT i FROM t WHERE at ~= point(7, 7) AND at IS NOT NULL;
SELECT i FROM t WHERE i = 7 AND i > random();
RESET zonemap.debug;
