-- The aged workload, with about a hundred 'infinity' timestamps in five million.

\set infinite_every 50000
\ir ../aged/data.sql
