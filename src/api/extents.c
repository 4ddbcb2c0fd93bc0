/*
 * extents.c
 *	  zonemap_extents() and zonemap_size(): the map as it is stored.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "api/target.h"
#include "map/reader.h"
#include "map/tree.h"

PG_FUNCTION_INFO_V1(zonemap_extents);
PG_FUNCTION_INFO_V1(zonemap_size);

/* The columns of zonemap_extents() */
enum
{
	OUT_RELATION,
	OUT_EXTENT,
	OUT_FIRST_BLOCK,
	OUT_LAST_BLOCK,
	OUT_STATE,
	OUT_MIN,
	OUT_MAX,
	OUT_MIN_EXACT,
	OUT_MAX_EXACT,
	OUT_HAS_NULLS,
	OUT_HAS_VALUES,
	OUT_ROWS,
	OUT_COUNT
};

/* A bound as the column's type prints it; no text means that there is none. */
typedef struct Bound
{
	char *text;
	bool exact;
} Bound;

static char *
print_datum(Oid type, Datum value)
{
	Oid output;
	bool varlena;

	getTypeOutputInfo(type, &output, &varlena);
	return OidOutputFunctionCall(output, value);
}

static Bound
print_key(Oid typid, const ZmSummary *summary, bool upper)
{
	const ZmType *type = zm_type_lookup(typid);
	ZmRange hull = zm_summary_hull(summary);
	int64 key = upper ? hull.hi : hull.lo;
	bool exact = zm_key_is_exact(type->encoding, key);

	if (zm_summary_has(summary, ZM_SUMMARY_LOOSE) &&
		key == (upper ? PG_INT64_MAX : PG_INT64_MIN))
		return (Bound){0};

	/* Only on a damaged page */
	if ((type->oid == TIMESTAMPOID || type->oid == TIMESTAMPTZOID) &&
		!IS_VALID_TIMESTAMP(key) && !TIMESTAMP_NOT_FINITE(key))
		return (Bound){0};

	/* An enum's bounds are OIDs, which need not be in the labels' order. */
	if (type->oid == ANYENUMOID)
	{
		if (!SearchSysCacheExists1(ENUMOID, ObjectIdGetDatum((Oid) key)))
			return (Bound){0};
		exact = hull.lo == hull.hi;
	}
	return (
		Bound){print_datum(typid, zm_datum_of_key(type->encoding, key, upper)),
			   exact};
}

/* A string that ends within the stored bytes is followed by a zero there. */
static Bound
print_string(Oid typid, const ZmSummary *summary, bool upper)
{
	int shared = Min(summary->shared, ZM_BOUND_BYTES);
	int stored = shared + (ZM_BOUND_BYTES - shared) / 2;
	bool single = zm_summary_has(summary, ZM_SUMMARY_SINGLE);
	ZmStringBounds bounds;
	const char *bytes = (const char *) (upper ? bounds.max : bounds.min);
	int length;

	zm_summary_string_bounds(summary, &bounds);
	if (zm_summary_has(summary, ZM_SUMMARY_LOOSE) &&
		bytes[0] == (char) (upper ? 0xFF : 0))
		return (Bound){0};

	if (zm_type_lookup(typid)->oid == BYTEAOID)
	{
		length = single ? zm_summary_single_string(summary).length : stored;
		while (!single && length > 0 && bytes[length - 1] == 0)
			length--;
		return (
			Bound){print_datum(typid,
							   PointerGetDatum(
								   cstring_to_text_with_len(bytes, length))),
				   single};
	}

	length = pg_encoding_verifymbstr(GetDatabaseEncoding(),
									 bytes,
									 (int) strnlen(bytes, stored));
	return (Bound){pnstrdup(bytes, length),
				   single || (length < stored && bytes[length] == 0)};
}

static const char *
state_name(const ZmFacts *facts)
{
	if (!zm_summary_has(&facts->summary, ZM_SUMMARY_KNOWN))
		return "unknown";
	if (facts->exact)
		return "exact";
	return facts->widened ? "widened" : "sealed";
}

