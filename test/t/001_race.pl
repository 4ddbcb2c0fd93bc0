# Writers, deleters, VACUUM and zonemap_summarize() race with each other and with readers.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node = new_node('main');
create_workload($node);

my $extents = race(start_writers($node, 2000), $node, 'race');
cmp_ok($extents->{extents_answered}, '>', 0, 'race: aggregates come from the map');
check_table($node, 'events', 'after the race', exact => 1);

sql($node, 'VACUUM events');
is(sql($node, 'SELECT summarized, exact FROM zonemap_tables'), '1|1', 'VACUUM makes the whole map exact');
check_table($node, 'events', 'after VACUUM', exact => 1);

done_testing();
