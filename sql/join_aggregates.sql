-- Aggregating a table before it is joined
\a\t
CALL begin_test();
CALL make_table('fact', 12000, $$i, i / 2000 AS day, nullif(i % 40, 0) AS shop, (i % 997)::int8 AS client,
    'k' || i % 7 AS kind, round(i % 3, i % 2) AS level, i * 0.25 AS amount, nullif(i % 9, 0) AS units$$, 30);
CALL make_partitioned('parts', 'fact', 'i', 3, 4000);
CREATE TABLE days AS SELECT d AS day, d % 2 = 0 AS even FROM generate_series(0, 9) d;
CREATE TABLE kinds AS SELECT 'k' || k AS kind, k % 2 AS class FROM generate_series(0, 4) k;
CREATE TABLE levels AS SELECT unnest('{0.00,1}'::numeric[]) AS level;
CREATE TABLE clients AS SELECT c AS client, c % 3 AS land FROM generate_series(0, 1200) c;
-- Shop 5 is there twice.
CREATE TABLE shops AS
SELECT s AS shop, s % 4 AS region, nullif(s % 5, 0)::int2 AS floors, 9223372036854775807 - s AS big,
       CASE s WHEN 7 THEN 'NaN' WHEN 10 THEN 'Infinity' ELSE nullif(s % 6, 0) * -1234.56789 END AS rent, 'n' || s AS name
FROM (SELECT generate_series(1, 30) UNION ALL SELECT 5) v (s);
ANALYZE days, kinds, levels, clients, shops;
CALL outlive_snapshots();
VACUUM fact, parts;
CALL join_only_by('hashjoin');

-- How many rows the first join was given
CREATE FUNCTION groups_of(query text) RETURNS numeric LANGUAGE sql
RETURN (SELECT sum(figure(node - 'Plans', 'Actual Rows'))::int FROM nodes(plan_of(query), 'ZoneAggregate') node);
CREATE FUNCTION compare_early(VARIADIC tails text[]) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT concat_ws(', ', tail || E'\n    ' || verdict(query, true), 'groups=' || groups_of(query),
                     CASE WHEN has_node(plan_of(query, 'COSTS'), 'ZoneWeigh') THEN 'weighed' END)
    FROM unnest(tails) tail, concat('SELECT ', tail) query
$$;

SELECT explain('SELECT region, sum(units), max(floors) FROM fact JOIN shops USING (shop) GROUP BY region');

-- Each kind of join, and keys of each kind
SELECT compare_early(
    'region, count(*), sum(amount), avg(units), min(i) FROM fact JOIN shops USING (shop) GROUP BY region',
    'region, count(*), sum(units) FROM fact LEFT JOIN shops USING (shop) GROUP BY region',
    'count(*), sum(i) FROM fact f WHERE NOT EXISTS (SELECT FROM shops s WHERE s.shop = f.shop)',
    'class, day, avg(amount) FROM fact JOIN kinds USING (kind) GROUP BY class, day HAVING count(units) > 0',
    'l.level, count(*) FROM fact JOIN levels l USING (level) GROUP BY l.level',
    'region + class, sum(i) FROM fact JOIN shops USING (shop) JOIN kinds USING (kind) GROUP BY 1',
    'sum(i) FROM fact f JOIN shops s ON s.shop = f.shop AND region < day',
    'region FROM fact JOIN shops USING (shop) GROUP BY region',
    'region, sum(amount) FROM parts JOIN shops USING (shop) GROUP BY region',
    'day, sum(amount) FROM fact JOIN days USING (day) WHERE even GROUP BY day',
    'count(*), sum(i) FROM fact JOIN shops USING (shop) WHERE region + 0 > 9');

-- Aggregates of the build side
SELECT compare_early(
    'count(floors), sum(floors), avg(floors), sum(big), avg(big), max(name) FROM fact JOIN shops USING (shop)',
    'shop, sum(rent), avg(rent), min(rent), sum(units) FROM fact JOIN shops USING (shop) GROUP BY shop',
    'day, count(*), count(region), sum(region), max(floors) FROM fact LEFT JOIN shops USING (shop) GROUP BY day');

-- A join that only filters: one group if the filter is exact and no row can have two partners
SELECT compare_early(
    'count(*), sum(amount) FROM fact JOIN clients USING (client) WHERE land = 1',
    'count(*), sum(amount) FROM fact JOIN clients USING (client)',
    'day, count(*) FROM fact JOIN clients USING (client) WHERE land = 1 GROUP BY day',
    'count(*) FROM fact JOIN shops USING (shop) WHERE region = 2',
    'count(*) FROM fact JOIN shops USING (shop) WHERE region = 1',
    'count(*) FROM fact f WHERE EXISTS (SELECT FROM shops s WHERE s.shop = f.shop AND region = 1)',
    'count(*) FROM fact JOIN kinds USING (kind)',
    'count(*), sum(shop) FROM fact JOIN shops USING (shop) WHERE region = 2',
    'count(*) FROM fact f JOIN shops s ON s.shop = f.shop JOIN clients c ON c.client = f.shop + 0 WHERE region = 2');

-- These join whole rows.
SELECT compare_early(
    'land, sum(units) FROM fact JOIN clients ON i = clients.client GROUP BY land, i',
    'sum(units * floors) FROM fact JOIN shops USING (shop)',
    'region, GROUPING(region), count(*) FROM fact JOIN shops USING (shop) GROUP BY region',
    'count(DISTINCT units) FROM fact JOIN shops USING (shop)',
    'region, count(*) FROM fact FULL JOIN shops USING (shop) GROUP BY region',
    'one, count(*) FROM fact LEFT JOIN (SELECT shop, 1 AS one FROM shops) s USING (shop) GROUP BY one');
CREATE SEQUENCE calls;
SELECT count(*), currval('calls') FROM fact f JOIN shops s ON s.shop = f.shop AND nextval('calls') > region - day - 9;

-- Toasted keys, whose pointers all differ
CALL make_table('bulky', 0, $$''::text AS kind$$);
SELECT mirror($$ALTER TABLE bulky ALTER kind SET STORAGE EXTERNAL;
    INSERT INTO bulky SELECT repeat('k' || i % 3, CASE WHEN i % 100 = 0 THEN 2000 ELSE 1 END) FROM generate_series(1, 900) i;
    ANALYZE bulky$$);
SELECT compare_early($$k.kind, count(*) FROM bulky b JOIN kinds k ON b.kind = repeat(k.kind, 1 + class * 1999) GROUP BY 1$$);

-- New keys on each run, which are distinct on some runs only
SELECT compare('SELECT x, (SELECT count(*) FROM fact JOIN shops USING (shop) WHERE region = x),
                       (SELECT sum(floors) FROM fact JOIN shops USING (shop) WHERE region <= x)
                FROM (VALUES (2), (1), (9), (3)) v (x)', 'ZoneWeigh');

CALL prefer_parallel_plans();
SET cpu_tuple_cost = 10;
SELECT compare(query, 'Gather') LIKE 'agrees%aggregated in the scan, with Gather'
FROM (VALUES ('SELECT region, sum(amount), avg(rent) FROM fact JOIN shops USING (shop) GROUP BY region'),
             ('SELECT count(*), avg(i) FROM parts JOIN clients USING (client) WHERE land = 1')) q (query);
