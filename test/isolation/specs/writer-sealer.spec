# A writer against those who summarize: an inserter that leaves an extent,
# zonemap_summarize() and VACUUM.

setup { CALL make_table(); }
teardown { DROP TABLE t; }

session writer
step w_begin { BEGIN; }
step w_update { UPDATE t SET v = -1 WHERE id = 4000; }
step w_insert { INSERT INTO t VALUES (0, -2, ''); }
step w_again { INSERT INTO t VALUES (-1, -3, ''); }

# Stops between two rows of one statement, remembering that its extent is unknown.
step w_pause
{
    INSERT INTO t SELECT i, i, CASE WHEN i = -1 THEN pg_advisory_xact_lock(1)::text ELSE '' END
    FROM generate_series(-3, -1) i;
}
step w_commit { COMMIT; }
step w_abort { ROLLBACK; }

session sealer
step s_lock { SELECT pg_advisory_lock(1); }
step s_unlock { SELECT pg_advisory_unlock(1); }
step s_append { CALL add_rows(5001, 6000); }
step s_summarize { SELECT zonemap_summarize('t') > 0 AS summarized; }
step s_rebuild { SELECT zonemap_summarize('t', rebuild => true) > 0 AS summarized; }
step s_vacuum { VACUUM t; }

session reader
step r_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT answer('SELECT id FROM t WHERE id = 1'); }
step r_commit { COMMIT; }
step find
{
    SELECT * FROM probe('SELECT id, v FROM t WHERE v < 0 OR v = 4000');
    SELECT count(*) AS problems FROM zonemap_verify('t');
}

# The summary covers rows that are not committed yet, and those that come later.
permutation w_begin w_update w_insert s_append w_again w_commit find
permutation w_begin w_update w_insert s_summarize w_again w_commit find
permutation w_begin w_update w_insert s_rebuild w_again w_commit find
permutation w_begin w_update w_insert s_vacuum w_again w_commit find
permutation s_lock w_pause s_summarize s_unlock find
permutation s_lock w_pause s_vacuum s_unlock find

# It covers the old version of a row too, for a rollback or an older snapshot.
permutation w_begin w_update w_insert s_vacuum w_abort find
permutation r_snapshot w_update s_vacuum s_rebuild find r_commit find
