# Moving a live heap table into a zonemap table by logical replication, with a
# second subscription that leads back to heap.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my ($old, $new) =
  map { new_node($_, allows_streaming => 'logical', conf => ['wal_retrieve_retry_interval = 100ms']) } qw(old new);
my $columns = events_columns();
my $create  = sub { "CREATE TABLE events $columns USING $_[0]; ALTER TABLE events ADD PRIMARY KEY (id);" };

create_workload($old, using => 'heap');
sql($old, 'CREATE PUBLICATION forth FOR TABLE events; CREATE DATABASE fallback');
sql($new, $create->('zonemap') . 'CREATE PUBLICATION back FOR TABLE events');

my $writers = start_writers($old, 150, only_writes => 1);
sql($new, "CREATE SUBSCRIPTION forth CONNECTION '${\ $old->connstr} dbname=postgres' PUBLICATION forth");
$new->wait_for_subscription_sync;
sql($old,
	$create->('heap') . "CREATE SUBSCRIPTION back CONNECTION '${\ $new->connstr} dbname=postgres' PUBLICATION back",
	'fallback');
race($writers, $new, 'while subscribed');

sql($old, disturb('events'));
catch_up($old, 'forth');
is(contents($new, 'events'), contents($old, 'events'), 'the zonemap table has the rows of the heap table');
check_table($new, 'events', 'subscriber');

sub check_fallback
{
	my ($name) = @_;

	$old->wait_for_subscription_sync(undef, undef, 'fallback');
	catch_up($new, 'back');
	is(contents($old, 'events', 'fallback'), contents($new, 'events'), "$name: heap has the rows of the zonemap table");
	check_table($new, 'events', $name);
	return;
}
check_fallback('both ways');

# After the switch: each kind of write is decoded, and work on the map is not.
my $file = $new->basedir . '/rows';
sql($new, qq{
	DROP SUBSCRIPTION forth;
	COPY (${\ events_rows(100_001, 103_000)}) TO '$file';
	COPY events FROM '$file';
	INSERT INTO events ${\ events_rows(102_901, 103_100)} ON CONFLICT (id) DO UPDATE SET batch = -1;
	VACUUM events;
	SELECT zonemap_groom('events', 'id');
	DELETE FROM events WHERE id BETWEEN 100 AND 200;});
check_fallback('publisher');

sql($new, 'TRUNCATE events; INSERT INTO events ' . events_rows(1, 20_000));
check_fallback('truncated publisher');

done_testing();
