# A database owner who is no superuser installs the extension, with look-alikes of
# what its script uses in the target schema and on the search_path.
use strict;
use warnings FATAL => 'all';

use Test::More;
use ZonemapTest;

my $node     = new_node('main');
my $as_owner = 'SET SESSION AUTHORIZATION keeper; SET search_path = public, decoys, pg_catalog;';

sql($node, 'DROP EXTENSION zonemap; CREATE ROLE keeper; CREATE ROLE visitor; ALTER DATABASE postgres OWNER TO keeper');
like(
	error_of($node, 'SET SESSION AUTHORIZATION visitor; CREATE EXTENSION zonemap'),
	qr/permission denied/,
	'not everyone may install it');

sql($node, "$as_owner CREATE SCHEMA decoys");
my $trap = q{LANGUAGE plpgsql AS 'BEGIN RAISE ''decoy called by %'', current_user; END'};
for my $schema (qw(public decoys))
{
	my $script = 'SET SESSION AUTHORIZATION keeper;';

	$script .= "CREATE DOMAIN $schema.$_ AS int;"
	  for qw(text name oid regclass regnamespace regoperator regprocedure void internal "char");
	$script .= "CREATE TABLE $schema.$_ (oid int);" for qw(pg_class pg_am pg_operator);
	$script .= "CREATE FUNCTION $schema.$_ RETURNS int $trap;"
	  for 'zonemap_handler()', 'zonemap_table_health(regclass)', 'zonemap_table_health(bigint)',
	  'zonemap_session_stats(int)';
	for my $types ('oid, oid', 'name, name', 'name, text', '"char", "char"', 'regproc, oid', 'oid, regnamespace')
	{
		my ($left, $right) = split /, /, $types;

		$script .= "CREATE FUNCTION $schema.compare($types) RETURNS bool $trap;";
		$script .= "CREATE OPERATOR $schema.$_ (LEFTARG = $left, RIGHTARG = $right, FUNCTION = $schema.compare);"
		  for qw(= <>);
	}
	sql($node, $script);
}

# What was there first is never taken over.
like(
	error_of(
		$node, qq{
		$as_owner BEGIN;
		CREATE FUNCTION zonemap_size(pg_catalog.regclass) RETURNS bigint $trap;
		CREATE EXTENSION zonemap;}),
	qr/function "zonemap_size" already exists/,
	'a function of the same signature stops the script');

is(error_of($node, "$as_owner CREATE EXTENSION zonemap"), '', 'the owner installs it');
is( sql($node, q{
		WITH members AS (SELECT classid, objid FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
		                 WHERE deptype = 'e' AND extname = 'zonemap'),
		     parts AS (TABLE members UNION
		               SELECT tableoid, oid FROM pg_rewrite WHERE ev_class IN (SELECT objid FROM members))
		SELECT pg_describe_object(refclassid, refobjid, 0) FROM pg_depend JOIN parts USING (classid, objid)
		WHERE deptype = 'n' AND refclassid <> 'pg_namespace'::regclass AND (refclassid, refobjid) NOT IN (TABLE members)}),
	'',
	'nothing in it refers to a decoy');

is( sql($node, qq{
		$as_owner
		CREATE TABLE t USING zonemap AS SELECT i FROM generate_series(1, 20000) i;
		SELECT zonemap_groom('t', 'i'), pg_catalog.count(*) FROM zonemap_verify('t');
		SELECT i FROM t WHERE i < 2;
		SELECT extents_skipped > 0 FROM zonemap_stats;
		SELECT relation FROM zonemap_tables;
		SELECT pg_catalog.count(*) > 0 FROM zonemap_operators;}),
	"0|0\n1\nt\nt\nt",
	'the owner prunes, and uses the functions and views');

is(error_of($node, "$as_owner DROP TABLE t; DROP EXTENSION zonemap"), '', 'and drops it again');

done_testing();
