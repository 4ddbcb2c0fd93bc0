# A cached plan whose locks are held does not hear of a new enum label, yet must judge rows that have it.

setup
{
  CREATE TYPE grade AS ENUM ('a', 'b', 'c');
  CREATE TABLE graded (x grade) USING zonemap;
  INSERT INTO graded VALUES ('a'), ('c');
}
teardown { DROP TABLE graded; DROP TYPE grade; }

session reader
setup
{
  PREPARE above AS SELECT x FROM graded WHERE x > 'a';
  PREPARE below AS SELECT x FROM graded WHERE x < ALL (ARRAY['b', 'c']::grade[]);
  BEGIN;
}
step above { EXECUTE above; }
step below { EXECUTE below; }
teardown { COMMIT; }

session writer
step add { ALTER TYPE grade ADD VALUE 'z'; }
step insert { INSERT INTO graded VALUES ('z'); }

permutation above below add insert above below
