/*
 * maintain.c
 *	  zonemap_summarize(), zonemap_groom() and zonemap_groom_interleaved().
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "commands/tablecmds.h"
#include "storage/lmgr.h"
#include "storage/procarray.h"
#include "utils/array.h"

#include "am/placement.h"
#include "am/rewrite.h"
#include "api/target.h"
#include "key/hilbert.h"
#include "map/summarize.h"

PG_FUNCTION_INFO_V1(zonemap_summarize);
PG_FUNCTION_INFO_V1(zonemap_groom);
PG_FUNCTION_INFO_V1(zonemap_groom_interleaved);

static uint64
summarize_table(Relation table, bool rebuild)
{
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
	uint64 sealed = 0;
	ZmMapState state = zm_map_summarize(table,
										rebuild,
										GetOldestNonRemovableTransactionId(
											table),
										strategy,
										&sealed);

	zm_report_map_state(table, state, ERROR);
	zm_hide_small_holes(table);
	FreeAccessStrategy(strategy);
	return sealed;
}

Datum
zonemap_summarize(PG_FUNCTION_ARGS)
{
	ZmTarget target = zm_target_begin(fcinfo, ZM_TO_MAINTAIN);
	uint64 sealed = 0;

	while (zm_target_next(&target))
		sealed += summarize_table(target.table, PG_GETARG_BOOL(1));
	PG_RETURN_INT64((int64) sealed);
}

/* Check the names against the table that was named, and return them. */
static List *
column_names(Oid relid, ArrayType *array, bool interleaved)
{
	Bitmapset *seen = NULL;
	List *names = NIL;
	Datum *values;
	int count;

	if (array_contains_nulls(array))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				 errmsg("column name must not be null"),
				 errhint("Pass the names of the columns to order by.")));
	deconstruct_array(array,
					  NAMEOID,
					  NAMEDATALEN,
					  false,
					  TYPALIGN_CHAR,
					  &values,
					  NULL,
					  &count);

	if (interleaved ? count < 2 || count > ZM_HILBERT_MAX_AXES : count < 1)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg_plural("cannot order a table by %d column this way",
							   "cannot order a table by %d columns this way",
							   count,
							   count),
				 errhint(
					 "Pass at least one column to zonemap_groom(), or two to four to zonemap_groom_interleaved().")));

	for (int i = 0; i < count; i++)
	{
		char *name = NameStr(*DatumGetName(values[i]));
		AttrNumber attnum = zm_column_number(relid, name);

		if (bms_is_member(attnum, seen))
			ereport(ERROR,
					(errcode(ERRCODE_DUPLICATE_COLUMN),
					 errmsg("column \"%s\" is given more than once", name),
					 errhint("Name each column once.")));
		seen = bms_add_member(seen, attnum);
		names = lappend(names, name);
	}
	return names;
}

/* Returns false if the member in hand needed no rewrite. */
static bool
groom_table(ZmTarget *target, List *names, bool interleaved)
{
	Oid relid = RelationGetRelid(target->table);
	AttrNumber *columns = palloc(list_length(names) * sizeof(AttrNumber));
	ZmMetaPage meta;
	ZmOrder *order;

	for (int i = 0; i < list_length(names); i++)
		columns[i] = zm_column_number(relid, list_nth(names, i));
	order = zm_order_create(target->table,
							columns,
							list_length(names),
							interleaved);

	if (zm_map_state_problem(zm_map_copy(target->table, &meta)) == NULL &&
		zm_table_is_in_order(target->table, order))
	{
		summarize_table(target->table, false);
		return false;
	}

	CheckTableNotInUse(target->table, "zonemap_groom");
	zm_target_close_table(target);
	LockRelationOid(relid, AccessExclusiveLock);
	zm_rewrite_in_order(relid, order);
	CommandCounterIncrement();
	return true;
}

static Datum
groom(FunctionCallInfo fcinfo, bool interleaved)
{
	ZmTarget target = zm_target_begin(fcinfo, ZM_TO_MAINTAIN);
	List *names = column_names(target.relid,
							   PG_GETARG_ARRAYTYPE_P(1),
							   interleaved);
	int32 rewritten = 0;

	while (zm_target_next(&target))
		rewritten += groom_table(&target, names, interleaved);
	PG_RETURN_INT32(rewritten);
}

Datum
zonemap_groom(PG_FUNCTION_ARGS)
{
	return groom(fcinfo, false);
}

Datum
zonemap_groom_interleaved(PG_FUNCTION_ARGS)
{
	return groom(fcinfo, true);
}
