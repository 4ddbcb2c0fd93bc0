# pg_partman makes, fills and retires zonemap partitions.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node = new_node('main');
plan skip_all => 'pg_partman is not installed' unless has_extension($node, 'pg_partman');

create_events($node, 'twin', using => 'heap', rows => 35_000);
sql($node, q{
	CREATE SCHEMA partman;
	CREATE EXTENSION pg_partman SCHEMA partman;
	ALTER DATABASE postgres SET default_table_access_method = zonemap;
	CREATE TABLE events (LIKE twin) PARTITION BY RANGE (id);});
my $type =
  sql($node, "SELECT extversion ~ '^4' FROM pg_extension WHERE extname = 'pg_partman'") eq 't' ? 'native' : 'range';

# Rows beyond the partitions made in advance wait in the default partition.
sql($node, qq{
	SELECT partman.create_parent('public.events', 'id', p_type => '$type', p_interval => '8000', p_premake => 1);
	INSERT INTO events TABLE twin;});
cmp_ok(sql($node, 'SELECT count(*) FROM events_default'), '>', 0, 'some rows have no partition yet');
sql($node, "SELECT partman.partition_data_id('public.events', p_batch_count => 10); SELECT partman.run_maintenance()");

is( sql($node,
		"SELECT relation FROM zonemap_tables WHERE relation::text ~ '^events' ORDER BY relation::text COLLATE \"C\""),
	join("\n", sort 'events_default', map { 'events_p' . $_ * 8000 } 0 .. 5),
	'every partition is a zonemap table');
is(contents($node, 'events'), contents($node, 'twin'), 'the rows are those of heap');
check_table($node, 'events', 'filled');

sql($node, q{
	UPDATE partman.part_config SET retention = '25000', retention_keep_table = false;
	SELECT partman.run_maintenance();
	DELETE FROM twin WHERE id < 8000;
	VACUUM events;});
is(contents($node, 'events'), contents($node, 'twin'), 'retention drops the oldest partition');
check_table($node, 'events', 'after retention', exact => 1);

done_testing();
