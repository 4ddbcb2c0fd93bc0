# Writers, deleters, VACUUM and zonemap_summarize() race with each other and with readers.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node = new_node('main');
create_workload($node);

my $extents = race(start_writers($node, 1200), $node, 'race');
cmp_ok($extents->{extents_answered}, '>', 0, 'race: aggregates come from the map');
check_table($node, 'events', 'after the race', exact => 1);

sql($node, 'VACUUM events');
is(sql($node, 'SELECT summarized, exact FROM zonemap_tables'), '1|1', 'VACUUM makes the whole map exact');
check_table($node, 'events', 'after VACUUM', exact => 1);

# A write that lands while its extent is being sealed is the one that could be
# lost, and the next seal would hide that.  So here a single connection seals, and
# verifies each time, while another keeps deleting rows and storing new maximums.
sql($node, q{
	CREATE TABLE hot (id int PRIMARY KEY, v int) USING zonemap WITH (fillfactor = 50);
	INSERT INTO hot SELECT i, i FROM generate_series(1, 10000) i;});
my $sealer = $node->background_psql('postgres');
my $writer = $node->background_psql('postgres');

$sealer->query_safe('SELECT pg_advisory_lock(1)');
$writer->query_until(
	qr/started/, q{\echo started
	DO $$
	DECLARE
	    n int := 10000;
	    target int;
	BEGIN
	    WHILE NOT pg_try_advisory_lock(1) LOOP
	        n := n + 1;
	        target := n::bigint * 3571 % 10000;
	        IF n % 2 = 0 THEN
	            UPDATE hot SET v = n WHERE id = target;
	        ELSE
	            DELETE FROM hot WHERE id = target;
	        END IF;
	        COMMIT;
	        PERFORM pg_sleep(0.001);
	    END LOOP;
	END $$;
});
my $problems = join '', map {
	$sealer->query_safe(
		q{
		VACUUM (TRUNCATE off) hot;
		SELECT problem FROM zonemap_verify('hot');
		SELECT zonemap_summarize('hot', rebuild => true) \gset
		SELECT problem FROM zonemap_verify('hot')})
} 1 .. 800;
$sealer->quit;

is($writer->query_safe('SELECT max(v) > 10000 FROM hot'), 't', 'the writer ran beside the sealer');
$writer->quit;
is($problems, '', 'no seal loses a write');
check_table(
	$node, 'hot',
	'after sealing under writes',
	queries => { extents_skipped => ['SELECT * FROM hot WHERE id BETWEEN 100 AND 200'] });

done_testing();
