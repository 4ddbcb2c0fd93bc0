-- Survey answers: 64 nullable columns with text first, so that no column is at a fixed offset.
-- Deterministic. The table has a quarter of :rows, since its rows are four times as wide as the others'.

SELECT format($$
    CREATE TABLE answers AS
    SELECT CASE WHEN i %% 11 <> 0 THEN 'respondent ' || hashint4(i) %% 100000 END AS who,
           CASE WHEN i %% 13 <> 0 THEN (ARRAY['web', 'phone', 'paper', 'app'])[1 + (hashint4(i) & 3)] END AS channel,
           %s,
           timestamptz '2025-01-01 00:00+00' + i * interval '365 days' / (%s / 4) AS taken_at,
           i::bigint AS id
    FROM generate_series(1, %2$s / 4) i$$,
    string_agg(format('CASE WHEN hashint8extended(i, %s) & 3 <> 0 THEN %s END AS q%1$s', n,
                      format((ARRAY['(hashint4(i + %s) & 1023)', '(hashint4(i + %s) & 65535)::float8 / 16',
                                    '''a'' || (hashint4(i + %s) & 63)', '((hashint4(i + %s) & 4095) / 8.0)::numeric(8, 3)'])
                             [1 + n % 4], n)), ', '),
    :rows)
FROM generate_series(1, 60) n \gexec

CREATE TABLE codes AS SELECT i AS code, i % 50 AS theme FROM generate_series(0, 1023) i;
