-- join/quarter 1
SELECT dow, sum(units) FROM shipments JOIN calendar USING (day) WHERE yr = 2023 AND qtr = 2 GROUP BY dow ORDER BY dow;
-- join/month-ends 1
SELECT yr, sum(fee) FROM shipments JOIN calendar USING (day) WHERE month_end GROUP BY yr ORDER BY yr;
-- join/text-key 3
SELECT depot, count(*) FROM shipments JOIN depots USING (depot) WHERE bonded GROUP BY depot ORDER BY depot;
-- join/sparse-key 3
SELECT family, sum(units) FROM shipments JOIN articles USING (article) WHERE hazardous GROUP BY family ORDER BY family;
-- join/uuid-key 3
SELECT count(*), sum(fee) FROM shipments JOIN carriers USING (carrier) WHERE mode = 3;
-- join/two-dimensions 3
SELECT segment, sum(fee) FROM shipments JOIN clients USING (client) JOIN depots USING (depot)
WHERE country = 5 AND region < 3 GROUP BY segment ORDER BY segment;
-- join/four-dimensions 3
SELECT qtr, count(*) FROM shipments JOIN calendar USING (day) JOIN clients USING (client)
JOIN articles USING (article) JOIN depots USING (depot)
WHERE yr = 2024 AND country < 10 AND family < 25 AND region = 1 GROUP BY qtr ORDER BY qtr;
-- join/scattered-ids 3
SELECT cause, sum(fee) FROM shipments JOIN claims USING (id) GROUP BY cause ORDER BY cause;
-- join/exists 3
SELECT count(*) FROM shipments s WHERE EXISTS (SELECT FROM clients c WHERE c.client = s.client AND country = 11);
-- join/unshipped 1
SELECT count(*) FROM articles a WHERE family = 9 AND NOT EXISTS (SELECT FROM shipments s WHERE s.article = a.article);
-- join/latest 3
SELECT id, day FROM shipments JOIN depots USING (depot) WHERE bonded ORDER BY id DESC LIMIT 5;
-- join/keeps-all 1
SELECT sum(region) FROM shipments JOIN depots USING (depot);
