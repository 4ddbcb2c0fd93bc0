# A row that changed while a scan waited for it is tested again, including by the
# conditions that ZoneScan applies itself.  Each step runs on the zonemap table t
# and on its heap twin h, in a session of its own.

setup { CALL make_table(); }
setup
{
    CREATE TABLE h USING heap AS TABLE t;
    CREATE TABLE picks USING heap AS SELECT generate_series(10, 13) AS v;
    CREATE TABLE t_facts USING zonemap AS SELECT i, i % 20 AS k FROM generate_series(1, 5000) i;
    CREATE TABLE h_facts USING heap AS TABLE t_facts;
    ANALYZE h, picks, t_facts, h_facts;
}
teardown { DROP TABLE t, h, picks, t_facts, h_facts; }

session writer
setup { BEGIN; }

# Row 10 leaves the range, 11 moves within it, 12 goes, and 4000 enters it.
step change
{
    UPDATE t SET v = CASE id WHEN 10 THEN 9000 WHEN 11 THEN 12 ELSE 10 END WHERE id IN (10, 11, 4000);
    UPDATE h SET v = CASE id WHEN 10 THEN 9000 WHEN 11 THEN 12 ELSE 10 END WHERE id IN (10, 11, 4000);
    DELETE FROM t WHERE id = 12;
    DELETE FROM h WHERE id = 12;
}
step commit { COMMIT; }
step abort { ROLLBACK; }

session zone
setup { SELECT zonemap_stats_reset(); SET enable_nestloop = off; SET enable_mergejoin = off; }
step t_update { UPDATE t SET v = -v WHERE v BETWEEN 10 AND 13 RETURNING id, v; }
step t_delete { DELETE FROM t WHERE v BETWEEN 10 AND 13 RETURNING id, v; }
step t_lock { SELECT id, v FROM t WHERE v BETWEEN 10 AND 13 FOR UPDATE; }
step t_top { SELECT id, v FROM t WHERE v BETWEEN 10 AND 20 ORDER BY v LIMIT 3 FOR UPDATE; }
step t_join { SELECT id, v FROM t JOIN picks USING (v) WHERE id < 100 FOR UPDATE OF t; }

# The recheck runs the subquery again, with the row's new value.  It aggregates below its join.
step t_prepare
{
    PREPARE weigh AS
    UPDATE t SET v = (SELECT sum(p.v) FROM t_facts JOIN picks p ON p.v = k WHERE i > t.v) WHERE id = 10 OR id = 11
    RETURNING id, v;
    DO $$
    DECLARE
        plan text;
    BEGIN
        EXECUTE 'EXPLAIN (FORMAT JSON) EXECUTE weigh' INTO plan;
        ASSERT plan LIKE '%ZoneWeigh%ZoneAggregate%';
    END $$;
}
step t_weigh { EXECUTE weigh; }
step outcome
{
    SELECT extents_skipped > 0 AS skipped,
           (SELECT count(*) FROM ((TABLE t EXCEPT ALL TABLE h) UNION ALL (TABLE h EXCEPT ALL TABLE t)) d) AS differences,
           (SELECT count(*) FROM zonemap_verify('t')) AS problems
    FROM zonemap_stats;
}

session heap
setup { SET enable_nestloop = off; SET enable_mergejoin = off; }
step h_update { UPDATE h SET v = -v WHERE v BETWEEN 10 AND 13 RETURNING id, v; }
step h_delete { DELETE FROM h WHERE v BETWEEN 10 AND 13 RETURNING id, v; }
step h_lock { SELECT id, v FROM h WHERE v BETWEEN 10 AND 13 FOR UPDATE; }
step h_top { SELECT id, v FROM h WHERE v BETWEEN 10 AND 20 ORDER BY v LIMIT 3 FOR UPDATE; }
step h_join { SELECT id, v FROM h JOIN picks USING (v) WHERE id < 100 FOR UPDATE OF h; }
step h_weigh
{
    UPDATE h SET v = (SELECT sum(p.v) FROM h_facts JOIN picks p ON p.v = k WHERE i > h.v) WHERE id = 10 OR id = 11
    RETURNING id, v;
}

permutation change t_update h_update(t_update) commit outcome
permutation change t_update h_update(t_update) abort outcome
permutation change t_delete h_delete(t_delete) commit outcome
permutation change t_lock h_lock(t_lock) commit outcome
permutation change t_top h_top(t_top) commit outcome
permutation change t_join h_join(t_join) commit outcome
permutation change t_prepare t_weigh h_weigh(t_weigh) commit outcome
