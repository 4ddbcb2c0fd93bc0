-- What is evaluated, and when: no error that heap would not raise, and no bound from an earlier run
\a\t
CALL begin_test();
CALL make_table('z', 20000, 'i AS a, abs(hashint4(i)) AS b, (i - 10000)::int2 AS s');

-- The cast from smallint to oid reorders the values.
SELECT compare('SELECT a FROM z WHERE s::oid >= 9000::oid') LIKE 'agrees, rows=11000%';

-- An operand behind OR
CREATE FUNCTION refuse() RETURNS boolean STABLE LANGUAGE plpgsql AS $$BEGIN RAISE 'refused'; END$$;
SELECT count(*) FROM z WHERE a > 0 OR refuse();
CREATE TABLE o AS SELECT * FROM (VALUES ('int', '{"k": 5}'::jsonb), ('str', '{"k": "x"}')) v (kind, j);
SELECT (SELECT count(*) FROM z WHERE kind <> 'int' OR a = (j -> 'k')::int) FROM o ORDER BY kind;

-- A recheck behind a condition that the executor tests
CREATE TABLE late USING zonemap AS
SELECT * FROM (VALUES ('1'::jsonb, timestamp '294276-12-31'), ('2', '2020-01-01')) v (j, ts);
SELECT j FROM late WHERE j >= '2' AND ts + interval '1 month' > '2020-01-01';

-- A join key behind a NULL one
CREATE TABLE d AS SELECT * FROM (VALUES (NULL, 0), (10001, 1)) v (x, y);
ANALYZE d;
CALL join_only_by('hashjoin');
SELECT FROM zonemap_stats_reset();
SELECT count(*) FROM z JOIN d ON a = x AND s = 1 / y;
SELECT bytes_saved_by_join_filters > 0 FROM zonemap_stats;

-- Workers keep the first LIMIT when their Gather runs again, while the leader takes the new one.
RESET enable_nestloop;
CALL prefer_parallel_plans();
SET cpu_tuple_cost = 10;
SET work_mem = '1MB';
SELECT n, count(DISTINCT a)
FROM (VALUES (1000000), (2000)) v (n), LATERAL (SELECT a FROM z WHERE b % 7 + a > 0 ORDER BY b LIMIT n) top
GROUP BY n ORDER BY n;
