-- A narrow log in 365 daily partitions. Deterministic. :rows is the size of log.

CREATE TABLE log (logged_at timestamptz, host smallint, level smallint, millis int) PARTITION BY RANGE (logged_at);

SELECT format('CREATE TABLE log_%s PARTITION OF log FOR VALUES FROM (%L) TO (%L)', n,
              timestamptz '2025-01-01 00:00+00' + n * interval '24 hours',
              timestamptz '2025-01-01 00:00+00' + (n + 1) * interval '24 hours')
FROM generate_series(0, 364) n \gexec

INSERT INTO log
SELECT timestamptz '2025-01-01 00:00+00' + interval '8760 hours' * (i / (:rows + 1.0)), (hashint4(i) & 1023) % 300,
       CASE WHEN hashint4(-i) % 200000 = 0 THEN 5 ELSE hashint4(-i) & 3 END, hashint8(i * 3::bigint) & 1048575
FROM generate_series(1, :rows) i;

CREATE TABLE hosts AS SELECT i::smallint AS host, i % 30 AS rack FROM generate_series(0, 299) i;
