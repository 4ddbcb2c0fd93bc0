# VACUUM cuts off the table's end with the map pages in it, and the blocks come
# back as something else.  A standby and crash recovery follow.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node     = new_node('main', allows_streaming => 1, conf => ['wal_keep_size = 1GB']);
my $standby  = new_standby($node, 'standby');
my $blocks   = "SELECT pg_relation_size('events') / 8192";
my $map_size = "SELECT zonemap_size('events')";

create_events($node, 'events', rows => 45_000);

# A rewrite puts every node at the end, the roots included.
my @rounds =
  ([ 'loaded', 15_000, '' ], [ 'rewritten', 15_000, "SELECT zonemap_groom('events', 'id')" ], [ 'emptied', 0, '' ]);
for my $round (@rounds)
{
	my ($name, $kept, $prepare) = @$round;

	sql($node, $prepare);
	my ($old_blocks, $old_map_size) = map { sql($node, $_) } $blocks, $map_size;
	sql($node, "DELETE FROM events WHERE id > $kept; VACUUM events");
	cmp_ok(sql($node, $blocks),   '<', $old_blocks / 2, "$name: the table shrinks");
	cmp_ok(sql($node, $map_size), '<', $old_map_size,   "$name: and so does the map");
	($kept ? \&check_table : \&check_answers)->($node, 'events', "$name and truncated", exact => 1);

	# Other values than the blocks held before
	sql($node, 'INSERT INTO events ' . events_rows($kept + 10_001, 55_000) . ';' . disturb('events'));
	check_table($node, 'events', "$name and regrown");
	catch_up($node, $standby);
	check_table($standby, 'events', "$name and regrown, on the standby");
}

$node->stop('immediate');
$node->start;
check_table($node, 'events', 'after replaying all that');
sql($node, 'VACUUM events');
is(sql($node, 'SELECT summarized, exact FROM zonemap_tables'), '1|1', 'VACUUM makes the whole map exact');
check_table($node, 'events', 'at the end', exact => 1);

# A reader remembers that block 0 holds no rows, so a writer must make it the metapage again.
my ($reader, $writer) = map { $node->background_psql('postgres') } 1, 2;
my $count = 'SET zonemap.enable_scan = off; SELECT count(*) FROM small';

create_events($node, 'small', rows => 0);
$writer->query_safe('INSERT INTO small ' . events_rows(1, 100));
is($reader->query_safe($count), 100, 'a small table is read');
sql($node, 'DELETE FROM small; VACUUM small');
is(sql($node, "SELECT pg_relation_size('small')"), 0, 'VACUUM cuts off its metapage');
$writer->query_safe('INSERT INTO small ' . events_rows(1, 150));
is(sql($node, "SELECT min(ctid) FROM small"), '(1,1)', 'an old connection leaves block 0 to a new one');
is($reader->query_safe($count),               150,     'and the old reader finds every row');
$_->quit for $reader, $writer;

done_testing();
