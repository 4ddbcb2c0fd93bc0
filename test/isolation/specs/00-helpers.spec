# Defines what the other specs call, and so has to run first.  Its own steps show
# that probe() tells a fast path from a plain scan.

setup
{
    -- Rows of t.  With pages half full, an extent holds about 270.
    CREATE PROCEDURE add_rows(first int, last int) LANGUAGE plpgsql AS $$
    BEGIN
        INSERT INTO t SELECT i, i, repeat('x', 200) FROM generate_series(first, last) i;
    END $$;

    -- A table with two tree levels, all exact.  Updates stay in their page.
    CREATE PROCEDURE make_table() LANGUAGE plpgsql AS $$
    BEGIN
        CREATE TABLE t (id int, v int, pad text) USING zonemap
            WITH (fillfactor = 50, autovacuum_enabled = off);
        CALL add_rows(1, 5000);
        ANALYZE t;
        -- An automatic ANALYZE can hold the horizon back for a moment.
        FOR attempt IN 1..6000 LOOP
            COMMIT;
            IF zonemap_summarize('t') = 0 THEN
                RETURN;
            END IF;
            PERFORM pg_sleep(0.01 * (attempt > 2)::int);
        END LOOP;
        RAISE 'the map does not become exact';
    END $$;

    CREATE FUNCTION answer(query text, OUT answer text) STABLE LANGUAGE plpgsql AS $$
    BEGIN
        EXECUTE format('SELECT string_agg(q::text, '' '' ORDER BY q) FROM (%s) q', query) INTO answer;
    END $$;

    CREATE FUNCTION unpruned(query text) RETURNS text STABLE LANGUAGE sql
    SET zonemap.enable_scan = off AS 'SELECT answer(query)';

    -- Being stable, this runs the query both ways under one snapshot.
    CREATE FUNCTION probe(query text, OUT answer text, OUT as_unpruned bool, OUT skipped bool, OUT from_map bool)
    STABLE LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM zonemap_stats_reset();
        answer := answer(query);
        SELECT extents_skipped > 0, extents_answered > 0 INTO skipped, from_map FROM zonemap_stats;
        as_unpruned := answer IS NOT DISTINCT FROM unpruned(query);
    END $$;
}
setup { CALL make_table(); }

teardown { DROP TABLE t; }

session s
step find { SELECT * FROM probe('SELECT id FROM t WHERE v = 7'); }
step total { SELECT * FROM probe('SELECT count(*) FROM t'); }
step to_heap { ALTER TABLE t SET ACCESS METHOD heap; }

permutation find total to_heap find total
