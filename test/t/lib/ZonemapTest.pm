# What the TAP tests share: servers, the "events" table with its writers and its
# checks, and access to a table's file.
package ZonemapTest;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT = qw(
  new_node new_standby sql error_of wait_until catch_up has_extension
  events_columns events_rows create_events disturb contents
  measure wrong_answers check_answers check_table
  create_workload start_writers race
  read_table plant_table map_pages);

# A running server with the extension.  "conf" lists settings, "install_path"
# names another installation, and the rest goes to init().  Unless it has
# "checksums", a server takes pages that were written behind its back.  An "empty"
# one is only initialized.
sub new_node
{
	my ($name, %options) = @_;
	my $conf = delete $options{conf} // [];
	my $node = PostgreSQL::Test::Cluster->new($name, install_path => delete $options{install_path});

	$node->init(%options,
		  delete $options{checksums} ? (extra => ['--data-checksums'])
		: $node->pg_version >= 18    ? (extra => ['--no-data-checksums'])
		:                              ());
	$node->append_conf(
		'postgresql.conf', join "\n",
		'autovacuum = off',
		'log_statement = none',
		'shared_buffers = 16MB', @$conf);
	return $node if $options{empty};

	$node->start;
	sql($node, 'CREATE EXTENSION zonemap');
	return $node;
}

sub new_standby
{
	my ($primary, $name) = @_;
	my $standby = PostgreSQL::Test::Cluster->new($name);

	$primary->backup($name);
	$standby->init_from_backup($primary, $name, has_streaming => 1);
	$standby->start;
	return $standby;
}

