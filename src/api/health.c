/*
 * health.c
 *	  How well a map serves each column, or would: zonemap_columns(),
 *	  zonemap_advise() and the view zonemap_tables.
 *
 * All of them sample, so their cost does not grow with the table.
 */
#include "postgres.h"

#include <math.h>

#include "access/relation.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "am/handler.h"
#include "api/sample.h"
#include "api/target.h"
#include "filter/estimate.h"
#include "map/extent.h"
#include "map/summarize.h"

PG_FUNCTION_INFO_V1(zonemap_columns);
PG_FUNCTION_INFO_V1(zonemap_advise);
PG_FUNCTION_INFO_V1(zonemap_table_health);

#define SAMPLE_EXTENTS 256
#define SAMPLE_PATHS 16

/* Shares of the table's extents */
typedef struct Coverage
{
	double summarized;
	double exact;
	double widened;
} Coverage;

/* What is reported of one column.  A negative share is NULL. */
typedef struct Finding
{
	const char *reason; /* that it is not mapped, or NULL */
	double summarized;
	double read_share;
	const char *sparkline;
} Finding;

static Coverage
measure_coverage(ZmReader *reader, AttrNumber attnum)
{
	uint32 count = Min(reader->nextents, SAMPLE_EXTENTS);
	Coverage coverage = {0};

	for (uint32 i = 0; i < count; i++)
	{
		ZmZone zone = {0, zm_sample_position(i, count, reader->nextents)};
		const ZmFacts *facts = zm_reader_facts(reader, attnum, zone);

		coverage.summarized += attnum == ZM_NO_COLUMN ?
								   facts->known :
								   zm_summary_has(&facts->summary,
												  ZM_SUMMARY_KNOWN);
		coverage.exact += facts->exact;
		coverage.widened += facts->widened;
	}
	count = Max(count, 1);
	return (Coverage){coverage.summarized / count,
					  coverage.exact / count,
					  coverage.widened / count};
}

/* The column's position in "mappable", or -1 and the reason */
static int
find_mappable(Form_pg_attribute attribute, const ZmColumns *mappable,
			  const char **reason)
{
	for (int i = 0; i < mappable->count; i++)
	{
		if (mappable->slots[i].attnum == attribute->attnum)
			return i;
	}

	if (zm_type_lookup(attribute->atttypid) == NULL)
		*reason = psprintf("type %s is not supported",
						   format_type_be(attribute->atttypid));
	else if (attribute->attgenerated == 'v')
		*reason = "a virtual generated column is not stored";
	else
		*reason = psprintf("only the first %d supported columns are mapped",
						   ZM_MAX_COLUMNS);
	return -1;
}

static Datum
share_datum(double share, bool *isnull)
{
	*isnull = share < 0;
	return Float8GetDatum(rint(share * 1e6) / 1e6);
}

static Datum
text_datum(const char *text, bool *isnull)
{
	*isnull = text == NULL;
	return text != NULL ? CStringGetTextDatum(text) : 0;
}

/*
 * The fifth column is "summarized" for a map, and the share skipped for
 * advice.
 */
static void
return_finding(FunctionCallInfo fcinfo, const ZmTarget *target,
			   Form_pg_attribute attribute, Finding finding)
{
	Datum values[7] = {ObjectIdGetDatum(RelationGetRelid(target->table)),
					   NameGetDatum(&attribute->attname),
					   BoolGetDatum(finding.reason == NULL)};
	bool nulls[7] = {0};

	if (target->purpose == ZM_TO_ADVISE)
		finding.summarized = finding.read_share < 0 ? -1 :
													  1 - finding.read_share;
	values[3] = text_datum(finding.reason, &nulls[3]);
	values[4] = share_datum(finding.summarized, &nulls[4]);
	values[5] = share_datum(finding.read_share, &nulls[5]);
	values[6] = text_datum(finding.sparkline, &nulls[6]);
	zm_return_row(fcinfo, values, nulls);
}

static double
measure_read_share(ZmReader *reader, List *tests)
{
	double total = 0;
	ListCell *cell;

	foreach(cell, tests)
		total += zm_estimate_share(reader, lfirst(cell), false, SAMPLE_PATHS);
	return tests != NIL ? total / list_length(tests) : -1;
}

/*
 * Summarize some extents as a map would, and try each column's tests on them.
 */
static void
predict_read_shares(Relation table, const ZmColumns *mappable, List **tests,
					double *shares)
{
	uint32 extent_blocks = zm_extent_blocks_for(mappable->count);
	uint32 nextents = zm_extents_in(RelationGetNumberOfBlocks(table),
									extent_blocks);
	uint32 count = Min(nextents, SAMPLE_EXTENTS);
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext,
												  "zonemap advise",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);

	for (uint32 i = 0; i < count; i++)
	{
		ZmExtent *extent = zm_extent_open(table,
										  zm_sample_position(i, count, nextents),
										  extent_blocks,
										  InvalidTransactionId,
										  strategy);

		for (int column = 0; column < mappable->count; column++)
		{
			ZmSummary summary;
			ListCell *cell;

			zm_extent_summarize(extent, &mappable->slots[column], &summary);
			foreach(cell, tests[column])
				shares[column] += zm_test_summary(lfirst(cell), &summary) !=
								  ZM_NONE;
		}
		zm_extent_close(extent);
		MemoryContextReset(context);
		CHECK_FOR_INTERRUPTS();
	}
	MemoryContextSwitchTo(caller);

	/* A value's own extent is always read, whether it was sampled or not. */
	for (int column = 0; column < mappable->count; column++)
		shares[column] = tests[column] == NIL ?
							 -1 :
							 Max(shares[column] / count /
									 list_length(tests[column]),
								 1.0 / nextents);
}

