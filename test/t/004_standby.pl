# A hot standby prunes during replay, with every replayed page checked against the
# primary's, and is then promoted.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $primary = new_node(
	'primary',
	allows_streaming => 1,
	conf             => [ 'max_standby_streaming_delay = -1', 'wal_keep_size = 1GB' ]);
create_workload($primary);
create_events($primary, 'totals');
create_events($primary, 'scratch', kind => 'UNLOGGED', rows => 10);

my $standby = new_standby($primary, 'standby');
check_table($standby, 'events', 'base backup');

$primary->append_conf('postgresql.conf', 'wal_consistency_checking = all');
$primary->reload;
race(start_writers($primary, 150), $standby, 'during replay');
sql($primary, "SELECT zonemap_groom('events', 'at');" . disturb('events'));
catch_up($primary, $standby);
is(contents($standby, 'events'), contents($primary, 'events'), 'the standby has the same rows');
check_table($standby, 'events', 'after replay');

# The primary knows nothing of this snapshot, and makes entries exact that are not so for it.
# It does not read the table afterwards: it would prune pages, and replay would wait.
my $total     = 'SELECT count(*), sum(id), max(id) FROM totals';
my $old_total = sql($primary, $total);
my $old       = $standby->background_psql('postgres');
$old->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
sql($primary, qq{
	INSERT INTO totals ${\ events_rows(20_001, 24_000)};
	SELECT zonemap_summarize('totals');
	DELETE FROM totals WHERE id BETWEEN 3001 AND 6000;
	SELECT zonemap_summarize('totals');});
catch_up($primary, $standby);

is(sql($primary, "SELECT state FROM zonemap_extents('totals', 'id') WHERE min::int > 20000 LIMIT 1"),
	'exact', 'the new rows are in exact extents');
is($old->query_safe($total), $old_total, 'an old snapshot on the standby keeps its totals');
is( $old->query_safe(
		q{
		SELECT zonemap_stats_reset() \gset
		SELECT count(*) FROM totals WHERE id BETWEEN 3001 AND 6000;
		SELECT extents_skipped > 0 FROM zonemap_stats}),
	"3000\nt",
	'and prunes its way to rows that were deleted since');
is( sql($standby, $total),
	sql($standby, 'SELECT count(*), sum(i), max(i) FROM generate_series(1, 24000) i WHERE i NOT BETWEEN 3001 AND 6000'),
	'a new snapshot has the new totals');
check_table($standby, 'totals', 'totals on the standby');

for my $call (
	"zonemap_summarize('events')",
	"zonemap_groom('events', 'id')",
	"zonemap_groom_interleaved('events', 'id', 'at')")
{
	like(
		error_of($standby, "SELECT $call"),
		qr/cannot run \w+\(\) during recovery\nHINT:  Run it on the primary/,
		"a standby refuses $call");
}
for my $call (
	"zonemap_size('%s')", "zonemap_columns('%s')", "zonemap_advise('%s')", "zonemap_verify('%s')",
	"zonemap_extents('%s', 'id')")
{
	my ($logged, $unlogged) = map { sprintf $call, $_ } qw(events scratch);
	my $count = "SELECT count(*) FROM $logged";

	is(sql($standby, $count), sql($primary, $count), "a standby runs $logged");
	like(
		error_of($standby, "SELECT $unlogged"),
		qr/unlogged table "scratch" during recovery\nHINT:/,
		"a standby refuses $unlogged");
}
is( sql($standby, 'SELECT relation, extents > 0 FROM zonemap_tables ORDER BY relation::text'),
	"events|t\nscratch|\ntotals|t",
	'zonemap_tables passes over the unlogged table');

$primary->stop;
$standby->promote;
is($old->query_safe($total), $old_total, 'the old snapshot keeps its totals after promotion');
$old->quit;

race(start_writers($standby, 50), $standby, 'after promotion');
sql($standby, 'VACUUM');
check_table($standby, $_, "promoted $_", exact => 1) for qw(events totals);

done_testing();