static void
return_extent(FunctionCallInfo fcinfo, ZmReader *reader,
			  Form_pg_attribute column, uint32 extent)
{
	const ZmFacts *facts = zm_reader_facts(reader,
										   column->attnum,
										   (ZmZone){0, extent});
	const ZmSummary *summary = &facts->summary;
	bool known = zm_summary_has(summary, ZM_SUMMARY_KNOWN);
	bool nulls[OUT_COUNT] = {[OUT_HAS_NULLS] = !known,
							 [OUT_HAS_VALUES] = !known,
							 [OUT_ROWS] = !facts->exact};
	Datum values[OUT_COUNT] = {
		[OUT_RELATION] = ObjectIdGetDatum(RelationGetRelid(reader->rel)),
		[OUT_EXTENT] = Int64GetDatum(extent),
		[OUT_FIRST_BLOCK] = Int64GetDatum(zm_reader_block_of(reader, extent)),
		[OUT_LAST_BLOCK] = Int64GetDatum(
			zm_reader_block_of(reader, extent + 1) - 1),
		[OUT_STATE] = CStringGetTextDatum(state_name(facts)),
		[OUT_HAS_NULLS] = BoolGetDatum(
			zm_summary_has(summary, ZM_SUMMARY_HAS_NULL)),
		[OUT_HAS_VALUES] = BoolGetDatum(
			zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE)),
		[OUT_ROWS] = Int64GetDatum((int64) facts->rows),
	};

	for (int upper = 0; upper <= 1; upper++)
	{
		Bound bound = {0};

		if (known && zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE))
			bound = zm_encoding_is_string(
						zm_type_lookup(column->atttypid)->encoding) ?
						print_string(column->atttypid, summary, upper) :
						print_key(column->atttypid, summary, upper);
		values[OUT_MIN + upper] = bound.text ? CStringGetTextDatum(bound.text) :
											   0;
		values[OUT_MIN_EXACT + upper] = BoolGetDatum(bound.exact);
		nulls[OUT_MIN + upper] = bound.text == NULL;
		nulls[OUT_MIN_EXACT + upper] = !known ||
									   !zm_summary_has(summary,
													   ZM_SUMMARY_HAS_VALUE);
	}
	zm_return_row(fcinfo, values, nulls);
}

static void
return_extents(FunctionCallInfo fcinfo, Relation table, const char *name)
{
	ZmReader *reader = zm_reader_open(table,
									  NULL,
									  RelationGetNumberOfBlocks(table));
	Form_pg_attribute column =
		TupleDescAttr(RelationGetDescr(table),
					  zm_column_number(RelationGetRelid(table), name) - 1);
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext,
												  "zonemap extent",
												  ALLOCSET_SMALL_SIZES);

	if (zm_type_lookup(column->atttypid) == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("column \"%s\" is not mapped, because type %s is not supported",
						name,
						format_type_be(column->atttypid)),
				 errhint("zonemap_columns() lists the mapped columns.")));

	for (uint32 extent = 0; extent < reader->nextents; extent++)
	{
		MemoryContext caller = MemoryContextSwitchTo(context);

		CHECK_FOR_INTERRUPTS();
		return_extent(fcinfo, reader, column, extent);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(context);
	}
}

Datum
zonemap_extents(PG_FUNCTION_ARGS)
{
	ZmTarget target = zm_target_begin(fcinfo, ZM_TO_INSPECT);
	const char *name = NameStr(*PG_GETARG_NAME(1));

	zm_column_number(target.relid, name);
	zm_require_no_row_security(target.relid);
	if (!zm_may_see_column(target.relid, name))
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				 errmsg("permission denied for column \"%s\" of table \"%s\"",
						name,
						get_rel_name(target.relid)),
				 errhint(
					 "Ask the table's owner for the SELECT privilege on the column.")));

	InitMaterializedSRF(fcinfo, 0);
	while (zm_target_next(&target))
		return_extents(fcinfo, target.table, name);
	return (Datum) 0;
}

static void
count_page(const ZmLink *link, void *pages)
{
	*(int64 *) pages += !link->broken;
}

Datum
zonemap_size(PG_FUNCTION_ARGS)
{
	ZmTarget target = zm_target_begin(fcinfo, ZM_TO_INSPECT);
	int64 pages = 0;

	while (zm_target_next(&target))
	{
		ZmMetaPage meta;

		pages += zm_map_copy(target.table, &meta) == ZM_MAP_SOUND;
		zm_tree_walk(target.table, &meta, false, count_page, &pages);
	}
	PG_RETURN_INT64(pages * BLCKSZ);
}
