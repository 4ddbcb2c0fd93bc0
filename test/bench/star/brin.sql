CREATE INDEX ON shipments USING brin (id) WITH (pages_per_range = :pages);
CREATE INDEX ON shipments USING brin (day) WITH (pages_per_range = :pages);
