-- The extension, and the helpers that the other tests share.
--
-- A test keeps its tables in the schema "zoned", and heap tables of the same names
-- in "twin".  A statement meets one or the other through search_path.
CREATE EXTENSION zonemap;

CREATE PROCEDURE begin_test() LANGUAGE plpgsql AS $$
BEGIN
    SET client_min_messages = warning;
    DROP SCHEMA IF EXISTS zoned, twin CASCADE;
    RESET client_min_messages;
    CREATE SCHEMA zoned;
    CREATE SCHEMA twin;
    GRANT USAGE ON SCHEMA zoned, twin TO PUBLIC;
    CALL use_test_settings();
END $$;

CREATE PROCEDURE use_test_settings() LANGUAGE sql AS $$
    SET search_path = zoned, public;
    SET max_parallel_workers_per_gather = 0;
    SET jit = off;
    SET timezone = 'UTC';
    SET datestyle = 'ISO';
$$;

CREATE PROCEDURE prefer_parallel_plans() LANGUAGE sql AS $$
    SET max_parallel_workers_per_gather = 2;
    SET parallel_setup_cost = 0;
    SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0;
$$;

CREATE PROCEDURE join_only_by(method text) LANGUAGE sql AS $$
    SELECT set_config('enable_' || m, (m = method)::text, false)
    FROM unnest('{hashjoin,mergejoin,nestloop}'::text[]) m;
$$;

-- Waits until every snapshot sees what has been committed so far.  Until then
-- VACUUM can neither remove those dead rows nor make those extents exact.
CREATE PROCEDURE outlive_snapshots() LANGUAGE plpgsql AS $$
DECLARE
    mark xid := pg_current_xact_id()::xid;
BEGIN
    WHILE EXISTS (SELECT FROM pg_stat_activity
                  WHERE pid <> pg_backend_pid()
                    AND greatest(age(backend_xid), age(backend_xmin)) > age(mark)) LOOP
        PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
    END LOOP;
END $$;

-- A query's rows in a fixed order, or another statement's row count, or the error
CREATE TYPE outcome AS (row_count bigint, rows text[], error text);

CREATE FUNCTION outcome_of(statement text, is_query boolean, OUT result outcome)
LANGUAGE plpgsql AS $$
DECLARE
    row_count bigint;
BEGIN
    IF is_query THEN
        SELECT count(*), array_agg(r ORDER BY r COLLATE "C") INTO result FROM rows_of(statement) r;
    ELSE
        EXECUTE statement;
        GET DIAGNOSTICS row_count = ROW_COUNT;
        result.row_count := row_count;
    END IF;
EXCEPTION WHEN OTHERS THEN
    result.error := SQLSTATE;
    -- Class 42 is a mistake in the test, unless it is about privileges.
    IF SQLSTATE LIKE '42%' AND SQLSTATE <> '42501' THEN
        RAISE;
    END IF;
END $$;

CREATE FUNCTION as_rows(query text) RETURNS text LANGUAGE sql
RETURN format('SELECT ROW(q.*)::text FROM (%s) q', query);

