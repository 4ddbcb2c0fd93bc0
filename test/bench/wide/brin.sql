CREATE INDEX ON answers USING brin (id) WITH (pages_per_range = :pages);
CREATE INDEX ON answers USING brin (taken_at) WITH (pages_per_range = :pages);
