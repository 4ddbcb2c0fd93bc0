-- Row-level security, security barriers, and who may use the functions
\a\t
CALL begin_test();
CREATE ROLE regress_zonemap_owner;
CREATE ROLE regress_zonemap_user;
CALL make_table('t', 5000, $$i, i % 2 AS secret, 'row ' || i AS note, date '2020-01-01' + i AS day$$);
CREATE TABLE keys AS SELECT unnest('{1,2,4000}'::int[]) AS k;
ANALYZE keys;
CALL outlive_snapshots();
VACUUM t;
CALL join_only_by('hashjoin');
CREATE FUNCTION leak(i int) RETURNS boolean LANGUAGE plpgsql COST 0.0001 AS
$$BEGIN ASSERT i % 2 = 0, 'saw a hidden row'; RETURN true; END$$;
ALTER TABLE t OWNER TO regress_zonemap_owner;
GRANT SELECT ON keys TO regress_zonemap_user;

-- What each function says to the current role
CREATE VIEW calls AS
SELECT call, error_of('SELECT ' || call)
FROM unnest(ARRAY[$$zonemap_size('t')$$, $$zonemap_columns('t')$$, $$zonemap_advise('t')$$, $$zonemap_extents('t', 'i')$$,
    $$zonemap_extents('t', 'note')$$, $$zonemap_verify('t')$$, $$zonemap_summarize('t')$$, $$zonemap_groom('t', 'i')$$,
    $$zonemap_groom_interleaved('t', 'i', 'day')$$]) call;
GRANT SELECT ON calls TO PUBLIC;

-- No privileges
SET ROLE regress_zonemap_user;
TABLE calls;
SELECT best_column, best_read_share FROM zonemap_tables WHERE relation = 't'::regclass;
SELECT count(*) FROM t;
RESET ROLE;

-- One column
GRANT SELECT (i) ON t TO regress_zonemap_user;
SET ROLE regress_zonemap_user;
TABLE calls;
SELECT column_name FROM zonemap_columns('t') WHERE read_share IS NOT NULL OR sparkline IS NOT NULL;
SELECT column_name FROM zonemap_advise('t') WHERE skip_share IS NOT NULL OR sparkline IS NOT NULL;
SELECT max(day) FROM t;
RESET ROLE;

-- A security barrier
SELECT mirror('CREATE VIEW visible WITH (security_barrier) AS SELECT * FROM t WHERE secret = 0;
               GRANT SELECT ON visible TO regress_zonemap_user');
CREATE FUNCTION try(tbl text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT query || ': ' || compare(format(query, tbl))
    FROM unnest(ARRAY['SELECT * FROM %s WHERE i < 10 AND leak(i)', 'SELECT * FROM %s WHERE i < 10 AND 1 / (1 - secret) = 1',
        'SELECT * FROM %s JOIN keys ON i = k', 'SELECT * FROM %s ORDER BY i LIMIT 3', 'SELECT min(i) FROM %s',
        'SELECT count(*), sum(i) FROM %s', 'SELECT k, count(*), sum(i) FROM %s JOIN keys ON secret = k - 1 GROUP BY k']) query
$$;
SET ROLE regress_zonemap_user;
SELECT try('visible');
RESET ROLE;

-- Policies: one that the scan tests itself, and one that it leaves to the executor
SELECT mirror('GRANT SELECT, UPDATE, DELETE ON t TO regress_zonemap_user; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
               CREATE POLICY open ON t USING (secret = 0)');
SET ROLE regress_zonemap_user;
SELECT try('t');
TABLE calls;
SELECT best_column, best_read_share FROM zonemap_tables WHERE relation = 't'::regclass;
RESET ROLE;
SELECT mirror('ALTER POLICY open ON t USING (i % 2 = 0)');
SET ROLE regress_zonemap_user;
SELECT try('t');
-- A function that is not leakproof must wait for the policy, so it cannot prune.
SELECT compare($$SELECT * FROM t WHERE note LIKE 'row 400%'$$);
SELECT mirror('UPDATE t SET note = NULL WHERE i < 10');
SELECT mirror('UPDATE t SET i = 1 WHERE i = 2');
RESET ROLE;

-- The owner, until row-level security is forced on it
SET ROLE regress_zonemap_owner;
TABLE calls;
ALTER TABLE t FORCE ROW LEVEL SECURITY;
TABLE calls;
RESET ROLE;
SELECT audit('t', 'i < 10');

SET client_min_messages = warning;
DROP OWNED BY regress_zonemap_owner, regress_zonemap_user CASCADE;
DROP ROLE regress_zonemap_owner, regress_zonemap_user;
