CREATE INDEX ON shipments (id);
CREATE INDEX ON shipments (day);
