# A stored table of format version 1, which every build has to open and prune.
use strict;
use warnings FATAL => 'all';

use FindBin;
use IO::Uncompress::Gunzip;
use PostgreSQL::Test::Utils;
use Test::More;
use ZonemapTest;

my $fixture = "$FindBin::RealBin/../fixture/v1";
my $node    = new_node('main');

plan skip_all => 'the fixture is for little-endian machines with 8-byte alignment and 8kB blocks'
  if pack('S', 1) ne pack('v', 1)
  || sql($node, 'SELECT max_data_alignment, database_block_size FROM pg_control_init()') ne '8|8192';

IO::Uncompress::Gunzip::gunzip("$fixture.gz", \my $bytes) or die "cannot read $fixture.gz";
my @pages = map_pages($bytes);
is(scalar(grep { $_->{version} != 1 } @pages), 0, 'the file is of version 1');
ok(scalar(grep { $_->{level} > 0 } @pages), 'and has more than one level');

sql($node, slurp_file("$fixture.sql"));
plant_table($node, 'stored', '(LIKE fixture_rows)', $bytes);

my %queries = (
	extents_skipped => [
		map { "SELECT * FROM stored WHERE $_" } 'id = 500',
		'small < -40',
		'big > 9000000000000',
		'ratio = \'NaN\'',
		'ratio BETWEEN -1 AND 1',
		'price = 12.5',
		'price IS NULL',
		"day = '2000-01-01'",
		"at < '1999-12-01 00:00+00'",
		'flag',
		"code = '00000014-0000-0000-0000-000000000000'",
		"label = 'label 030'",
		"label LIKE 'label 01%'"
	],
	extents_answered => [
		'SELECT count(*), count(price), sum(price), sum(big), min(day), max(at) FROM stored',
		'SELECT count(*), sum(small) FROM stored WHERE id > 100'
	]);

is(contents($node, 'stored'), contents($node, 'fixture_rows'),                           'it has its rows');
is(sql($node, 'SELECT mapped_columns, summarized, exact FROM zonemap_tables'), '11|1|1', 'its whole map is understood');
check_table($node, 'stored', 'as stored', queries => \%queries, exact => 1);
is(sql($node, "SELECT zonemap_summarize('stored')"), 0, 'nothing needs summarizing');

sql($node, qq{
	INSERT INTO $_ SELECT * FROM fixture_rows WHERE id > 900;
	UPDATE $_ SET small = -99, price = NULL, label = 'label 030' WHERE id = 700;
	DELETE FROM $_ WHERE id BETWEEN 490 AND 499;}) for qw(stored fixture_rows);
is(contents($node, 'stored'), contents($node, 'fixture_rows'), 'it takes writes as heap does');
check_table($node, 'stored', 'written to', queries => \%queries, exact => 1);
sql($node, 'VACUUM stored');
check_table($node, 'stored', 'vacuumed', queries => \%queries, exact => 1);

done_testing();
