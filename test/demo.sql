-- The same two million sales as a heap table and as a zonemap table, with no index and no VACUUM.

CREATE EXTENSION zonemap;
SET max_parallel_workers_per_gather = 0;
SET jit = off;

\echo Loading two million rows, twice...
CREATE TABLE heap_sales AS
SELECT i AS id, date '2024-01-01' + i / 2740 AS sales_dt, (hashint4(i) & 65535) AS prod_id,
       ((hashint4(-i) & 65535) / 100.0)::numeric(12, 2) AS amt, 'order ' || i AS note
FROM generate_series(1, 2000000) i;
CREATE TABLE sales USING zonemap AS TABLE heap_sales;
CREATE TABLE promotions AS
SELECT day::date, name FROM (VALUES ('2024-02-14', 'winter'), ('2024-11-29', 'autumn'), ('2025-07-04', 'summer')) v (day, name);
ANALYZE;

-- The query names its table as %I. Each runs once to warm the cache, and then is explained and timed.
CREATE FUNCTION compare(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    tbl text;
    started timestamptz;
    ms numeric[];
BEGIN
    FOREACH tbl IN ARRAY ARRAY['heap_sales', 'sales'] LOOP
        EXECUTE format(query, tbl);
        RETURN NEXT format(query, tbl) || ';';
        RETURN QUERY EXECUTE 'EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF, BUFFERS OFF) ' || format(query, tbl);
        RETURN NEXT '';
        started := clock_timestamp();
        EXECUTE format(query, tbl);
        ms := ms || round(extract(epoch FROM clock_timestamp() - started) * 1000, 2);
    END LOOP;
    RETURN NEXT format('heap: %s ms, zonemap: %s ms, %s times as fast', ms[1], ms[2], round(ms[1] / ms[2]));
END $$;

\pset format unaligned
\pset tuples_only on
\echo '\n== A pruned scan\n'
SELECT compare($$SELECT avg(amt) FROM %I WHERE sales_dt = '2025-03-13'$$);
\echo '\n== A filtered join\n'
SELECT compare($$SELECT name, sum(amt) FROM %I JOIN promotions ON day = sales_dt GROUP BY name$$);
