-- prune/minutes 1
SELECT count(*), max(millis) FROM log WHERE logged_at >= timestamptz '2025-07-04 10:00:00+00' AND logged_at < timestamptz '2025-07-04 10:10:00+00';
-- prune/rare-level 1
SELECT logged_at, host FROM log WHERE level = 5 ORDER BY logged_at;
-- expression/date 1
SELECT count(*) FROM log WHERE logged_at::date = date '2025-03-03';
-- filter/host 1
SELECT count(*) FROM log WHERE host = 17 AND millis > 1000000;
-- filter/opaque 1
SELECT count(*) FROM log WHERE millis % 1000 = host;
-- join/rack 1
SELECT sum(millis) FROM log JOIN hosts USING (host) WHERE rack = 4;
-- top/latest 1
SELECT logged_at, host FROM log ORDER BY logged_at DESC LIMIT 10;
-- top/slowest 1
SELECT logged_at, millis FROM log ORDER BY millis DESC, logged_at LIMIT 10;
-- aggregate/count 1
SELECT count(*) FROM log;
-- aggregate/by-hour 1
SELECT date_trunc('hour', logged_at), count(*) FROM log WHERE logged_at >= timestamptz '2025-12-01 00:00:00+00' GROUP BY 1 ORDER BY 1;
-- aggregate/by-host 1
SELECT host, sum(millis) FROM log GROUP BY host ORDER BY host;
