-- prune/point 1
SELECT * FROM answers WHERE id = 201;
-- prune/day 1
SELECT count(q4), avg(q60) FROM answers WHERE taken_at >= timestamptz '2025-05-05 00:00:00+00' AND taken_at < timestamptz '2025-05-06 00:00:00+00';
-- filter/first-column 1
SELECT count(*) FROM answers WHERE who = 'respondent 77';
-- filter/late-columns 1
SELECT count(*) FROM answers WHERE q56 < 100 AND q58 = 'a7';
-- filter/or 1
SELECT count(*) FROM answers WHERE q8 = 5 OR q32 = 6 OR q60 = 7 OR q48 = 8;
-- filter/opaque 1
SELECT count(*) FROM answers WHERE q4 + q60 = 100;
-- filter/whole-rows 1
SELECT sum(length(a::text)) FROM answers a WHERE q4 < 10;
-- join/late-key 1
SELECT count(*) FROM answers JOIN codes ON code = q52 WHERE theme = 3;
-- top/largest 1
SELECT id FROM answers WHERE q57 IS NOT NULL ORDER BY q57 DESC, id LIMIT 10;
-- aggregate/by-channel 1
SELECT channel, count(q12), sum(q40), sum(q59) FROM answers GROUP BY channel ORDER BY channel NULLS LAST;
-- aggregate/floats 1
SELECT sum(q1), sum(q29), sum(q57) FROM answers;
