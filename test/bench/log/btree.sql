CREATE INDEX ON log (logged_at);
