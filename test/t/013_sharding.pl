# A partitioned table sharded over postgres_fdw: what is pushed down prunes on each shard.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $head = new_node('head');
plan skip_all => 'postgres_fdw is not installed' unless has_extension($head, 'postgres_fdw');

my @shards = map { new_node("shard$_") } 0, 1;

# Join filters do not cross postgres_fdw, so the dimension "picks" is sharded alike.
create_events($head, 'twin_events', using => 'heap', rows => 40_000);
sql($head, q{
	CREATE EXTENSION postgres_fdw;
	CREATE TABLE twin_picks AS SELECT generate_series(9001, 9100)::bigint AS id;
	CREATE TABLE events (LIKE twin_events) PARTITION BY HASH (id);
	CREATE TABLE picks (LIKE twin_picks) PARTITION BY HASH (id);});
for my $i (0, 1)
{
	my $shard  = $shards[$i];
	my $bounds = "FOR VALUES WITH (MODULUS 2, REMAINDER $i) SERVER shard$i";

	sql($shard, "CREATE TABLE events ${\ events_columns()} USING zonemap; CREATE TABLE picks (id bigint)");

	# zonemap_stats is per connection, and postgres_fdw keeps one to each shard.
	sql($head, qq{
		CREATE SERVER shard$i FOREIGN DATA WRAPPER postgres_fdw OPTIONS
		    (host '${\ $shard->host}', port '${\ $shard->port}', dbname 'postgres',
		     batch_size '1000', use_remote_estimate 'on');
		CREATE USER MAPPING FOR CURRENT_USER SERVER shard$i;
		CREATE FOREIGN TABLE events_$i PARTITION OF events $bounds OPTIONS (table_name 'events');
		CREATE FOREIGN TABLE picks_$i PARTITION OF picks $bounds OPTIONS (table_name 'picks');
		CREATE SCHEMA shard$i;
		IMPORT FOREIGN SCHEMA public LIMIT TO (zonemap_stats) FROM SERVER shard$i INTO shard$i;});
}
sql($head, 'INSERT INTO events TABLE twin_events; INSERT INTO picks TABLE twin_picks');
sql($_,    'VACUUM ANALYZE') for @shards;

sub check_pushdown
{
	my ($name, $query, $figure, $on_heap) = @_;
	my @lines = split /\n/, sql(
		$head, qq{
		SET enable_partitionwise_join = on;
		SET enable_partitionwise_aggregate = on;
		$query;
		SELECT $figure FROM shard0.zonemap_stats;
		SELECT $figure FROM shard1.zonemap_stats;});

	cmp_ok(pop @lines, '>', 0, "$name: $figure on shard $_") for 1, 0;
	is(join("\n", @lines), sql($head, $on_heap // $query =~ s/\b(events|picks)\b/twin_$1/gr), "$name: answers as heap");
	return;
}

check_pushdown('condition', "SELECT * FROM events WHERE at BETWEEN '2020-01-05' AND '2020-01-06' ORDER BY id",
	'extents_skipped');
check_pushdown('join', 'SELECT id, label FROM events JOIN picks USING (id) ORDER BY id', 'bytes_saved_by_join_filters');
check_pushdown('aggregate', 'SELECT id, sum(amount) FROM events WHERE batch = 7 GROUP BY id ORDER BY id',
	'extents_skipped');

# postgres_fdw pushes no partial aggregate, so totals are asked of each shard by name.
check_pushdown(
	'total', q{
	SELECT sum(n), sum(total) FROM
	    (SELECT count(*), sum(amount) FROM events_0 UNION ALL SELECT count(*), sum(amount) FROM events_1) s (n, total)},
	'extents_answered', 'SELECT count(*), sum(amount) FROM twin_events');

sql($head, disturb($_)) for qw(events twin_events);
check_pushdown('after writes', 'SELECT * FROM events WHERE batch < 0 ORDER BY id', 'extents_skipped');
check_table($_, 'events', $_->name) for @shards;

done_testing();
