# Beside pg_stat_statements and auto_explain, whichever is loaded first, and pg_buffercache.
use strict;
use warnings FATAL => 'all';

use JSON::PP;
use PostgreSQL::Test::Utils;
use Test::More;
use ZonemapTest;

my $node = new_node('main');
plan skip_all => 'contrib is not installed' unless has_extension($node, 'pg_stat_statements');

create_events($node, 'events');
sql($node, 'CREATE EXTENSION pg_stat_statements');
$node->append_conf('postgresql.conf',
	"auto_explain.log_analyze = on\nauto_explain.log_verbose = on\nauto_explain.log_buffers = on");

my %queries = (
	ZoneScan       => 'SELECT id FROM events WHERE batch = 3',
	ZoneTopN       => 'SELECT id FROM events ORDER BY at DESC LIMIT 3',
	ZoneAggregate  => 'SELECT count(*), sum(amount) FROM events WHERE id > 5000',
	ZoneJoinFilter => 'SELECT id FROM events JOIN (VALUES (3), (4)) v (batch) USING (batch)');

sub logged_plan
{
	my ($query, $format) = @_;

	return error_of(
		$node, qq{
		SET auto_explain.log_format = $format;
		SET auto_explain.log_level = notice;
		SET auto_explain.log_min_duration = 0;
		SET enable_nestloop = off;
		$query});
}

for my $libraries (
	'pg_stat_statements, auto_explain',
	'zonemap, pg_stat_statements, auto_explain',
	'auto_explain, pg_stat_statements, zonemap')
{
	$node->append_conf('postgresql.conf', "shared_preload_libraries = '$libraries'");
	$node->restart;

	for my $name (sort keys %queries)
	{
		like(
			logged_plan($queries{$name}, 'text'),
			qr/\A(?=.*\($name\)).*Extents (Skipped|Answered from Map): [1-9]/s,
			"$libraries: auto_explain shows $name");

		my ($json) = logged_plan($queries{$name}, 'json') =~ /(\{.*\})/s;
		like(encode_json(decode_json($json)), qr/"Custom Plan Provider":"$name"/, "$libraries: and as valid JSON");
	}

	# Pruned or not, it is the same statement with the same rows, but fewer blocks.
	my $figures = q{SELECT calls, rows, shared_blks_hit + shared_blks_read FROM pg_stat_statements
		WHERE query = 'SELECT id FROM events WHERE batch = $1'};
	sql($node, "SELECT pg_stat_statements_reset(); $queries{ZoneScan}");
	my @pruned = split /\|/, sql($node, $figures);
	sql($node, "SET zonemap.enable_scan = off; $queries{ZoneScan}");
	my @both = split /\|/, sql($node, $figures);

	is("@pruned[0, 1], @both[0, 1]", '1 500, 2 1000', "$libraries: pg_stat_statements counts calls and rows");
	cmp_ok($pruned[2], '<', ($both[2] - $pruned[2]) / 2, "$libraries: and the blocks that pruning saves");
	check_table($node, 'events', $libraries, exact => 1);
}

# A long scan finds most pages in the buffer after the last, which is not counted as a use.
$node->restart;
sql($node, 'CREATE EXTENSION pg_buffercache');
my $filter = 'SELECT count(*) FROM events WHERE id % 7 = 0';
my $answer = sql($node, "SET zonemap.enable_scan = off; $filter");
is(sql($node, $filter), $answer, 'a scan of cached pages answers as a Seq Scan');
is( sql($node, q{SELECT avg((usagecount = 1)::int) > 0.5 FROM pg_buffercache
		WHERE relfilenode = pg_relation_filenode('events') AND relforknumber = 0}),
	't', 'and looks few of them up');

done_testing();
