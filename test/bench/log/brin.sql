CREATE INDEX ON log USING brin (logged_at) WITH (pages_per_range = :pages);