sub sql
{
	my ($node, $script, $database) = @_;

	return $node->safe_psql($database // 'postgres', $script);
}

# What a script prints on standard error; it stops at the first error.
sub error_of
{
	my ($node, $script) = @_;

	return ($node->psql('postgres', $script))[2];
}

sub wait_until
{
	my ($node, $query) = @_;

	$node->poll_query_until('postgres', $query)
	  or die "timed out waiting for: $query";
	return;
}

# Waits for a standby or a subscription.  The commit flushes any WAL that readers
# or zonemap_summarize() have left, which would otherwise not be sent for a while.
sub catch_up
{
	my ($node, $follower) = @_;

	sql($node, "SELECT pg_logical_emit_message(true, 'flush', '')");
	$node->wait_for_catchup($follower);
	return;
}

sub has_extension
{
	my ($node, $name) = @_;

	return sql($node, "SELECT count(*) FROM pg_available_extensions WHERE name = '$name'");
}

# Six columns make two trees.  20,000 rows fill over 16 extents, which makes two
# levels.
sub events_columns
{
	return '(id bigint NOT NULL, at timestamptz, batch int, amount numeric, note text, label text)';
}

sub events_rows
{
	my ($first, $last) = @_;

	return qq{
		SELECT i AS id, timestamptz '2020-01-01 00:00+00' + i * interval '1 minute' AS at,
		       i / 500 AS batch, (i % 997) * 0.25 AS amount, repeat('x', 60) AS note,
		       'label ' || lpad((i / 100)::text, 5, '0') AS label
		FROM generate_series($first, $last) i};
}

sub create_events
{
	my ($node, $table,  %options) = @_;
	my ($kind, $method, $rows)    = ($options{kind} // '', $options{using} // 'zonemap', $options{rows} // 20_000);

	sql($node, qq{
		CREATE $kind TABLE $table ${\ events_columns()} USING $method;
		INSERT INTO $table ${\ events_rows(1, $rows)};
		VACUUM ANALYZE $table;});
	return;
}

# Statements that put rows where the summaries did not expect them.  Like the
# workload below, they leave the rows up to 6000 alone.
sub disturb
{
	my ($table) = @_;

	return qq{
		DELETE FROM $table WHERE id BETWEEN 9000 AND 9400;
		UPDATE $table SET batch = -1, label = 'stray' WHERE id > 7000 AND id % 1500 = 0;
		UPDATE $table SET amount = NULL WHERE id BETWEEN 12001 AND 12005;};
}

sub digest_of
{
	my ($query) = @_;

	return "SELECT count(*), md5(string_agg(q::text, ',' ORDER BY q::text COLLATE \"C\")) FROM ($query) q";
}

# A digest of all rows, taken without the map
sub contents
{
	my ($node, $table, $database) = @_;

	return sql($node, 'SET zonemap.enable_scan = off; ' . digest_of("TABLE $table"), $database);
}

# Queries on an events table, by the figure of zonemap_stats that shows their fast path
sub events_queries
{
	my ($table) = @_;

	return (
		extents_skipped => [
			"SELECT * FROM $table WHERE id BETWEEN 8900 AND 9500",
			"SELECT * FROM $table WHERE at >= '2020-01-14 00:00+00'",
			"SELECT id FROM $table WHERE batch < 0",
			"SELECT id FROM $table WHERE label IN ('stray', 'label 00123')",
			"SELECT id FROM $table WHERE amount IS NULL",
			"SELECT id FROM $table ORDER BY batch, id LIMIT 5",
			"SELECT id FROM $table JOIN (VALUES (-1), (20)) v (batch) USING (batch)",
		],
		extents_answered => [
			"SELECT count(*), count(amount), sum(amount), sum(batch), min(batch), max(at) FROM $table",
			"SELECT count(*), sum(id) FROM $table WHERE id > 1500",
		]);
}

# Runs zonemap_verify(), and each query with and without the map, all under one
# snapshot.  Returns what verify reported, and a hash for each query.
sub measure
{
	my ($node, $table, %options) = @_;
	my %queries = $options{queries} ? %{ $options{queries} } : events_queries($table);
	my $script  = q{
		SET enable_indexscan = off; SET enable_bitmapscan = off;
		SET enable_nestloop = off; SET enable_mergejoin = off;
		BEGIN ISOLATION LEVEL REPEATABLE READ;};
	my @results;

	for my $figure (sort keys %queries)
	{
		for my $query (@{ $queries{$figure} })
		{
			push @results, { query => $query, figure => $figure };
			$script .= qq{
				SET zonemap.enable_scan = off;
				${\ digest_of($query)};
				SET zonemap.enable_scan = on;
				SELECT zonemap_stats_reset() \\gset
				${\ digest_of($query)};
				SELECT $figure FROM zonemap_stats;};
		}
	}
	$script .= "SELECT block, problem, remedy FROM zonemap_verify('$table');";

	my @lines = split /\n/, sql($node, $script, $options{database});
	@{$_}{qw(unpruned pruned extents)} = splice @lines, 0, 3 for @results;
	return (join("\n", @lines), @results);
}

sub wrong_answers
{
	my @results = @_;

	return join "\n", map { "$_->{query}: $_->{pruned} instead of $_->{unpruned}" }
	  grep { $_->{pruned} ne $_->{unpruned} } @results;
}

# The table verifies, and answers as it does unpruned.
sub check_answers
{
	my ($node, $table, $name, %options) = @_;
	my ($problems, @results) = measure($node, $table, %options);
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	is($problems,               '', "$name: verifies");
	is(wrong_answers(@results), '', "$name: answers as unpruned");
	return @results;
}

# Besides, each query skips extents; with "exact", aggregates come from the map too.
sub check_table
{
	my ($node, $table, $name, %options) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	my @slow = grep { !$_->{extents} && ($options{exact} || $_->{figure} eq 'extents_skipped') }
	  check_answers($node, $table, $name, %options);

	is(join("\n", map { $_->{query} } @slow), '', "$name: takes the fast paths");
	return;
}

# A condition for the rows from :id on that nobody else is changing
sub unlocked
{
	my ($count) = @_;

	return "id IN (SELECT id FROM events WHERE id BETWEEN :id AND :id + $count FOR UPDATE SKIP LOCKED)";
}

# Maintenance does not queue, since a waiter stalls VACUUM's truncation for seconds.
sub unless_busy
{
	my ($command) = @_;

	return join "\n", 'SELECT pg_try_advisory_lock(2)::int AS mine \gset',
	  '\if :mine', "$command;", 'SELECT pg_advisory_unlock(2);', '\endif';
}

# pgbench scripts for the table "events", with their weights.  They meet in a few
# extents, and never wait for each other's rows.
my $append = "SELECT nextval('next_id') AS first \\gset\nINSERT INTO events " . events_rows(':first', ':first + 49');
my %writes = (
	'append@6' => "$append;",
	'abort@1'  => "BEGIN;\n$append;\nROLLBACK;",
	'stray@8'  => "UPDATE events SET batch = -1 - :id % 3, label = 'stray' WHERE " . unlocked(0) . ';',
	'return@8' => "UPDATE events SET batch = id / 500, amount = nullif(:id % 9, 0) WHERE " . unlocked(3) . ';',
	'delete@4' => 'DELETE FROM events WHERE ' . unlocked(5) . ';',
	'trim@2'   => "SELECT last_value - 150 AS id FROM next_id \\gset\nDELETE FROM events WHERE " . unlocked(200) . ';');
my %maintenance = (
	'vacuum@1'    => unless_busy('VACUUM events'),
	'summarize@3' => unless_busy("SELECT zonemap_summarize('events', rebuild => :id % 5 = 0)"));

sub create_workload
{
	my ($node, %options) = @_;

	create_events($node, 'events', %options);
	sql($node, 'ALTER TABLE events ADD PRIMARY KEY (id); CREATE SEQUENCE next_id START 20001 INCREMENT 50');
	return;
}

# Starts four clients, each for so many transactions.
sub start_writers
{
	my ($node, $transactions, %options) = @_;
	my %scripts = (%writes, $options{only_writes} ? () : %maintenance);
	my $folder  = PostgreSQL::Test::Utils::tempdir;
	my @command = ('pgbench', '--no-vacuum', '--client=4', '--random-seed=1', "--transactions=$transactions");
	my $writers = { output => '' };

	for my $script (sort keys %scripts)
	{
		append_to_file("$folder/" . ($script =~ s/@.*//r), "\\set id random(8000, 14000)\n$scripts{$script}\n");
		push @command, "--file=$folder/$script";
	}
	$writers->{run} = IPC::Run::start([ @command, $node->connstr('postgres') . ' application_name=writer' ],
		'<', \undef, '>&', \$writers->{output});
	return $writers;
}

# Measures "events" on a node again and again until the writers are done.
# Returns how many extents were skipped and answered meanwhile.
sub race
{
	my ($writers, $node,   $name)    = @_;
	my ($faults,  $rounds, %extents) = ('', 0);
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	while ($writers->{run}->pumpable)
	{
		my ($problems, @results) = measure($node, 'events');

		$faults .= $problems . wrong_answers(@results);
		$extents{ $_->{figure} } += $_->{extents} for @results;
		$rounds++;
		$writers->{run}->pump_nb;
	}
	note "$name: $rounds rounds";
	ok($writers->{run}->finish, "$name: the writers succeed") or diag $writers->{output};
	is($faults, '', "$name: every snapshot verifies and answers as unpruned");
	cmp_ok($extents{extents_skipped}, '>', 0, "$name: extents are skipped");
	return \%extents;
}

sub table_path
{
	my ($node, $table) = @_;

	return $node->data_dir . '/' . sql($node, "SELECT pg_relation_filepath('$table')");
}

sub read_table
{
	my ($node, $table) = @_;

	sql($node, 'CHECKPOINT');
	return slurp_file(table_path($node, $table));
}

# Makes these bytes the file of a new table.  The server can go on running,
# because it has no buffers of a table that has always been empty.
sub plant_table
{
	my ($node, $table, $columns, $bytes) = @_;

	sql($node, "CREATE TABLE $table $columns USING zonemap");
	open my $file, '>:raw', table_path($node, $table) or die "cannot open $table: $!";
	print {$file} $bytes;
	close $file or die "cannot write $table: $!";
	return;
}

# The map pages in a table's file, each with its block, the offset of its content
# in the file, and its ZmPageId (see src/map/format.h).
sub map_pages
{
	my ($bytes) = @_;
	my @pages;

	for my $block (0 .. length($bytes) / 8192 - 1)
	{
		my %page = (block => $block, offset => $block * 8192 + 32);

		next if unpack('x16 S', substr $bytes, $block * 8192, 18) != 32;
		@page{qw(magic version kind extent_blocks group level index)} = unpack 'L S S S C C L', substr $bytes,
		  $page{offset}, 16;
		push @pages, \%page;
	}
	return @pages;
}

1;