static void
return_findings(FunctionCallInfo fcinfo, const ZmTarget *target)
{
	Relation table = target->table;
	TupleDesc desc = RelationGetDescr(table);
	ZmSample sample = zm_sample_rows(table);
	ZmReader *reader = NULL;
	List *tests[ZM_MAX_COLUMNS];
	double shares[ZM_MAX_COLUMNS] = {0};
	bool visible[ZM_MAX_COLUMNS];
	ZmColumns mappable;

	zm_columns_describe(desc, &mappable);
	for (int i = 0; i < mappable.count; i++)
	{
		visible[i] =
			zm_may_see_column(target->relid,
							  NameStr(
								  TupleDescAttr(desc,
												mappable.slots[i].attnum - 1)
									  ->attname));
		tests[i] = visible[i] ? zm_sample_tests(&sample, &mappable.slots[i]) :
								NIL;
	}
	if (target->purpose == ZM_TO_ADVISE)
		predict_read_shares(table, &mappable, tests, shares);
	else
		reader = zm_reader_open(table, NULL, RelationGetNumberOfBlocks(table));

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);
		Finding finding = {.summarized = -1, .read_share = -1};
		int column;

		CHECK_FOR_INTERRUPTS();
		if (attribute->attisdropped)
			continue;
		column = find_mappable(attribute, &mappable, &finding.reason);
		if (column >= 0)
		{
			finding.read_share = reader ?
									 measure_read_share(reader, tests[column]) :
									 shares[column];
			if (visible[column])
				finding.sparkline =
					zm_sample_sparkline(&sample, &mappable.slots[column]);
		}
		if (column >= 0 && reader != NULL)
		{
			finding.summarized =
				measure_coverage(reader, attribute->attnum).summarized;
			finding.reason = zm_map_state_problem(reader->state);
			if (finding.reason == NULL && reader->nextents > 1 &&
				!zm_reader_has_column(reader, attribute->attnum))
				finding.reason =
					"the column is new or changed; the next VACUUM maps it";
		}
		return_finding(fcinfo, target, attribute, finding);
	}
}

static Datum
report_on_columns(FunctionCallInfo fcinfo, ZmPurpose purpose)
{
	ZmTarget target = zm_target_begin(fcinfo, purpose);

	zm_require_no_row_security(target.relid);
	InitMaterializedSRF(fcinfo, 0);
	while (zm_target_next(&target))
		return_findings(fcinfo, &target);
	return (Datum) 0;
}

Datum
zonemap_columns(PG_FUNCTION_ARGS)
{
	return report_on_columns(fcinfo, ZM_TO_INSPECT);
}

Datum
zonemap_advise(PG_FUNCTION_ARGS)
{
	return report_on_columns(fcinfo, ZM_TO_ADVISE);
}

static void
return_health(FunctionCallInfo fcinfo, Relation table)
{
	ZmReader *reader = zm_reader_open(table,
									  NULL,
									  RelationGetNumberOfBlocks(table));
	Coverage coverage = measure_coverage(reader, ZM_NO_COLUMN);
	Datum values[8] = {Int64GetDatum(reader->nextents)};
	bool nulls[8] = {[5] = true};
	double best = -1;
	int mapped = 0;
	ZmColumns mappable;

	zm_columns_describe(RelationGetDescr(table), &mappable);
	for (int i = 0; i < mappable.count; i++)
	{
		AttrNumber attnum = (AttrNumber) mappable.slots[i].attnum;
		Name name = &TupleDescAttr(RelationGetDescr(table), attnum - 1)->attname;
		double spread;

		mapped += zm_reader_has_column(reader, attnum);
		if (reader->nextents < 2 ||
			!zm_may_see_column(RelationGetRelid(table), NameStr(*name)))
			continue;
		spread = zm_estimate_spread(reader, attnum, mappable.slots[i].encoding);
		if (best < 0 || spread < best)
		{
			best = spread;
			values[5] = NameGetDatum(name);
			nulls[5] = false;
		}
	}

	values[1] = Int32GetDatum(mapped);
	values[2] = share_datum(coverage.summarized, &nulls[2]);
	values[3] = share_datum(coverage.exact, &nulls[3]);
	values[4] = share_datum(coverage.widened, &nulls[4]);
	values[6] = share_datum(best, &nulls[6]);
	values[7] = text_datum(zm_map_state_problem(reader->state), &nulls[7]);
	zm_return_row(fcinfo, values, nulls);
}

/*
 * For the view, so it never waits or fails: a table out of reach gives no row.
 */
Datum
zonemap_table_health(PG_FUNCTION_ARGS)
{
	Oid relid = PG_GETARG_OID(0);
	Relation table;

	InitMaterializedSRF(fcinfo, 0);
	if (!ConditionalLockRelationOid(relid, AccessShareLock))
		return (Datum) 0;

	table = try_relation_open(relid, NoLock);
	if (table != NULL)
	{
		if (zm_is_zonemap_table(table) && zm_table_is_readable(table))
			return_health(fcinfo, table);
		relation_close(table, NoLock);
	}
	UnlockRelationOid(relid, AccessShareLock);
	return (Datum) 0;
}
