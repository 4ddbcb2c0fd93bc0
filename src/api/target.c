/*
 * target.c
 *	  Checking the table and columns that a SQL function is given.
 *
 * As for a query, rights on a partitioned table cover its partitions.  Those
 * that use another access method are passed over.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xlog.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rls.h"

#include "am/handler.h"
#include "api/target.h"
#include "compat/compat.h"

static const char *
function_name(FunctionCallInfo fcinfo)
{
	return get_func_name(fcinfo->flinfo->fn_oid);
}

static void
require_arguments(FunctionCallInfo fcinfo)
{
	for (int i = 0; i < PG_NARGS(); i++)
	{
		if (PG_ARGISNULL(i))
			ereport(ERROR,
					(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
					 errmsg("argument %d of %s() must not be null",
							i + 1,
							function_name(fcinfo)),
					 errhint("Pass %s.",
							 i == 0 ? "the name of a table" : "a value")));
	}
}

static void
require_rights(Oid relid, ZmPurpose purpose)
{
	if (zm_may_maintain(relid))
		return;
	if (purpose == ZM_TO_MAINTAIN)
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				 errmsg("permission denied to maintain table \"%s\"",
						get_rel_name(relid)),
				 errhint(
					 "Run this as a role that may VACUUM the table, such as its owner.")));
	if (pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK &&
		pg_attribute_aclcheck_all(relid, GetUserId(), ACL_SELECT, ACLMASK_ANY) !=
			ACLCHECK_OK)
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				 errmsg("permission denied for table \"%s\"",
						get_rel_name(relid)),
				 errhint("Ask its owner for the SELECT privilege.")));
}

static LOCKMODE
lock_for(ZmPurpose purpose)
{
	return purpose == ZM_TO_MAINTAIN ? ShareUpdateExclusiveLock :
									   AccessShareLock;
}

static void
require_table(Oid relid)
{
	char kind = get_rel_relkind(relid);

	if (kind == '\0')
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_TABLE),
				 errmsg("relation with OID %u does not exist", relid),
				 errhint("Pass the name of a table.")));
	if (kind != RELKIND_RELATION && kind != RELKIND_MATVIEW &&
		kind != RELKIND_PARTITIONED_TABLE)
		ereport(ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 errmsg("\"%s\" is not a table or materialized view",
						get_rel_name(relid)),
				 errdetail_relkind_not_supported(kind),
				 errhint("Pass the table that holds the rows.")));
}

/* The table is the function's first argument.  No argument may be NULL. */
ZmTarget
zm_target_begin(FunctionCallInfo fcinfo, ZmPurpose purpose)
{
	ZmTarget target = {.purpose = purpose};

	require_arguments(fcinfo);
	if (purpose == ZM_TO_MAINTAIN && RecoveryInProgress())
		ereport(ERROR,
				(errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
				 errmsg("cannot run %s() during recovery",
						function_name(fcinfo)),
				 errhint("Run it on the primary; the standby follows.")));

	/* Rights first, so that nobody can queue for a lock without them. */
	target.relid = PG_GETARG_OID(0);
	require_table(target.relid);
	require_rights(target.relid, purpose);
	LockRelationOid(target.relid, lock_for(purpose));
	require_table(target.relid);

	if (get_rel_relkind(target.relid) == RELKIND_PARTITIONED_TABLE)
		target.members = find_all_inheritors(target.relid, NoLock, NULL);
	else
		target.members = list_make1_oid(target.relid);
	target.caller = CurrentMemoryContext;
	target.context = AllocSetContextCreate(CurrentMemoryContext,
										   "zonemap table",
										   ALLOCSET_DEFAULT_SIZES);
	return target;
}

/* Can this backend read the table's pages at all? */
bool
zm_table_is_readable(Relation table)
{
	return !RELATION_IS_OTHER_TEMP(table) &&
		   (RelationIsPermanent(table) || !RecoveryInProgress());
}

static void
require_readable(Relation table)
{
	if (RELATION_IS_OTHER_TEMP(table))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot access temporary tables of other sessions"),
				 errhint("Run this in the session that created \"%s\".",
						 RelationGetRelationName(table))));
	if (!zm_table_is_readable(table))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot access unlogged table \"%s\" during recovery",
						RelationGetRelationName(table)),
				 errhint("Run this on the primary.")));
}

/* Keeps the lock. */
void
zm_target_close_table(ZmTarget *target)
{
	if (target->table != NULL)
		relation_close(target->table, NoLock);
	target->table = NULL;
}

static void
report_nothing_usable(const ZmTarget *target)
{
	const char *name = get_rel_name(target->relid);

	if (get_rel_relkind(target->relid) == RELKIND_PARTITIONED_TABLE)
		ereport(ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 errmsg("no partition of \"%s\" is a zonemap table", name),
				 errhint(
					 "Convert its partitions with ALTER TABLE ... SET ACCESS METHOD zonemap.")));
	ereport(ERROR,
			(errcode(ERRCODE_WRONG_OBJECT_TYPE),
			 errmsg("\"%s\" is not a zonemap table", name),
			 errhint("Convert it with ALTER TABLE %s SET ACCESS METHOD zonemap.",
					 DatumGetCString(DirectFunctionCall1(regclassout,
														 ObjectIdGetDatum(
															 target->relid))))));
}

/* Open the next member as target->table.  Returns false after the last. */
bool
zm_target_next(ZmTarget *target)
{
	for (zm_target_close_table(target);
		 target->position < list_length(target->members);
		 zm_target_close_table(target))
	{
		Oid relid = list_nth_oid(target->members, target->position++);
		Relation table = target->table =
			try_relation_open(relid, lock_for(target->purpose));

		CHECK_FOR_INTERRUPTS();
		if (table == NULL ||
			table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
			continue;
		target->any_member = true;
		if (zm_is_zonemap_table(table) ||
			(target->purpose == ZM_TO_ADVISE &&
			 table->rd_tableam == GetHeapamTableAmRoutine()))
		{
			require_readable(table);
			target->any_usable = true;
			MemoryContextReset(target->context);
			MemoryContextSwitchTo(target->context);
			return true;
		}
	}
	MemoryContextSwitchTo(target->caller);
	MemoryContextDelete(target->context);
	if (target->any_member && !target->any_usable)
		report_nothing_usable(target);
	return false;
}

AttrNumber
zm_column_number(Oid relid, const char *name)
{
	AttrNumber attnum = get_attnum(relid, name);

	if (attnum <= 0)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 errmsg("column \"%s\" of relation \"%s\" does not exist",
						name,
						get_rel_name(relid)),
				 errhint(
					 "Give the name of an ordinary column as it is stored, without double quotes.")));
	return attnum;
}

/* Bounds are data: may the caller see all values of this column? */
bool
zm_may_see_column(Oid relid, const char *name)
{
	return check_enable_rls(relid, InvalidOid, true) != RLS_ENABLED &&
		   (pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK ||
			pg_attribute_aclcheck(relid,
								  zm_column_number(relid, name),
								  GetUserId(),
								  ACL_SELECT) == ACLCHECK_OK);
}

void
zm_require_no_row_security(Oid relid)
{
	if (check_enable_rls(relid, InvalidOid, true) == RLS_ENABLED)
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				 errmsg("cannot show the summaries of \"%s\", because row-level security applies",
						get_rel_name(relid)),
				 errhint(
					 "Run this as a role that bypasses row-level security.")));
}

/* For a function that has called InitMaterializedSRF() */
void
zm_return_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}
