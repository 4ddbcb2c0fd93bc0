-- Pruning survives stray values and updates, and free space is still reused.
\a\t
CALL begin_test();
-- One row in 200 is late, and a few are infinite.  "status" is unsorted, with one rare value.
CALL make_table('events', 200000, $$i,
    CASE WHEN i % 50000 = 7 THEN 'infinity'
         ELSE timestamp '2025-01-01' + interval '1 min' * CASE WHEN i % 200 = 0 THEN i::int8 * 7919 % 200003 % i ELSE i END
    END AS ts,
    CASE WHEN i % 100000 = 77 THEN 3 ELSE i % 3 * 2 END AS status,
    CASE WHEN i % 100000 = 77 THEN 'held' ELSE (ARRAY['done', 'new', 'sent'])[i % 3 + 1] END AS stage$$, 100);
CREATE VIEW narrow AS
SELECT condition, compare(query), share_read(query) < 0.25
FROM unnest(ARRAY[$$ts BETWEEN '2025-02-01' AND '2025-02-01 06:00'$$, $$ts > '2030-01-01'$$,
                  'status = 3', $$stage = 'held'$$]) condition,
     format('SELECT * FROM events WHERE %s', condition) query;
TABLE narrow;
SELECT mirror('UPDATE events SET i = -i WHERE i % 101 = 0; DELETE FROM events WHERE i % 103 = 1');
TABLE narrow;
CALL outlive_snapshots();
VACUUM events;
TABLE narrow;

-- New rows stay out of the holes that this has left.
SELECT mirror($$INSERT INTO events SELECT i, '2026-01-01', 0, 'new' FROM generate_series(200001, 202000) i$$);
SELECT compare($$SELECT * FROM events WHERE ts = '2026-01-01'$$),
       share_read($$SELECT * FROM events WHERE ts = '2026-01-01'$$) < 0.1;

-- VACUUM reads only what has changed.
CALL outlive_snapshots();
VACUUM events;
SELECT zonemap_summarize('events');
SELECT mirror('DELETE FROM events WHERE i = 100000');
CALL outlive_snapshots();
SELECT zonemap_summarize('events');
DROP TABLE events, twin.events CASCADE;

-- Some rounds of a change, each followed by VACUUM, as statements for \gexec
CREATE FUNCTION rounds(count int, change text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT unnest(ARRAY[format('SELECT r FROM mirror(%L) r WHERE r NOT LIKE ''agrees%%''', format(change, round)),
                        'CALL outlive_snapshots()', 'VACUUM t, twin.t'])
    FROM generate_series(1, count) round
$$;
CREATE VIEW outcome_of_rounds AS
SELECT pg_relation_size('zoned.t'::text) < 1.15 * pg_relation_size('twin.t'::text), audit('t', 'i < 100 OR i > 59900');

-- Rolling retention
CALL make_table('t', 20000, $$i, repeat('x', 200) AS filler$$, 100);
\set ECHO errors
SELECT rounds(20, $$INSERT INTO t SELECT 18000 + %1$s * 2000 + i, repeat('x', 200) FROM generate_series(1, 2000) i;
                    DELETE FROM t WHERE i <= %1$s * 2000$$) \gexec
\set ECHO all
TABLE outcome_of_rounds;
SELECT share_read('SELECT * FROM t WHERE i BETWEEN 55000 AND 55100') < 0.2;
DROP TABLE t, twin.t;

-- Steady updates
CALL make_table('t', 20000, $$i, repeat('x', 200) AS filler$$, 100);
\set ECHO errors
SELECT rounds(40, 'UPDATE t SET filler = filler WHERE abs(hashint4(i + %s * 20000)) %% 40 = 0') \gexec
\set ECHO all
TABLE outcome_of_rounds;
