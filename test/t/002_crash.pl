# Crashes, on a server with data checksums: kill -9 under writers and VACUUM,
# prepared transactions, and unlogged tables.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;
use ZonemapTest;

# With so few buffers, a crash finds some pages written and others not.
my $node = new_node(
	'main',
	checksums => 1,
	conf      =>
	  [ 'shared_buffers = 1MB', 'restart_after_crash = on', 'max_prepared_transactions = 2', 'wal_level = replica' ]);
create_workload($node);

for my $round (1 .. 3)
{
	my $goal    = sql($node, "SELECT nextval('next_id') + 3000");
	my $writers = start_writers($node, 1_000_000);

	wait_until($node, "SELECT last_value > $goal FROM next_id");
	sql($node, 'CHECKPOINT') if $round == 2;

	my $victim = sql(
		$node, q{
		SELECT pid FROM pg_stat_activity WHERE application_name = 'writer'
		ORDER BY query ~ 'VACUUM|summarize' DESC LIMIT 1});
	my $log_offset = -s $node->logfile;

	is(kill('KILL', $victim), 1, "crash $round: a backend is killed");
	$writers->{run}->finish;
	$node->wait_for_log(qr/ready to accept connections/, $log_offset);
	check_table($node, 'events', "crash $round", exact => 1);
}

create_events($node, 'scratch', kind => 'UNLOGGED');
create_events($node, $_) for qw(committed aborted);
create_events($node, 'twin', using => 'heap');
my $before = contents($node, 'twin');
my $writes = sub { disturb($_[0]) . "INSERT INTO $_[0] " . events_rows(20_001, 24_000) };

sql($node, $writes->('twin'));
sql($node, 'BEGIN;' . $writes->($_) . "; PREPARE TRANSACTION '$_'; VACUUM $_") for qw(committed aborted);

$node->restart;
check_table($node, 'scratch', 'unlogged table after a clean restart', exact => 1);

create_events($node, 'made_logged', kind => 'UNLOGGED');
sql($node, 'ALTER TABLE made_logged SET LOGGED');
$node->stop('immediate');
$node->start;

check_table($node, 'made_logged', 'table made logged before a crash');

is(contents($node, 'committed'), $before, 'prepared changes are not visible');
check_table($node, 'committed', 'prepared', exact => 1);
sql($node, "COMMIT PREPARED 'committed'; ROLLBACK PREPARED 'aborted'");
is(contents($node, 'committed'), contents($node, 'twin'), 'COMMIT PREPARED acts as on heap');
is(contents($node, 'aborted'),   $before,                 'ROLLBACK PREPARED restores the rows');
check_table($node, $_, "prepared and $_", exact => 1) for qw(committed aborted);

is(sql($node, 'SELECT count(*) FROM scratch'), 0, 'a crash empties an unlogged table');
check_answers($node, 'scratch', 'emptied unlogged table');
sql($node, 'INSERT INTO scratch ' . events_rows(5001, 25_000));
check_table($node, 'scratch', 'refilled unlogged table');

$node->stop;
command_like(
	[ 'pg_checksums', '--check', $node->data_dir ],
	qr/Bad checksums:\s+0$/m,
	'every page has a valid checksum');

done_testing();
