# A writer against a scan: each snapshot finds its rows, wherever they lie.

setup { CALL make_table(); }
teardown { DROP TABLE t; }

session writer
step w_begin { BEGIN; }
step w_update { UPDATE t SET v = -1 WHERE id = 4000; }
step w_insert { INSERT INTO t VALUES (0, -1, ''); CALL add_rows(5001, 6000); }
step w_commit { COMMIT; }
step w_abort { ROLLBACK; }

session reader
step r_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT answer('SELECT id FROM t WHERE id = 1'); }
step r_find { SELECT * FROM probe('SELECT id, v FROM t WHERE v IN (-1, 4000)'); }
step r_least { SELECT * FROM probe('SELECT id, v FROM t ORDER BY v, id LIMIT 2'); }
step r_prepare { PREPARE find AS SELECT id, v FROM t WHERE v < 2 ORDER BY id; EXECUTE find; }
step r_execute { SELECT zonemap_stats_reset(); EXECUTE find; DEALLOCATE find; }
step r_open
{
    BEGIN;
    SELECT zonemap_stats_reset();
    DECLARE c SCROLL CURSOR FOR SELECT id, v FROM t WHERE v IN (-1, 1, 4000);
    FETCH c;
}
step r_fetch { FETCH ALL c; FETCH BACKWARD ALL c; CLOSE c; }
step r_skipped { SELECT extents_skipped > 0 AS skipped FROM zonemap_stats; }
step r_commit { COMMIT; }
step verify { SELECT * FROM zonemap_verify('t'); }

permutation w_begin w_update w_insert r_find verify w_commit r_find r_least verify
permutation w_begin w_update w_insert w_abort r_find r_least verify
permutation r_snapshot w_update w_insert r_find r_least verify r_commit r_find

# Neither a cached plan nor an open scan keeps a stale copy of the map.
permutation r_prepare w_update w_insert r_execute r_skipped
permutation r_open w_update w_insert r_fetch r_skipped r_find r_commit
