# Under wal_level = minimal, a file that is new in its transaction gets no WAL.
# Its map has to survive a crash all the same.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node    = new_node('main', conf => [ 'wal_level = minimal', 'max_wal_senders = 0' ]);
my $columns = events_columns();
my $rows    = events_rows(1, 20_000);
my $file    = $node->basedir . '/rows';

create_events($node, 'twin', using => 'heap');
sql($node, "COPY twin TO '$file';" . disturb('twin'));

# What comes before the transaction, and what gives t a new file in it
my $filled = "CREATE TABLE t $columns USING zonemap; COPY t FROM '$file'";
my %cases  = (
	created         => [ '',      $filled ],
	created_as      => [ '',      "CREATE TABLE t USING zonemap AS $rows" ],
	truncated       => [ $filled, "TRUNCATE t; COPY t FROM '$file' (FREEZE)" ],
	truncate_undone => [ $filled, 'SAVEPOINT s; TRUNCATE t; INSERT INTO t VALUES (1); ROLLBACK TO s' ],
	converted => [ "CREATE TABLE t USING heap AS $rows",                    'ALTER TABLE t SET ACCESS METHOD zonemap' ],
	groomed   => [ "CREATE TABLE t USING zonemap AS $rows ORDER BY i DESC", "SELECT zonemap_groom('t', 'id')" ]);

# At commit, the file is either synced or copied into the WAL whole.
for my $threshold ('0', '1GB')
{
	for my $case (sort keys %cases)
	{
		my ($setup, $new_file) = @{ $cases{$case} };

		sql($node, qq{
			SET wal_skip_threshold = '$threshold';
			$setup;
			BEGIN; $new_file; COMMIT;
			${\ disturb('t')}
			ALTER TABLE t RENAME TO ${case}_$threshold;});
	}
	$node->stop('immediate');
	$node->start;

	for my $table (map { "${_}_\L$threshold" } sort keys %cases)
	{
		is(contents($node, $table), contents($node, 'twin'), "$table: has the rows that heap has");
		check_table($node, $table, $table);
	}
}

done_testing();
