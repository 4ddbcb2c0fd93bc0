/*
 * catalog.c
 *	  The function behind the view zonemap_operators.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_operator.h"
#include "utils/builtins.h"

#include "api/target.h"
#include "filter/compile.h"
#include "filter/pattern.h"
#include "pushdown/totals.h"

PG_FUNCTION_INFO_V1(zonemap_supported_functions);

static void
return_function(FunctionCallInfo fcinfo, Oid function, const char *kind)
{
	Datum values[] = {ObjectIdGetDatum(function), CStringGetTextDatum(kind)};
	bool nulls[2] = {0};

	zm_return_row(fcinfo, values, nulls);
}

/*
 * Comparisons, min and max are told by rule, so put each candidate to the
 * rule.
 */
static void
return_from_catalog(FunctionCallInfo fcinfo, Oid catalog)
{
	Relation rel = table_open(catalog, AccessShareLock);
	SysScanDesc scan = systable_beginscan(rel, InvalidOid, false, NULL, 0, NULL);
	HeapTuple tuple;
	ZmOperator op;

	while ((tuple = systable_getnext(scan)) != NULL)
	{
		Form_pg_operator comparison = (Form_pg_operator) GETSTRUCT(tuple);
		Form_pg_aggregate aggregate = (Form_pg_aggregate) GETSTRUCT(tuple);

		if (catalog == OperatorRelationId)
		{
			if (comparison->oprkind == 'b' &&
				zm_operator_lookup(comparison->oid, InvalidOid, false, &op))
				return_function(fcinfo, comparison->oprcode, "comparison");
		}
		else if (aggregate->aggfnoid < FirstGenbkiObjectId &&
				 OidIsValid(aggregate->aggsortop) &&
				 zm_operator_lookup(aggregate->aggsortop,
									InvalidOid,
									false,
									&op))
			return_function(fcinfo, aggregate->aggfnoid, "aggregate");
	}
	systable_endscan(scan);
	table_close(rel, AccessShareLock);
}

Datum
zonemap_supported_functions(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);

	return_from_catalog(fcinfo, OperatorRelationId);
	for (int i = 0; i < zm_npattern_functions; i++)
		return_function(fcinfo, zm_pattern_functions[i].oid, "pattern");
	for (int i = 0; i < (int) lengthof(zm_range_functions); i++)
		return_function(fcinfo, zm_range_functions[i], "range");
	for (int i = 0; i < zm_nfunctions; i++)
		return_function(fcinfo, zm_functions[i].oid, "expression");
	for (int i = 0; i < zm_ntotal_functions; i++)
		return_function(fcinfo, zm_total_functions[i].oid, "aggregate");
	return_from_catalog(fcinfo, AggregateRelationId);
	return (Datum) 0;
}
