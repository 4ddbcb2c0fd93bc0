-- The tables that test/differential/sqlsmith queries, and the user that it runs as
CREATE SCHEMA zonemap;
CREATE EXTENSION zonemap SCHEMA zonemap;
CREATE ROLE smith LOGIN;
ALTER ROLE smith SET log_error_verbosity = verbose;
ALTER ROLE smith SET session_preload_libraries = zonemap;
ALTER ROLE smith SET jit = off;
GRANT CREATE ON SCHEMA public TO smith;
SET ROLE smith;
SET default_table_access_method = zonemap;

CREATE TABLE events WITH (fillfactor = 10) AS
SELECT n AS id, (n / 100)::int2 AS shop, n * 1000000007::int8 AS serial, nullif(n % 50, 0) / 4.0 AS price,
       CASE n % 400 WHEN 0 THEN 'NaN' ELSE n::float8 END AS weight, n > 900 AS late, 'item ' || n AS label,
       timestamptz '2021-11-01' + n * interval '10 minutes' AS at, date '2021-01-01' + n / 10 AS day,
       md5(n::text)::uuid AS token, inet '10.0.0.0' + n AS address, n * interval '1 hour' AS delay
FROM generate_series(1, 1000) n;

CREATE TABLE shops AS
SELECT n AS id, n::int2 AS shop, ('shop ' || n)::varchar(20) AS name, ARRAY[n] AS tags FROM generate_series(1, 12) n;

CREATE TABLE readings (id int, at timestamp, value float4, note text) PARTITION BY RANGE (id);
CREATE TABLE readings_old PARTITION OF readings FOR VALUES FROM (0) TO (500) WITH (fillfactor = 10);
CREATE TABLE readings_new PARTITION OF readings DEFAULT WITH (fillfactor = 10);
INSERT INTO readings SELECT id, at, weight, repeat(label, 8) FROM events;

CREATE UNIQUE INDEX ON shops (id);
VACUUM ANALYZE events, shops, readings;
UPDATE events SET serial = -serial, at = 'infinity' WHERE id % 300 = 0;
DELETE FROM readings WHERE id BETWEEN 600 AND 700;
