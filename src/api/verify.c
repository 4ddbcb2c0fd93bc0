/*
 * verify.c
 *	  zonemap_verify(): checking a map against its table.
 *
 * This runs beside writers.  The map is read after the snapshot was taken, so
 * by the invariant it must admit the snapshot's rows, and an exact entry must
 * agree with them.  Rows come through heap's own scan and slots, not through
 * the code that made the summaries.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/numeric.h"
#include "utils/snapmgr.h"

#include "api/target.h"
#include "key/sum.h"
#include "map/reader.h"
#include "map/summarize.h"
#include "map/tree.h"

PG_FUNCTION_INFO_V1(zonemap_verify);

/* What the rows of one zone have shown of one column */
typedef struct Tally
{
	uint64 rows;
	uint64 nulls;
	ZmRange hull;
	ZmDecimalSum sum;
	bool refused; /* the summary has been reported for not admitting a row */
} Tally;

typedef struct Verifier
{
	FunctionCallInfo fcinfo;
	ZmReader *reader;
	ZmColumns columns;
	TableScanDesc scan;
	TupleTableSlot *row; /* the next one; empty at the end */
	MemoryContext context;
	MemoryContext row_context;
	Tally (*tallies)[ZM_MAX_COLUMNS]; /* by level */
	int height;
} Verifier;

static void
report(const Verifier *verifier, BlockNumber block, int attnum,
	   const char *problem, const char *remedy)
{
	Relation table = verifier->reader->rel;
	Datum values[] =
		{ObjectIdGetDatum(RelationGetRelid(table)),
		 Int64GetDatum(block),
		 attnum ?
			 NameGetDatum(
				 &TupleDescAttr(RelationGetDescr(table), attnum - 1)->attname) :
			 0,
		 CStringGetTextDatum(problem),
		 CStringGetTextDatum(remedy ? remedy :
									  zm_map_state_remedy(ZM_MAP_DAMAGED))};
	bool nulls[lengthof(values)] = {[2] = attnum == 0};

	zm_return_row(verifier->fcinfo, values, nulls);
}

static void
check_link(const ZmLink *link, void *arg)
{
	const Verifier *verifier = arg;

	if (link->broken && !verifier->reader->meta.truncating)
		report(verifier,
			   link->to,
			   0,
			   psprintf("map page %u points to block %u, which is not the map page expected",
						link->from,
						link->to),
			   NULL);
}

static void
tally_value(Verifier *verifier, Tally *tally, ZmEncoding encoding,
			const ZmValue *value, Datum datum)
{
	tally->rows++;
	tally->nulls += value->isnull;
	if (value->isnull || zm_encoding_is_string(encoding))
		return;

	tally->hull = zm_range_hull(tally->hull, (ZmRange){value->key, value->key});
	if (zm_encoding_is_integer(encoding))
		datum = NumericGetDatum(int64_to_numeric(value->key));
	if (zm_encoding_is_integer(encoding) || encoding == ZM_ENCODING_NUMERIC)
		zm_decimal_sum_add(&tally->sum,
						   DatumGetPointer(datum),
						   verifier->context);
}

static void
check_value(Verifier *verifier, int column, uint32 extent)
{
	const ZmSlot *slot = &verifier->columns.slots[column];
	ItemPointer tid = &verifier->row->tts_tid;
	ZmValue value = {0};
	Datum datum = slot_getattr(verifier->row, slot->attnum, &value.isnull);

	if (!value.isnull)
		value = zm_value_of_datum(slot->encoding, datum);

	for (int level = 0; level < verifier->height; level++)
	{
		const ZmFacts *facts = zm_reader_facts(verifier->reader,
											   (AttrNumber) slot->attnum,
											   zm_zone_of(extent, level));
		Tally *tally = &verifier->tallies[level][column];

		if (facts->exact)
			tally_value(verifier, tally, slot->encoding, &value, datum);
		if (tally->refused ||
			zm_summary_admits(&facts->summary, slot->encoding, &value))
			continue;
		tally->refused = true;
		report(verifier,
			   facts->block,
			   slot->attnum,
			   psprintf("summary at level %d in map page %u does not admit row (%u,%u)",
						level,
						facts->block,
						ItemPointerGetBlockNumber(tid),
						ItemPointerGetOffsetNumber(tid)),
			   NULL);
	}
}

static void
check_extent(Verifier *verifier, uint32 extent)
{
	while (!TupIsNull(verifier->row) &&
		   ItemPointerGetBlockNumber(&verifier->row->tts_tid) /
				   verifier->reader->extent_blocks ==
			   extent)
	{
		MemoryContext caller = MemoryContextSwitchTo(verifier->row_context);

		CHECK_FOR_INTERRUPTS();
		for (int column = 0; column < verifier->columns.count; column++)
			check_value(verifier, column, extent);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(verifier->row_context);
		table_scan_getnextslot(verifier->scan,
							   ForwardScanDirection,
							   verifier->row);
	}
}

