-- Shipments over three years in monthly partitions, with five dimensions whose keys are a date, dense integers,
-- sparse bigints, text codes and uuids. Deterministic. :rows is the size of shipments.

CREATE TABLE calendar AS
SELECT day::date, extract(year FROM day)::int AS yr, extract(quarter FROM day)::int AS qtr,
       extract(isodow FROM day)::int AS dow, extract(day FROM day + interval '1 day') = 1 AS month_end
FROM generate_series(timestamp '2022-01-01', '2024-12-31', '1 day') day;

CREATE TABLE depots AS
SELECT 'DP-' || lpad(i::text, 4, '0') AS depot, i % 12 AS region, i % 97 = 0 AS bonded FROM generate_series(0, 599) i;

CREATE TABLE articles AS
SELECT hashint8extended(i, 1) AS article, i % 250 AS family, i % 1000 = 7 AS hazardous FROM generate_series(0, 99999) i;

CREATE TABLE clients AS
SELECT i AS client, (hashint4(i) & 1023) % 40 AS country, i % 5 AS segment FROM generate_series(0, 199999) i;

CREATE TABLE carriers AS
SELECT md5(i::text)::uuid AS carrier, i % 20 AS mode FROM generate_series(0, 999) i;

CREATE TABLE shipments (id bigint, day date, client int, article bigint, carrier uuid, depot text, units int, fee numeric(10, 2))
PARTITION BY RANGE (day);

SELECT format('CREATE TABLE shipments_%s PARTITION OF shipments FOR VALUES FROM (%L) TO (%L)',
              to_char(month, 'YYYY_MM'), month::date, (month + interval '1 month')::date)
FROM generate_series(timestamp '2022-01-01', '2024-12-01', '1 month') month \gexec

INSERT INTO shipments
SELECT i, date '2022-01-01' + (i::bigint * 1096 / (:rows + 1))::int, (hashint4(i) & 2147483647) % 200000,
       hashint8extended((hashint4(i + 1) & 2147483647) % 100000, 1),
       md5(((hashint4(i + 2) & 2147483647) % 1000)::text)::uuid,
       'DP-' || lpad(((hashint4(i + 3) & 2147483647) % 600)::text, 4, '0'),
       1 + (hashint4(i + 4) & 31), (hashint4(i + 5) & 65535) / 100.0
FROM generate_series(1, :rows) i;

CREATE TABLE claims AS SELECT (i * (:rows / 40.0))::bigint AS id, i % 3 AS cause FROM generate_series(1, 40) i;
