# Write skew where the conflicting row lies in an extent that the reader did not
# read.  As on heap, one transaction of each pair has to fail.
#
# The reader looks at t and writes to the heap table "notes"; the writer does the
# reverse.  So the only conflict that can go unnoticed is the one on t.

setup { CALL make_table(); }
setup { CREATE TABLE notes (n int) USING heap; }
teardown { DROP TABLE t, notes; }

session reader
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT zonemap_stats_reset(); }
step r_find { SELECT id FROM t WHERE v = -1; }
step r_least { SELECT v FROM t ORDER BY v LIMIT 1; }
step r_total { SELECT count(*), sum(v) FROM t; }
step r_how { SELECT extents_skipped > 0 AS skipped, extents_answered > 0 AS from_map FROM zonemap_stats; }
step r_write { INSERT INTO notes VALUES (1); }
step r_commit { COMMIT; }

session writer
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step w_read { SELECT count(*) FROM notes; }
step w_insert { INSERT INTO t VALUES (0, -1, ''); }
step w_update { UPDATE t SET v = -1 WHERE id = 4000; }
step w_delete { DELETE FROM t WHERE id = 4000; }
step w_commit { COMMIT; }

session sealer
step summarize { SELECT zonemap_summarize('t', rebuild => true) > 0 AS summarized; }

# The reader comes first, and its predicate lock covers what it did not read.
permutation r_find r_how w_read w_insert r_write w_commit r_commit
permutation r_find r_how w_read w_update r_write w_commit r_commit
permutation r_least r_how w_read w_update r_write w_commit r_commit
permutation r_total r_how w_read w_insert r_write w_commit r_commit
permutation r_total r_how w_read w_update r_write w_commit r_commit
permutation r_total r_how w_read w_delete r_write w_commit r_commit

# The writer comes first, and the map leads the reader to the invisible change.
permutation w_read w_insert r_find r_how r_write w_commit r_commit
permutation w_read w_update summarize r_find r_how r_write w_commit r_commit
permutation w_read w_update r_least r_how r_write w_commit r_commit
permutation w_read w_insert summarize r_total r_how r_write w_commit r_commit
permutation w_read w_delete r_total r_how r_write w_commit r_commit
permutation w_read w_delete summarize r_total r_how r_write w_commit r_commit

# With a conflict in one direction only, both commit.
permutation r_total r_how w_update r_write w_commit r_commit
