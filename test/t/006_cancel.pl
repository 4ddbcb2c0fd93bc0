# VACUUM, zonemap_summarize() and zonemap_groom() lose nothing when they are
# cancelled or run out of temporary space.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node = new_node('main');
create_events($node, 'events', rows => 30_000);

# Starts a command, and cancels it once a condition holds.
sub cancel_when
{
	my ($command, $condition, $name) = @_;
	my $session = $node->background_psql('postgres', on_error_stop => 0);
	my $pid     = $session->query_safe('SELECT pg_backend_pid()');

	$session->query_until(qr/started/, "\\echo started\n$command;\n");
	wait_until($node, $condition);
	sql($node, "SELECT pg_cancel_backend($pid)");
	$session->query('');
	like($session->{stderr}, qr/canceling statement due to user request/, "$name is cancelled");
	$session->quit;
	return;
}

my $timeouts = 0;

# Gives a command ever more time, so that it stops at various points, until it finishes.
sub cancel_throughout
{
	my ($command) = @_;
	my $rows = contents($node, 'events');

	for (my $timeout = 1;; $timeout *= 3)
	{
		my $error = error_of($node, "SET statement_timeout = $timeout; $command");

		like($error, qr/\A\z|statement timeout/, "$command, $timeout ms: no other error");
		is(contents($node, 'events'), $rows, "$command, $timeout ms: keeps the rows");
		check_table($node, 'events', "$command, $timeout ms");
		last if $error !~ /statement timeout/;
		$timeouts++;
	}
	return;
}

# A new column leaves heap's vacuum nothing to do, and the map's a visit to each extent.
my $summarized = "SELECT count(min) FROM zonemap_extents('events', 'extra')";
sql($node, 'ALTER TABLE events ADD extra int DEFAULT 1');
cancel_when(
	'SET vacuum_cost_limit = 1; SET vacuum_cost_delay = 100; VACUUM (TRUNCATE off) events',
	"SELECT ($summarized) > 1",
	'VACUUM, halfway through the map,');
check_table($node, 'events', 'half a VACUUM', exact => 1);
cmp_ok(sql($node, "SELECT zonemap_summarize('events')"), '>', 0, 'the next pass does the rest');

for my $command (
	'VACUUM events',
	"SELECT zonemap_summarize('events')",
	"SELECT zonemap_summarize('events', true)",
	"SELECT zonemap_groom('events', 'id')")
{
	sql($node, disturb('events') . 'UPDATE events SET extra = 2 WHERE id % 10 = 0 AND id > 20000');
	cancel_throughout($command);
}
cmp_ok($timeouts, '>', 0, 'commands were cut short');

# The index makes groom wait at its last step, when the files are already swapped.
sql($node, q{
	CREATE FUNCTION gate(id bigint) RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS
	'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN id; END';
	CREATE INDEX ON events (gate(id)) WHERE id = 1;
	VACUUM events;});
my $state = sub {
	return join ' ', contents($node, 'events'), sql($node, "SELECT pg_relation_filenode('events')");
};
my $before = $state->();
my $gate   = $node->background_psql('postgres');
$gate->query_safe('SELECT pg_advisory_lock(1)');

for my $groom ("zonemap_groom('events', 'amount')", "zonemap_groom_interleaved('events', 'amount', 'id')")
{
	cancel_when("SELECT $groom",
		"SELECT phase = 'rebuilding index' FROM pg_stat_progress_cluster WHERE relid = 'events'::regclass", $groom);
	like(
		error_of($node, "SET maintenance_work_mem = '1MB'; SET temp_file_limit = '256kB'; SELECT $groom"),
		qr/exceeds "?temp_file_limit/,
		"$groom runs out of temporary space");
	is($state->(), $before, "$groom leaves the file and its rows");
	check_table($node, 'events', "failed $groom", exact => 1);
}
$gate->quit;

is( sql($node, q{
		\set ON_ERROR_STOP off
		SET maintenance_work_mem = '1MB';
		SET temp_file_limit = '256kB';
		SELECT zonemap_groom('events', 'amount');
		RESET temp_file_limit;
		VACUUM FULL events;
		SELECT id FROM events LIMIT 1 OFFSET 1;
		SELECT zonemap_groom('events', 'amount');}),
	"2\n1",
	'a failed groom leaves no order behind for VACUUM FULL, and can be tried again');
check_table(
	$node, 'events',
	'groomed at last',
	queries => { extents_skipped => ['SELECT * FROM events WHERE amount = 10'] });

done_testing();
