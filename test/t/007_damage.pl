# Map pages that pass the server's own checks but are wrong inside.  The offsets
# are those of src/map/format.h.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node = new_node('main');
create_events($node, 'original', rows => 25_000);
sql($node, 'VACUUM FREEZE original');

my $sound = read_table($node, 'original');
my @pages = map_pages($sound);
my $meta  = $pages[0];
my ($root, $other_root) = sort { $a->{group} <=> $b->{group} } grep { $_->{level} == 1 } @pages;
my ($leaf, $next_leaf) = grep { $_->{block} && !$_->{level} && !$_->{group} } @pages;

my %field = (
	magic         => [ 0,   'L' ],
	version       => [ 4,   'S' ],
	kind          => [ 6,   'S' ],
	extent_blocks => [ 8,   'S' ],
	level         => [ 11,  'C' ],
	index         => [ 12,  'L' ],
	ngroups       => [ 32,  'C' ],
	height        => [ 33,  'C' ],
	root          => [ 36,  'L' ],
	child         => [ 136, 'L' ],
	rows          => [ 144, 'Q' ],
	nulls         => [ 156, 'L' ],
	sum           => [ 240, 'q' ]);

# Makes the table "t" a copy of the original with [page, offset, bytes] written over it.
sub plant_damaged
{
	my @patches = @_;
	my $bytes   = $sound;

	substr($bytes, $_->[0]{offset} + $_->[1], length $_->[2], $_->[2]) for @patches;
	sql($node, 'DROP TABLE IF EXISTS t');
	plant_table($node, 't', events_columns(), $bytes);
	return;
}

sub patch
{
	my ($page, $name, $value) = @_;

	return [ $page, $field{$name}[0], pack $field{$name}[1], $value ];
}

sub check_repair
{
	my ($name) = @_;

	sql($node, "SELECT zonemap_summarize('t', rebuild => true)");
	check_table($node, 't', "$name, rebuilt", exact => 1);
	return;
}

# Damage that a scan can see for itself
my @structural = (
	[ 'root past the end',         $meta, root          => 1_000_000 ],
	[ 'root at the invalid block', $meta, root          => 0xFFFFFFFF ],
	[ 'root of another tree',      $meta, root          => $other_root->{block} ],
	[ 'root that is a leaf',       $meta, root          => $leaf->{block} ],
	[ 'child in a heap page',      $root, child         => 1 ],
	[ 'child past the end',        $root, child         => 0xFFFFFFFE ],
	[ 'child that is its parent',  $root, child         => $root->{block} ],
	[ 'child that is its sibling', $root, child         => $next_leaf->{block} ],
	[ 'no groups',                 $meta, ngroups       => 0 ],
	[ 'too many groups',           $meta, ngroups       => 255 ],
	[ 'no height',                 $meta, height        => 0 ],
	[ 'too little height',         $meta, height        => 1 ],
	[ 'too much height',           $meta, height        => 7 ],
	[ 'impossible height',         $meta, height        => 255 ],
	[ 'empty extents',             $meta, extent_blocks => 0 ],
	[ 'longer extents',            $meta, extent_blocks => 20 ],
	[ 'metapage magic',            $meta, magic         => 0 ],
	[ 'metapage version',          $meta, version       => 99 ],
	[ 'node version',              $leaf, version       => 99 ],
	[ 'node kind',                 $root, kind          => 1 ],
	[ 'node level',                $leaf, level         => 1 ],
	[ 'node index',                $leaf, index         => 1 ]);

for my $case (@structural)
{
	my ($name, $page, @change) = @$case;

	plant_damaged(patch($page, @change));
	sql($node, disturb('t'));

	my ($problems, @results) = measure($node, 't');
	is(wrong_answers(@results), '', "$name: answers as unpruned");
	like($problems, qr/(^|page )$page->{block}\b.*rebuild => true/m, "$name: verify names the page and the remedy");
	check_repair($name);
}

plant_damaged(patch($leaf, child => $root->{block}));
check_table($node, 't', 'a pointer from a leaf to the root is not followed', exact => 1);

# Damage that shows only against the rows
for my $case ([ rows => 'row count' ], [ nulls => 'null count' ], [ sum => 'sum' ])
{
	my ($name, $figure) = @$case;

	plant_damaged(patch($leaf, $name => 7));
	like((measure($node, 't'))[0], qr/^$leaf->{block}\|.* has the wrong $figure\|/, "verify finds a wrong $figure");
	check_repair("wrong $figure");
}

# Random bytes can make a summary lie, and then verify has to say so.  Half of the
# patches go to the start of a page, where the structure and the used entries are.
# ZONEMAP_FUZZ_SEED and ZONEMAP_FUZZ_ROUNDS choose other and longer runs.
my $seed    = $ENV{ZONEMAP_FUZZ_SEED} // 1;
my $noticed = 0;
for my $round ($seed .. $seed + ($ENV{ZONEMAP_FUZZ_ROUNDS} // 25) - 1)
{
	srand $round;
	my @targets = map { $pages[ rand @pages ] } 0 .. rand 3;

	plant_damaged(
		map {
			[
				$targets[ rand @targets ],
				int rand(rand() < 0.5 ? 1128 : 8068),
				pack 'C*',
				map { (0, 255, int rand 256)[ rand 3 ] } 0 .. rand 4
			]
		} 0 .. 2**rand 10);

	my ($problems, @results) = measure($node, 't');
	$noticed++ if $problems;
	is($problems ? '' : wrong_answers(@results), '', "seed $round: no wrong answer gets past verify");

	unlike(
		error_of(
			$node, qq{
			SELECT * FROM zonemap_tables, zonemap_columns('t') c, zonemap_size('t');
			SELECT count(e) FROM unnest('{id,at,batch,amount,note,label}'::name[]) c, zonemap_extents('t', c) e;
			${\ disturb('t')}
			INSERT INTO t ${\ events_rows(25_001, 27_500)};
			VACUUM t;}),
		qr/ERROR|FATAL|connection/,
		"seed $round: the table can be inspected, written and vacuumed");
	check_repair("seed $round");
}
cmp_ok($noticed, '>', 0, 'the random damage reaches the map');

# A Seq Scan of a small table passes block 0 by only if that is the metapage.
create_events($node, 'small_heap', using => 'heap', rows => 200);
plant_table($node, 'small_mapless', events_columns(), read_table($node, 'small_heap'));
is(contents($node, 'small_mapless'), contents($node, 'small_heap'), 'rows in block 0 of a small table are read');

done_testing();
