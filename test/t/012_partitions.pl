# Moving a live partitioned table to zonemap, one partition at a time.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node = new_node('main');

create_events($node, 'twin', using => 'heap', rows => 30_000);
sql($node, 'CREATE TABLE events (LIKE twin, PRIMARY KEY (id)) PARTITION BY RANGE (id)');
sql($node, "CREATE TABLE events_$_ PARTITION OF events FOR VALUES FROM (${_}0000) TO (${_}0000 + 10000)") for 0 .. 3;
sql($node, 'INSERT INTO events TABLE twin; ANALYZE events');

my $mover = $node->background_psql('postgres');
for my $part (0 .. 3)
{
	my $elsewhere = (($part + 1) % 3) * 10_000 + 7000 + $part;

	$mover->query_safe("BEGIN; ALTER TABLE events_$part SET ACCESS METHOD zonemap");
	is( sql($node, q{
			SELECT relname, mode FROM pg_locks JOIN pg_class c ON c.oid = relation
			WHERE relname ~ '^events(_\d)?$' AND mode = 'AccessExclusiveLock'}),
		"events_$part|AccessExclusiveLock",
		"partition $part: is the only one locked");
	is( sql($node, qq{
			SET lock_timeout = '1min';
			UPDATE twin SET batch = -1 WHERE id = $elsewhere;
			UPDATE events SET batch = -1 WHERE id = $elsewhere RETURNING id;}),
		$elsewhere,
		"partition $part: the others take writes meanwhile");
	$mover->query_safe('COMMIT');

	# Rows move between heap and zonemap partitions.
	sql($node, "UPDATE $_ SET id = id + 10000 * (3 - $part) + 100 WHERE id = ${part}0000 + 50 + $part")
	  for qw(events twin);
	is(contents($node, 'events'), contents($node, 'twin'), "partition $part: the rows are those of heap");
	check_table($node, 'events', "partition $part moved");
}
$mover->quit;

sub method_of_new_partition
{
	my ($before, $clause) = @_;

	return sql(
		$node, qq{
		BEGIN;
		$before;
		CREATE TABLE newest PARTITION OF events DEFAULT $clause;
		SELECT amname FROM pg_class JOIN pg_am a ON a.oid = relam WHERE relname = 'newest';
		ROLLBACK;});
}

is(method_of_new_partition('', ''),              'heap',    'a new partition does not follow its siblings');
is(method_of_new_partition('', 'USING zonemap'), 'zonemap', 'it follows USING');
is(method_of_new_partition('SET default_table_access_method = zonemap', ''), 'zonemap', 'or the default');
SKIP:
{
	skip 'partitioned tables have an access method from PostgreSQL 17', 1 if $node->pg_version < 17;
	is(method_of_new_partition('ALTER TABLE events SET ACCESS METHOD zonemap', ''), 'zonemap', 'or its parent');
}

done_testing();
