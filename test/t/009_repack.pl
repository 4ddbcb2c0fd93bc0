# pg_repack builds a table with the default access method and swaps in its file,
# which may have no map.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node = new_node('main');
plan skip_all => 'pg_repack is not installed' unless has_extension($node, 'pg_repack');

create_workload($node);
sql($node, 'CREATE EXTENSION pg_repack;' . disturb('events'));

sub repack
{
	my ($method) = @_;
	my $rows = contents($node, 'events');
	local $ENV{PGOPTIONS} = "-c default_table_access_method=$method";

	$node->command_ok([qw(pg_repack --table=events --order-by=id postgres)],
		"pg_repack runs with $method as the default");
	is(contents($node, 'events'), $rows, 'and keeps the rows');
	return;
}

repack('zonemap');
check_table($node, 'events', 'repacked as zonemap');

for my $remedy ('VACUUM FULL events', "SELECT zonemap_groom('events', 'id')")
{
	my $advice = qr/has no map.*VACUUM FULL or zonemap_groom\(\)/s;

	repack('heap');
	sql($node, disturb('events'));
	like(error_of($node, 'VACUUM events'), qr/WARNING.*$advice/s, 'VACUUM says how to get the map back');
	like(error_of($node, "SELECT zonemap_summarize('events', true)"),
		qr/ERROR.*$advice/s, 'so does zonemap_summarize()');

	my ($problems, @results) = measure($node, 'events');
	like($problems, $advice, 'so does zonemap_verify()');
	is(wrong_answers(@results), '', 'the table answers as unpruned');

	sql($node, $remedy);
	check_table($node, 'events', $remedy, exact => 1);
}

done_testing();
