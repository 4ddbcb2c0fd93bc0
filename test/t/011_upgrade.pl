# pg_upgrade to the installation whose bin folder ZONEMAP_NEW_BINDIR names, which
# must have the extension too.  The map comes along, and needs no rebuild.
use strict;
use warnings FATAL => 'all';

use File::Basename;
use PostgreSQL::Test::Utils;
use Test::More;
use ZonemapTest;

my $bindir = $ENV{ZONEMAP_NEW_BINDIR}
  or plan skip_all => 'ZONEMAP_NEW_BINDIR is not set';

my $old = new_node('old', checksums => 1);
my $new = new_node('new', checksums => 1, install_path => dirname($bindir), empty => 1);

create_workload($old);
create_events($old, 'scratch', kind => 'UNLOGGED');

# The map's meaning depends on dropped columns and on defaults that are not stored.
create_events($old, 'altered');
sql($old, q{
	ALTER TABLE altered DROP note, ADD source text DEFAULT 'old', ADD weight numeric DEFAULT 1.50;
	INSERT INTO altered (id, source, weight) VALUES (0, 'new', 2);
	VACUUM altered;});

my @tables = qw(events scratch altered);
sql($old, disturb($_)) for @tables;
my %rows    = map { $_ => contents($old, $_) } @tables;
my $extents = "SELECT * FROM zonemap_extents('events', 'label')";
my $map     = sql($old, $extents);

# A later minor release of the old server can set column options that the new one lacks.
sql($old, 'UPDATE pg_attribute SET attoptions = NULL WHERE attoptions IS NOT NULL');
$old->stop;

chdir $old->basedir or die "cannot change folder: $!";
command_ok(
	[
		"$bindir/pg_upgrade", '--no-sync',
		'--socketdir'   => $new->host,
		'--old-bindir'  => $old->config_data('--bindir'),
		'--new-bindir'  => $bindir,
		'--old-datadir' => $old->data_dir,
		'--new-datadir' => $new->data_dir,
		'--old-port'    => $old->port,
		'--new-port'    => $new->port
	],
	'pg_upgrade from ' . $old->pg_version . ' to ' . $new->pg_version);
$new->start;

is(sql($new, $extents), $map, 'the map is unchanged');
for my $table (@tables)
{
	is(contents($new, $table), $rows{$table}, "$table: has its rows");
	check_table($new, $table, "upgraded $table", exact => 1);
}
check_table(
	$new, 'altered',
	'added columns',
	queries => { extents_skipped => [ map { "SELECT id FROM altered WHERE $_" } "source = 'new'", 'weight > 1.5' ] });
race(start_writers($new, 50), $new, 'writing to the upgraded table');

done_testing();