CREATE FUNCTION rows_of(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE as_rows(query);
END $$;

CREATE FUNCTION outcome_on_heap(statement text, is_query boolean) RETURNS outcome
LANGUAGE sql
SET search_path = twin, zoned, public
SET default_table_access_method = heap
SET zonemap.enable_scan = off
SET max_parallel_workers_per_gather = 0
RETURN outcome_of(statement, is_query);

CREATE FUNCTION plan_of(query text, options text DEFAULT 'ANALYZE, TIMING OFF', OUT plan jsonb)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('EXPLAIN (FORMAT JSON, %s) %s', options, query) INTO plan;
END $$;

-- A field of EXPLAIN, summed over the plan's nodes
CREATE FUNCTION figure(plan jsonb, field text) RETURNS numeric LANGUAGE sql
RETURN (SELECT coalesce(sum(value::numeric), 0)
        FROM jsonb_path_query(plan, format('strict $.**."%s"', field)::jsonpath, silent => true) value);

-- The nodes of a type, or of a custom provider
CREATE FUNCTION nodes(plan jsonb, kind text) RETURNS SETOF jsonb LANGUAGE sql AS $$
    SELECT jsonb_path_query(plan,
        'strict $.** ? (@."Node Type" == $kind || @."Custom Plan Provider" == $kind)',
        jsonb_build_object('kind', kind))
$$;

CREATE FUNCTION has_node(plan jsonb, kind text) RETURNS boolean LANGUAGE sql
RETURN EXISTS (SELECT FROM nodes(plan, kind));

-- Runs a statement on both sides.  Says whether they agree, and what skipped extents.
CREATE FUNCTION verdict(statement text, is_query boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    theirs outcome := outcome_on_heap(statement, is_query);
    ours outcome;
BEGIN
    PERFORM zonemap_stats_reset();
    ours := outcome_of(statement, is_query);
    IF ours IS DISTINCT FROM theirs THEN
        RETURN format('DIFFERS: %s, but heap gives %s', left(ours::text, 200), left(theirs::text, 200));
    ELSIF ours.error IS NOT NULL THEN
        RETURN 'both raise ' || ours.error;
    END IF;
    RETURN concat_ws(', ', 'agrees', 'rows=' || ours.row_count,
                     CASE WHEN bytes_saved_by_conditions > 0 THEN 'pruned' END,
                     CASE WHEN bytes_saved_by_join_filters > 0 THEN 'join filter' END,
                     CASE WHEN bytes_saved_by_topn > 0 THEN 'top-N' END,
                     CASE WHEN extents_answered > 0 THEN 'from the map' END)
           FROM zonemap_stats;
END $$;

-- For DDL and writes.  A table that it creates uses zonemap on one side only.
CREATE FUNCTION mirror(statement text) RETURNS text LANGUAGE sql
SET default_table_access_method = zonemap
RETURN verdict(statement, false);

-- For queries.  Adds the fast paths that only the plan shows, and whether it has
-- the node that the test is about.
CREATE FUNCTION compare(query text, node text DEFAULT NULL) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text := verdict(query, true);
    plan jsonb;
BEGIN
    IF result NOT LIKE 'agrees%' THEN
        RETURN result;
    END IF;
    plan := plan_of(as_rows(query), 'COSTS OFF');
    IF has_node(plan, 'ZoneJoinFilter') AND result NOT LIKE '%join filter%' THEN
        result := result || CASE WHEN figure(plan_of(as_rows(query)), 'Rows Removed') > 0
                                 THEN ', join filter on rows' ELSE ', idle join filter' END;
    END IF;
    RETURN concat_ws(', ', result,
                     CASE WHEN has_node(plan, 'ZoneAggregate') THEN 'aggregated in the scan' END,
                     CASE WHEN has_node(plan, node) THEN 'with ' ELSE 'WITHOUT ' END || node);
END $$;

CREATE FUNCTION compare_where(tbl text, VARIADIC conditions text[]) RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT c || ': ' || verdict(format('SELECT * FROM %s WHERE %s', tbl, c), true)
    FROM unnest(conditions) c
$$;

-- The share of its extents that a query reads
CREATE FUNCTION share_read(query text) RETURNS numeric LANGUAGE sql AS $$
    SELECT zonemap_stats_reset();
    SELECT count(*) FROM rows_of(query);
    SELECT extents_read::numeric / nullif(extents_read + extents_skipped + extents_answered, 0)
    FROM zonemap_stats;
$$;

-- After a change: all rows, the rows of one condition, and the map itself
CREATE FUNCTION audit(tbl text, condition text) RETURNS text LANGUAGE sql
RETURN concat_ws('; ', verdict('TABLE ' || tbl, true),
                 verdict(format('SELECT * FROM %s WHERE %s', tbl, condition), true),
                 CASE WHEN share_read(format('SELECT * FROM %s WHERE %s', tbl, condition)) > 0.8 THEN 'reads most' END,
                 (SELECT coalesce(min(problem), 'sound') FROM zonemap_verify(tbl::regclass)));

-- A table and its twin, filled with "columns" for i from 1 to "row_count".  The low
-- fillfactor gives many extents for few rows.  Only the test vacuums them.  A bulk
-- load would leave empty extents behind it, and skipping those would prove nothing.
CREATE PROCEDURE make_table(tbl text, row_count int, columns text, fillfactor int DEFAULT 10)
LANGUAGE plpgsql AS $$
DECLARE
    result text := mirror(format(
        'CREATE TABLE %1$s WITH (fillfactor = %3$s, autovacuum_enabled = off) AS %2$s WITH NO DATA;
         INSERT INTO %1$s %2$s; ANALYZE %1$s',
        tbl, format('SELECT %s FROM generate_series(1, %s) i', columns, row_count), fillfactor));
BEGIN
    ASSERT result LIKE 'agrees%', result;
END $$;

-- A copy of a table, and of its twin, in "parts" ranges of "width" values of a column
CREATE PROCEDURE make_partitioned(tbl text, source text, key text, parts int, width int)
LANGUAGE plpgsql AS $$
DECLARE
    result text := mirror(concat_ws(';',
        format('CREATE TABLE %s (LIKE %s) PARTITION BY RANGE (%s)', tbl, source, key),
        (SELECT string_agg(format(
            'CREATE TABLE %1$s_%2$s PARTITION OF %1$s FOR VALUES FROM (%3$s) TO (%4$s)
             WITH (fillfactor = 10, autovacuum_enabled = off)', tbl, p, (p - 1) * width + 1, p * width + 1), ';')
         FROM generate_series(1, parts) p),
        format('INSERT INTO %1$s TABLE %2$s; ANALYZE %1$s', tbl, source)));
BEGIN
    ASSERT result LIKE 'agrees%', result;
END $$;

-- EXPLAIN, less what differs between server versions or runs
CREATE FUNCTION explain(query text, options text DEFAULT 'FORMAT TEXT') RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    FOR line IN EXECUTE format('EXPLAIN (COSTS OFF, TIMING OFF, SUMMARY OFF, BUFFERS OFF, %s) %s',
                               options, query) LOOP
        CONTINUE WHEN line ~ '^ *(Buckets|Batches|Sort Method|Disabled|Storage|Query Identifier):';
        RETURN NEXT regexp_replace(line, '(rows=\d+)\.00', '\1');
    END LOOP;
END $$;

-- All that a client learns of a statement's error
CREATE FUNCTION error_of(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE statement;
    RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN concat_ws(' / ', SQLSTATE, SQLERRM, nullif(hint, ''));
END $$;

-- The helpers notice a difference.
\a\t
CALL begin_test();
CALL make_table('t', 2000, 'i');
SELECT compare('SELECT * FROM t WHERE i = 7');
UPDATE twin.t SET i = -7 WHERE i = 7;
SELECT compare('SELECT * FROM t WHERE abs(i) = 7');
SELECT mirror('DELETE FROM t WHERE i < 0');
SELECT compare('SELECT 1 / (i - 7) FROM t WHERE i = 7');
SELECT relnamespace::regnamespace, amname FROM pg_class JOIN pg_am a ON a.oid = relam
WHERE relname = 't' ORDER BY amname;