/* Which figure of an exact entry disagrees with the rows, or NULL */
static const char *
wrong_figure(const ZmFacts *facts, ZmEncoding encoding, Tally *tally)
{
	const ZmSummary *summary = &facts->summary;
	ZmRange hull = zm_summary_hull(summary);
	bool has_value = zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE);
	int64 sum;

	if (facts->rows != tally->rows)
		return "row count";
	if (!zm_summary_has(summary, ZM_SUMMARY_KNOWN))
		return NULL;
	if (has_value != (tally->rows > tally->nulls) ||
		(zm_summary_has(summary, ZM_SUMMARY_COUNTED) &&
		 summary->nulls != tally->nulls))
		return "null count";
	if (zm_encoding_is_string(encoding) || !has_value)
		return NULL;
	if (!zm_summary_has(summary, ZM_SUMMARY_LOOSE) &&
		(hull.lo != tally->hull.lo || hull.hi != tally->hull.hi))
		return "min or max";
	if (zm_summary_has(summary, ZM_SUMMARY_SUMMED) &&
		!(zm_decimal_sum_to_scaled(&tally->sum, &sum) && sum == summary->sum &&
		  tally->sum.scale == summary->scale))
		return "sum";
	return NULL;
}

static void
check_figures(Verifier *verifier, ZmZone zone)
{
	for (int column = 0; column < verifier->columns.count; column++)
	{
		const ZmSlot *slot = &verifier->columns.slots[column];
		const ZmFacts *facts = zm_reader_facts(verifier->reader,
											   (AttrNumber) slot->attnum,
											   zone);
		Tally *tally = &verifier->tallies[zone.level][column];
		const char *figure = facts->exact ?
								 wrong_figure(facts, slot->encoding, tally) :
								 NULL;

		if (figure != NULL)
			report(verifier,
				   facts->block,
				   slot->attnum,
				   psprintf("exact entry at level %d in map page %u has the wrong %s",
							zone.level,
							facts->block,
							figure),
				   NULL);
		if (tally->sum.places != NULL)
			pfree(tally->sum.places);
	}
}

static void
check_zone(Verifier *verifier, ZmZone zone)
{
	for (int column = 0; column < verifier->columns.count; column++)
		verifier->tallies[zone.level][column] = (Tally){.hull = ZM_RANGE_EMPTY};

	if (zone.level == 0)
		check_extent(verifier, zone.index);
	for (int i = 0; i < ZM_FANOUT && zone.level > 0; i++)
	{
		if (zm_reader_extents_of(verifier->reader, zm_zone_child(zone, i)) > 0)
			check_zone(verifier, zm_zone_child(zone, i));
	}
	check_figures(verifier, zone);
}

static void
verify_table(FunctionCallInfo fcinfo, Relation table)
{
	Snapshot snapshot = GetActiveSnapshot();
	Verifier verifier = {.fcinfo = fcinfo, .context = CurrentMemoryContext};
	ZmReader *reader = zm_reader_open(table,
									  snapshot,
									  RelationGetNumberOfBlocks(table));

	verifier.reader = reader;
	if (zm_map_state_problem(reader->state) != NULL)
		report(&verifier,
			   ZM_META_BLOCK,
			   0,
			   zm_map_state_problem(reader->state),
			   zm_map_state_remedy(reader->state));
	if (reader->state != ZM_MAP_SOUND)
		return;
	zm_tree_walk(table, &reader->meta, true, check_link, &verifier);

	zm_columns_describe(RelationGetDescr(table), &verifier.columns);
	verifier.height = reader->meta.height;
	verifier.tallies = palloc((verifier.height + 1) *
							  sizeof(*verifier.tallies));
	verifier.row_context = AllocSetContextCreate(CurrentMemoryContext,
												 "zonemap verify row",
												 ALLOCSET_DEFAULT_SIZES);
	verifier.row = table_slot_create(table, NULL);
	verifier.scan = table_beginscan_strat(table, snapshot, 0, NULL, true, false);
	table_scan_getnextslot(verifier.scan, ForwardScanDirection, verifier.row);

	check_zone(&verifier, (ZmZone){verifier.height, 0});

	ExecDropSingleTupleTableSlot(verifier.row);
	table_endscan(verifier.scan);
}

Datum
zonemap_verify(PG_FUNCTION_ARGS)
{
	ZmTarget target = zm_target_begin(fcinfo, ZM_TO_INSPECT);

	InitMaterializedSRF(fcinfo, 0);
	while (zm_target_next(&target))
		verify_table(fcinfo, target.table);
	return (Datum) 0;
}
