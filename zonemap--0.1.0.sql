\echo Use "CREATE EXTENSION zonemap" to load this file. \quit

-- The extension is trusted, so this runs as a superuser in a schema that others
-- may write to.  Every name from outside is qualified, and every call matches its
-- function's argument types exactly.

CREATE FUNCTION zonemap_handler(pg_catalog.internal)
RETURNS pg_catalog.table_am_handler
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
COMMENT ON FUNCTION zonemap_handler(pg_catalog.internal) IS
    'handler of the zonemap table access method';

CREATE ACCESS METHOD zonemap TYPE TABLE HANDLER zonemap_handler;
COMMENT ON ACCESS METHOD zonemap IS
    'heap table with min, max and null summaries per extent';

-- Maintenance

CREATE FUNCTION zonemap_summarize(tbl pg_catalog.regclass, rebuild boolean DEFAULT false)
RETURNS bigint
AS 'MODULE_PATHNAME' LANGUAGE C;
COMMENT ON FUNCTION zonemap_summarize(pg_catalog.regclass, boolean) IS
    'summarize the extents that are not exact, or with rebuild all of them; returns how many';

CREATE FUNCTION zonemap_groom(tbl pg_catalog.regclass, VARIADIC columns pg_catalog.name[])
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C;
COMMENT ON FUNCTION zonemap_groom(pg_catalog.regclass, pg_catalog.name[]) IS
    'rewrite a table sorted by some columns; returns how many tables or partitions were rewritten';

CREATE FUNCTION zonemap_groom_interleaved(tbl pg_catalog.regclass, VARIADIC columns pg_catalog.name[])
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C;
COMMENT ON FUNCTION zonemap_groom_interleaved(pg_catalog.regclass, pg_catalog.name[]) IS
    'rewrite a table so that each of two to four columns prunes; returns how many tables or partitions were rewritten';

-- Inspection

CREATE FUNCTION zonemap_verify(tbl pg_catalog.regclass)
RETURNS TABLE (
    relation pg_catalog.regclass,
    block bigint,
    column_name pg_catalog.name,
    problem pg_catalog.text,
    remedy pg_catalog.text)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION zonemap_verify(pg_catalog.regclass) IS
    'check the map against the table; returns a row per problem';

CREATE FUNCTION zonemap_columns(tbl pg_catalog.regclass)
RETURNS TABLE (
    relation pg_catalog.regclass,
    column_name pg_catalog.name,
    mapped boolean,
    reason pg_catalog.text,
    summarized double precision,
    read_share double precision,
    sparkline pg_catalog.text)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 20;
COMMENT ON FUNCTION zonemap_columns(pg_catalog.regclass) IS
    'how well the map serves each column';

CREATE FUNCTION zonemap_advise(tbl pg_catalog.regclass)
RETURNS TABLE (
    relation pg_catalog.regclass,
    column_name pg_catalog.name,
    mapped boolean,
    reason pg_catalog.text,
    skip_share double precision,
    read_share double precision,
    sparkline pg_catalog.text)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 20;
COMMENT ON FUNCTION zonemap_advise(pg_catalog.regclass) IS
    'predict how well a map would serve each column of a heap table';

CREATE FUNCTION zonemap_extents(tbl pg_catalog.regclass, col pg_catalog.name)
RETURNS TABLE (
    relation pg_catalog.regclass,
    extent bigint,
    first_block bigint,
    last_block bigint,
    state pg_catalog.text,
    min pg_catalog.text,
    max pg_catalog.text,
    min_exact boolean,
    max_exact boolean,
    has_nulls boolean,
    has_values boolean,
    row_count bigint)
AS 'MODULE_PATHNAME' LANGUAGE C;
COMMENT ON FUNCTION zonemap_extents(pg_catalog.regclass, pg_catalog.name) IS
    'the summary of one column in each extent';

CREATE FUNCTION zonemap_size(tbl pg_catalog.regclass)
RETURNS bigint
AS 'MODULE_PATHNAME' LANGUAGE C;
COMMENT ON FUNCTION zonemap_size(pg_catalog.regclass) IS
    'size of the map in bytes';

CREATE FUNCTION zonemap_table_health(tbl pg_catalog.oid)
RETURNS TABLE (
    extents bigint,
    mapped_columns integer,
    summarized double precision,
    exact double precision,
    widened double precision,
    best_column pg_catalog.name,
    best_read_share double precision,
    problem pg_catalog.text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT ROWS 1;
COMMENT ON FUNCTION zonemap_table_health(pg_catalog.oid) IS
    'support function of the view zonemap_tables';

CREATE VIEW zonemap_tables AS
SELECT c.oid::pg_catalog.regclass AS relation, h.*
FROM pg_catalog.pg_class c
LEFT JOIN LATERAL zonemap_table_health(c.oid) h ON true
WHERE c.relam OPERATOR(pg_catalog.=)
      (SELECT oid FROM pg_catalog.pg_am WHERE amname OPERATOR(pg_catalog.=) 'zonemap'::pg_catalog.name)
  AND c.relkind OPERATOR(pg_catalog.<>) 'p'::pg_catalog."char";
COMMENT ON VIEW zonemap_tables IS
    'the health of each zonemap table';

CREATE FUNCTION zonemap_session_stats()
RETURNS TABLE (
    scans bigint,
    extents_read bigint,
    extents_skipped bigint,
    extents_answered bigint,
    bytes_saved_by_conditions bigint,
    bytes_saved_by_join_filters bigint,
    bytes_saved_by_topn bigint,
    bytes_saved_by_answers bigint,
    bytes_returned bigint)
AS 'MODULE_PATHNAME' LANGUAGE C PARALLEL RESTRICTED ROWS 1;
COMMENT ON FUNCTION zonemap_session_stats() IS
    'support function of the view zonemap_stats';

CREATE VIEW zonemap_stats AS SELECT * FROM zonemap_session_stats();
COMMENT ON VIEW zonemap_stats IS
    'what the finished scans of this connection have read and skipped';

CREATE FUNCTION zonemap_stats_reset()
RETURNS pg_catalog.void
AS 'MODULE_PATHNAME' LANGUAGE C PARALLEL RESTRICTED;
COMMENT ON FUNCTION zonemap_stats_reset() IS
    'set the figures in zonemap_stats to zero';

CREATE FUNCTION zonemap_supported_functions()
RETURNS TABLE (function pg_catalog.oid, kind pg_catalog.text)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE ROWS 400;
COMMENT ON FUNCTION zonemap_supported_functions() IS
    'support function of the view zonemap_operators';

CREATE VIEW zonemap_operators AS
SELECT f.kind,
       o.oid::pg_catalog.regoperator AS operator,
       f.function::pg_catalog.regprocedure AS function
FROM zonemap_supported_functions() f
LEFT JOIN pg_catalog.pg_operator o
       ON o.oprcode::pg_catalog.oid OPERATOR(pg_catalog.=) f.function
      AND o.oprnamespace OPERATOR(pg_catalog.=) 'pg_catalog'::pg_catalog.regnamespace::pg_catalog.oid;
COMMENT ON VIEW zonemap_operators IS
    'the operators and functions that prune or run inside the scan';

GRANT SELECT ON zonemap_tables, zonemap_stats, zonemap_operators TO PUBLIC;
