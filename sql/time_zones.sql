-- Conditions on time give heap's answer in every time zone.
\a\t
CALL begin_test();
-- Every 7 hours for two years, and densely around some changes of offset
SELECT mirror($$
CREATE TABLE t (tz timestamptz, ts timestamp, d date) WITH (fillfactor = 10, autovacuum_enabled = off);
INSERT INTO t
SELECT tz, tz AT TIME ZONE 'UTC', tz::date
FROM (SELECT generate_series(timestamptz '2010-06-01', '2012-06-01', '7 h')
      UNION SELECT generate_series(day, day + '2 days', '10 min')
      FROM unnest('{2011-03-12,2011-10-01,2011-10-15,2011-11-05,2011-12-29}'::timestamptz[]) day) s (tz)
ORDER BY 1$$);
ANALYZE t;
CREATE TABLE zones AS SELECT unnest(ARRAY['UTC', 'America/New_York', 'America/Sao_Paulo', 'America/Havana',
    'Australia/Lord_Howe', 'Asia/Kathmandu', 'Pacific/Apia']) AS zone;

-- Each distinct result, without its row count
CREATE FUNCTION in_every_zone(VARIADIC conditions text[]) RETURNS SETOF text LANGUAGE sql
SET timezone = 'UTC' AS $$
    SELECT c || ': ' || string_agg(DISTINCT regexp_replace(result, ', rows=\d+', ''), ' | ')
    FROM unnest(conditions) WITH ORDINALITY u (c, n), zones,
         verdict(format('SELECT * FROM t WHERE %s', c, set_config('timezone', zone, true)), true) result
    GROUP BY n, c ORDER BY n
$$;

SELECT in_every_zone($$tz::date = '2011-03-13'$$, $$tz::date = '2011-10-16'$$, $$tz::date = '2011-12-30'$$,
    $$ts::date = '2011-11-06'$$, $$tz::date IN ('2011-11-05', '2011-12-31')$$, $$tz::date < '2010-06-10'$$,
    $$tz::timestamp BETWEEN '2011-11-06 00:30' AND '2011-11-06 01:20'$$);
SELECT in_every_zone($$date_trunc('day', tz) = '2011-10-16'$$, $$date_trunc('day', tz) = '2011-11-06'$$,
    $$date_trunc('hour', tz) = '2011-11-06 01:00'$$, $$date_trunc('week', tz) = '2011-12-26'$$,
    $$date_trunc('month', ts) = '2011-02-01'$$, $$date_trunc('quarter', tz) < '2010-07-01'$$,
    $$date_trunc('month', d) = '2011-02-01'$$, $$date_trunc('year', ts) > '2011-01-01'$$);
SELECT in_every_zone($$date_bin('90 min', tz, '2011-03-13') = '2011-03-13 01:30'$$,
    $$date_bin('7 days', ts, '2030-01-01') < '2010-07-01'$$, 'extract(year FROM tz) = 2012',
    'extract(year FROM ts) < 2011', 'extract(year FROM d) = 2010', $$date_part('year', tz) >= 2011.5$$);
SELECT in_every_zone($$tz + interval '1 day' BETWEEN '2011-03-13 01:30' AND '2011-03-13 03:30'$$,
    $$tz - interval '1 month' BETWEEN '2011-02-12' AND '2011-02-13'$$,
    $$ts + interval '2 months' BETWEEN '2012-02-29 03:00' AND '2012-02-29 05:00'$$,
    $$tz + interval '90 min' < '2010-06-05'$$, $$d + 7 = '2011-01-01'$$, $$d - interval '1 day' = '2011-01-01'$$,
    $$tz > now() - interval '1 day'$$, $$ts > now() - (now() - '2012-05-20')$$, 'd >= current_date');
SELECT in_every_zone($$d = timestamp '2011-03-13'$$, $$d = timestamptz '2011-10-16'$$,
    $$d < timestamp '2010-06-05 12:00'$$, $$ts < date '2010-06-05'$$, $$tz = date '2011-10-16'$$,
    $$ts BETWEEN timestamptz '2011-03-13 03:00' AND timestamptz '2011-03-13 03:20'$$,
    $$tz BETWEEN timestamp '2011-03-13 02:30' AND timestamp '2011-03-13 04:00'$$,
    $$ts = timestamptz '2011-12-31 05:00'$$, $$tz <@ tstzrange('2011-11-06', '2011-11-07')$$);
-- These do not keep the order.
SELECT in_every_zone('extract(month FROM tz) = 2', $$tz::time = '02:30'$$);

-- Grouping by a bucket.  The planner must not know how few rows an hour has.
ALTER TABLE t ALTER tz SET (n_distinct = 100);
CALL outlive_snapshots();
VACUUM ANALYZE t;
SELECT DISTINCT unit, compare(format('SELECT date_trunc(%L, tz), count(*), max(ts) FROM t GROUP BY 1',
                                     unit, set_config('timezone', zone, true))) LIKE 'agrees%aggregated in the scan'
FROM zones, unnest('{hour,day,month}'::text[]) unit ORDER BY 1;

-- The ends of the types, first in live rows and then only in the bounds
SELECT mirror($$UPDATE t SET tz = 'infinity', ts = 'infinity', d = 'infinity' WHERE ts = '2011-03-12';
    UPDATE t SET tz = '-infinity', ts = '-infinity', d = '-infinity' WHERE ts = '2011-10-15'$$);
SELECT in_every_zone($$tz::date = 'infinity'$$, 'extract(year FROM ts) > 3000', $$d + 1 < '2000-01-01'$$,
    $$date_trunc('day', tz) < '2000-01-01'$$, $$ts - interval '1 day' > '3000-01-01'$$);
SELECT mirror($$UPDATE t SET tz = '294276-12-31 23:00', ts = '294276-12-31 23:00', d = '5874897-12-31'
    WHERE d = 'infinity'$$);
SELECT in_every_zone($$d > timestamp '3000-01-01'$$, $$ts > timestamptz '3000-01-01'$$,
    $$ts + interval '1 year' > '3000-01-01'$$);
SELECT mirror($$DELETE FROM t WHERE d > '3000-01-01'$$);
SELECT in_every_zone($$ts + interval '1 year' > '2013-05-01'$$, $$tz + interval '1 day' > '2012-05-01'$$,
    $$d + 100 > '2012-09-01'$$, $$d::timestamp > '2012-05-01'$$, $$tz::date > '2012-05-01'$$);
SELECT in_every_zone($$date_trunc('fortnight', ts) = '2011-01-01'$$, $$date_bin('0 s', ts, '2011-01-01') = ts$$,
    $$d = '1999-01-01' AND date_bin('1 month', ts, '2011-01-01') = '2011-01-01'$$);
