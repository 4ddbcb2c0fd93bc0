# Aggregates from the map are right under every snapshot.

setup { CALL make_table(); }
teardown { DROP TABLE t; }

session writer
step w_begin { BEGIN; }
step w_insert { CALL add_rows(5001, 6000); }
step w_delete { DELETE FROM t WHERE id = 1 OR id BETWEEN 2001 AND 3000; }
step w_update { UPDATE t SET v = CASE id WHEN 4000 THEN 4001 END WHERE id IN (4000, 5000); }
step w_lock { SELECT id FROM t WHERE id = 1 FOR UPDATE; }
step w_total { SELECT * FROM probe('SELECT count(*), count(v), sum(v) FROM t'); }
step w_commit { COMMIT; }
step w_abort { ROLLBACK; }

session sealer
step vacuum { VACUUM t; }
step rebuild { SELECT zonemap_summarize('t', rebuild => true) > 0 AS summarized; }

session reader
step r_committed { BEGIN ISOLATION LEVEL READ COMMITTED; }

# These take their snapshot with no lock on t.
step r_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS snapshot; }
step r_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT 1 AS snapshot; }
step r_open { BEGIN; DECLARE c CURSOR FOR SELECT count(*), count(v), sum(v) FROM t; }
step r_fetch
{
    SELECT zonemap_stats_reset();
    FETCH c;
    CLOSE c;
    SELECT extents_answered > 0 AS from_map FROM zonemap_stats;
}
step total
{
    SELECT p.*, (SELECT count(*) FROM zonemap_verify('t')) AS problems
    FROM probe('SELECT count(*), count(v), sum(v), min(v), max(v) FROM t') p;
}
step r_commit { COMMIT; }

# Uncommitted changes count for their writer only, even if summarized meanwhile.
permutation w_begin w_insert w_total total vacuum total w_commit total
permutation w_begin w_delete w_total total vacuum w_total total w_commit total vacuum total
permutation w_begin w_update w_total total rebuild w_total total w_commit total vacuum total
permutation w_begin w_insert w_delete w_update vacuum w_abort total vacuum total

# A row that is only locked can be summarized as exact, and deleted afterwards.
permutation w_begin w_lock rebuild total w_delete w_commit total

# Committed changes count for newer snapshots only.
permutation r_committed total w_insert w_delete w_update total r_commit
permutation r_repeatable w_insert vacuum total w_delete w_update vacuum rebuild total r_commit total
permutation r_serializable w_insert vacuum total w_delete w_update vacuum rebuild total r_commit total
permutation r_open w_insert w_delete w_update vacuum r_fetch total r_commit
