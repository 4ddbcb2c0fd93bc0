# Another connection's temporary table is in buffers that only it can read.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node  = new_node('main');
my $owner = $node->background_psql('postgres');

$owner->query_safe("CREATE TEMP TABLE t USING zonemap AS ${\ events_rows(1, 20_000)}");
my $table = $owner->query_safe('SELECT pg_my_temp_schema()::regnamespace') . '.t';

for my $call (
	"zonemap_summarize('$table')",                     "zonemap_groom('$table', 'id')",
	"zonemap_groom_interleaved('$table', 'id', 'at')", "zonemap_verify('$table')",
	"zonemap_columns('$table')",                       "zonemap_advise('$table')",
	"zonemap_extents('$table', 'id')",                 "zonemap_size('$table')")
{
	like(
		error_of($node, "SELECT $call"),
		qr/cannot access temporary tables of other sessions\nHINT:  Run this in the session that created "t"/,
		"$call is refused");
}
like(
	error_of($node, "SELECT count(*) FROM $table WHERE id = 1"),
	qr/cannot access temporary tables of other sessions/,
	'so is a query');
is(sql($node, 'SELECT relation, extents FROM zonemap_tables'), "$table|", 'zonemap_tables lists it without figures');
is(error_of($node, 'VACUUM'),                                  '',        'VACUUM passes over it');

is( $owner->query_safe(
		q{
		SELECT id FROM t WHERE id = 7;
		SELECT extents_skipped > 0 FROM zonemap_stats;
		SELECT count(*) FROM zonemap_verify('t')}),
	"7\nt\n0",
	'for its own connection it prunes and verifies');
$owner->quit;

done_testing();
