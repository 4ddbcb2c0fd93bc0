# A parallel worker unmaps the buffers that it has scanned, and they keep their contents.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

plan skip_all => 'buffers are unmapped on Linux only' if $^O ne 'linux';

my $node = new_node('main', conf => [ 'shared_buffers = 256MB', 'huge_pages = off' ]);

create_events($node, 'events', rows => 300_000);
sql($node, q{
	CREATE FUNCTION mapped(bigint) RETURNS bigint LANGUAGE sql PARALLEL SAFE
	RETURN substring(pg_read_file('/proc/self/status') FROM 'RssShmem:\s*(\d+)')::bigint * 1024});

# The table comes back into consecutive buffers, which are dirty after this.
$node->restart;
sql($node, 'DELETE FROM events WHERE id % 40 = 1');
my $before = contents($node, 'events');

my $share = q{
	SELECT max(mapped(id))::float8 / pg_relation_size('events') FROM events WHERE id % 1000 = 0};
my $one_worker = q{
	SET max_parallel_workers = 1; SET parallel_leader_participation = off;
	SET parallel_setup_cost = 0; SET cpu_operator_cost = 1; SET jit = off;};

cmp_ok(sql($node, "SET max_parallel_workers_per_gather = 0; $share"), '>', 0.9, 'a connection keeps the table mapped');
cmp_ok(sql($node, "$one_worker $share"), '<', 0.5, 'a worker does not');
is(contents($node, 'events'), $before, 'the rows are intact');

done_testing();
