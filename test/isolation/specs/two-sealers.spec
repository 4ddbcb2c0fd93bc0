# Two connections that seal the same extents.

setup { CALL make_table(); }
teardown { DROP TABLE t; }

session one
step begin1 { BEGIN; }
step stray1 { INSERT INTO t VALUES (-1, -1, ''); }
step append1 { CALL add_rows(5001, 5600); }
step summarize1 { SELECT zonemap_summarize('t', rebuild => true) > 0 AS summarized; }
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session two
step begin2 { BEGIN; }
step stray2 { INSERT INTO t VALUES (-2, -2, ''); }
step append2 { CALL add_rows(6001, 6600); }
step summarize2 { SELECT zonemap_summarize('t', rebuild => true) > 0 AS summarized; }
step vacuum2 { VACUUM t; }
step commit2 { COMMIT; }

session reader
step find
{
    SELECT * FROM probe('SELECT id FROM t WHERE v < 0');
    SELECT * FROM probe('SELECT count(*), sum(v) FROM t WHERE v > 1000');
    SELECT count(*) AS problems FROM zonemap_verify('t');
}

# Both start in one extent, and each seals it on leaving.
permutation begin1 begin2 stray1 stray2 append1 append2 stray1 commit1 commit2 find
permutation begin1 begin2 stray1 stray2 append1 append2 abort1 commit2 find

# An inserter does not wait for zonemap_summarize(), whose work outlives a rollback.
permutation stray2 begin1 summarize1 append2 stray2 summarize1 abort1 find

# Maintenance takes turns.
permutation stray2 begin1 stray1 summarize1 summarize2 commit1 find
permutation stray2 begin1 stray1 summarize1 vacuum2 abort1 find
