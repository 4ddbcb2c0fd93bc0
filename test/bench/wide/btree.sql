CREATE INDEX ON answers (id);
CREATE INDEX ON answers (taken_at);
