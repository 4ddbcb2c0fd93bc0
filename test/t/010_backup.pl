# Taking zonemap tables elsewhere with pg_dump and pg_basebackup, and going back to heap.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node   = new_node('main', allows_streaming => 1, checksums => 1);
my $dump   = $node->basedir . '/dump';
my @tables = qw(events parts summary);

create_workload($node);
sql($node, qq{
	CREATE TABLE parts (LIKE events) PARTITION BY RANGE (id);
	CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (0) TO (15000) USING zonemap;
	CREATE TABLE parts_high PARTITION OF parts DEFAULT USING zonemap;
	INSERT INTO parts TABLE events;
	${\ disturb('events')}
	CREATE MATERIALIZED VIEW summary USING zonemap AS TABLE events;
	CREATE DATABASE restored;
	CREATE DATABASE plain;});

$node->command_ok([ qw(pg_dump --format=directory --jobs=2 --no-sync), "--file=$dump", 'postgres' ], 'pg_dump');
$node->command_ok([ qw(pg_restore --jobs=3 --exit-on-error --dbname=restored), $dump ], 'parallel pg_restore');
for my $table (@tables)
{
	is(contents($node, $table, 'restored'), contents($node, $table), "$table: restored with its rows");
	check_table($node, $table, "restored $table", database => 'restored');
}

$node->command_ok([ qw(pg_restore --no-table-access-method --exit-on-error --dbname=plain), $dump ],
	'pg_restore as heap');
is(sql($node, 'SELECT count(*) FROM zonemap_tables', 'plain'), 0, 'which makes no zonemap table');
is(contents($node, 'events', 'plain'),                         contents($node, 'events'), 'and has the rows');

# pg_basebackup checks each page's checksum as it goes.
my $writers = start_writers($node, 150);
wait_until($node, 'SELECT is_called FROM next_id');
$node->backup('live');
ok($writers->{run}->finish, 'writers run through a base backup') or diag $writers->{output};
$node->command_ok([ 'pg_verifybackup', $node->backup_dir . '/live' ], 'pg_verifybackup');

my $copy = PostgreSQL::Test::Cluster->new('copy');
$copy->init_from_backup($node, 'live');
$copy->start;
check_table($copy, 'events', 'base backup', exact => 1);
$copy->stop;

my %rows = map { $_ => contents($node, $_) } @tables;
like(
	error_of($node, 'DROP EXTENSION zonemap'),
	qr/table events depends on access method zonemap/,
	'the extension stays while it has tables');
sql($node, q{
	ALTER TABLE events SET ACCESS METHOD heap;
	ALTER TABLE parts_low SET ACCESS METHOD heap;
	ALTER TABLE parts_high SET ACCESS METHOD heap;
	ALTER MATERIALIZED VIEW summary SET ACCESS METHOD heap;
	DROP EXTENSION zonemap;});
is(contents($node, $_),                           $rows{$_}, "$_: keeps its rows without the extension") for @tables;
is(scalar map_pages(read_table($node, 'events')), 0,         'no map page is left');
is(sql($node, 'SELECT label FROM events WHERE id = 100'), 'label 00001', 'the primary key finds its rows');

done_testing();
