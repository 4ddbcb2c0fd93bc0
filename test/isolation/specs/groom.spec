# Grooming is MVCC-safe: a snapshot from before it sees the same rows after it.

setup { CALL make_table(); }
teardown { DROP TABLE t; }

session groomer
step g_begin { BEGIN; }
step g_sorted { SELECT zonemap_groom('t', 'v'); }
step g_interleaved { SELECT zonemap_groom_interleaved('t', 'v', 'id'); }
step g_full { VACUUM FULL t; }
step g_commit { COMMIT; }
step g_abort { ROLLBACK; }

session writer
step w_begin { BEGIN; }

# Leaves t out of order, with chains of versions that sort far apart.
step w_change
{
    UPDATE t SET v = -v WHERE id % 10 = 0;
    UPDATE t SET v = v + 20000 WHERE id % 20 = 0;
    DELETE FROM t WHERE id = 11;
    INSERT INTO t VALUES (0, 12, '');
}
step w_append { CALL add_rows(5001, 6000); }
step w_late { INSERT INTO t VALUES (-1, 10, ''); }
step w_commit { COMMIT; }

session reader
step r_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS snapshot; }
step r_lock { BEGIN; LOCK t IN ACCESS SHARE MODE; }
step r_update { UPDATE t SET v = 0 WHERE id = 10; }
step find
{
    SELECT answer, as_unpruned, skipped FROM probe('SELECT id, v FROM t WHERE v BETWEEN -10 AND -1 OR v BETWEEN 10 AND 12');
    SELECT answer, as_unpruned, (SELECT count(*) FROM zonemap_verify('t')) AS problems
    FROM probe('SELECT count(*), sum(v) FROM t');
}
step r_commit { COMMIT; }

permutation r_snapshot w_change g_sorted find r_commit find
permutation r_snapshot w_change g_interleaved find r_commit find

# So is VACUUM FULL, which shares its code.  Here whole extents are too new to count.
permutation r_snapshot w_append g_full find r_commit find

# An old snapshot still learns that its row was updated.
permutation r_snapshot w_change g_sorted r_update r_commit

# Groom waits for writers, and they wait for it.
permutation w_change w_begin w_late g_sorted w_commit find
permutation w_change g_begin g_sorted w_late g_commit find
permutation w_change g_begin g_sorted g_abort w_late g_sorted find

# A table that is in order is left alone, with no wait for its readers.
permutation r_lock g_sorted find r_commit
