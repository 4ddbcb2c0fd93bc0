/*
 * order.c
 *	  An order for a table's rows: by columns, or along a Hilbert curve.
 *
 * The curve runs over the columns' ranks, not their values, so skew does not
 * matter and any sortable type will do.  Ranks come from exact quantiles, which
 * do not depend on where the rows lie, so a groomed table is found in order.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/tuplesort.h"
#include "utils/typcache.h"

#include "am/order.h"
#include "compat/compat.h"
#include "key/hilbert.h"

#define NRANKS (1 << ZM_HILBERT_BITS)

/* Longer values are not kept as quantiles, which bounds their memory. */
#define MAX_QUANTILE_BYTES 256

typedef struct ZmAxis
{
	SortSupportData compare;
	uint32 null_rank;
	int count;
	Datum values[NRANKS]; /* ascending and distinct */
	uint16 ranks[NRANKS]; /* the middle one of those that each value fills */
} ZmAxis;

static void
prepare_comparison(SortSupport compare, const ZmOrder *order, int key)
{
	memset(compare, 0, sizeof(SortSupportData));
	compare->ssup_cxt = CurrentMemoryContext;
	compare->ssup_collation = order->collations[key];
	PrepareSortSupportFromOrderingOp(order->operators[key], compare);
}

static TableScanDesc
begin_scan(Relation rel)
{
	return table_beginscan_strat(rel, GetActiveSnapshot(), 0, NULL, true, false);
}

static Tuplesortstate *
sort_column(Relation rel, const ZmOrder *order, int column, uint64 *nrows)
{
	TableScanDesc scan = begin_scan(rel);
	TupleTableSlot *row = table_slot_create(rel, NULL);
	Tuplesortstate *sort = tuplesort_begin_datum(order->types[column],
												 order->operators[column],
												 order->collations[column],
												 false,
												 maintenance_work_mem,
												 NULL,
												 TUPLESORT_NONE);

	for (*nrows = 0; table_scan_getnextslot(scan, ForwardScanDirection, row);
		 ++*nrows)
	{
		bool isnull;
		Datum value = slot_getattr(row, order->columns[column], &isnull);

		CHECK_FOR_INTERRUPTS();
		tuplesort_putdatum(sort, value, isnull);
	}
	ExecDropSingleTupleTableSlot(row);
	table_endscan(scan);
	tuplesort_performsort(sort);
	return sort;
}

static void
find_quantiles(Relation rel, const ZmOrder *order, int column, ZmAxis *axis)
{
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(rel),
												order->columns[column] - 1);
	uint64 nrows;
	uint64 taken = 0;
	Tuplesortstate *sort = sort_column(rel, order, column, &nrows);
	uint32 run_start = 0;
	uint32 rank;

	prepare_comparison(&axis->compare, order, column);
	for (rank = 0; rank < NRANKS && nrows > 0; rank++)
	{
		uint64 position = rank * nrows / NRANKS;
		Datum value;
		bool isnull;

		if (position < taken)
			continue;
		tuplesort_skiptuples(sort, (int64) (position - taken), true);
		zm_tuplesort_next_datum(sort, &value, &isnull);
		taken = position + 1;
		if (isnull)
			break;

		if (axis->count > 0 &&
			ApplySortComparator(value,
								false,
								axis->values[axis->count - 1],
								false,
								&axis->compare) == 0)
			axis->ranks[axis->count - 1] = (uint16) ((run_start + rank) / 2);
		else if (datumGetSize(value, attribute->attbyval, attribute->attlen) <=
				 MAX_QUANTILE_BYTES)
		{
			run_start = rank;
			axis->ranks[axis->count] = (uint16) rank;
			axis->values[axis->count++] = value;
			continue;
		}
		if (!attribute->attbyval)
			pfree(DatumGetPointer(value));
	}
	axis->null_rank = (rank + NRANKS - 1) / 2;
	tuplesort_end(sort);
}

static uint32
rank_of(ZmAxis *axis, Datum value, bool isnull)
{
	int low = 0;
	int high = axis->count;

	if (isnull)
		return axis->null_rank;
	while (low < high)
	{
		int middle = (low + high) / 2;

		if (ApplySortComparator(axis->values[middle],
								false,
								value,
								false,
								&axis->compare) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low > 0 ? axis->ranks[low - 1] : 0;
}

/* An interleaved order reads the table, under the active snapshot. */
ZmOrder *
zm_order_create(Relation rel, AttrNumber *columns, int ncolumns,
				bool interleaved)
{
	ZmOrder *order = palloc0(sizeof(ZmOrder));

	order->nkeys = order->ncolumns = ncolumns;
	order->columns = columns;
	order->types = palloc(ncolumns * sizeof(Oid));
	order->operators = palloc(ncolumns * sizeof(Oid));
	order->collations = palloc(ncolumns * sizeof(Oid));

	for (int i = 0; i < ncolumns; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(rel),
													columns[i] - 1);

		order->types[i] = attribute->atttypid;
		order->collations[i] = attribute->attcollation;
		order->operators[i] =
			lookup_type_cache(attribute->atttypid, TYPECACHE_LT_OPR)->lt_opr;
		if (!OidIsValid(order->operators[i]))
			ereport(ERROR,
					(errcode(ERRCODE_UNDEFINED_FUNCTION),
					 errmsg("cannot order by column \"%s\" of type %s",
							NameStr(attribute->attname),
							format_type_be(attribute->atttypid)),
					 errhint(
						 "Choose a column whose type has a default B-tree operator class.")));
	}

	if (interleaved)
	{
		order->axes = palloc0(ncolumns * sizeof(ZmAxis));
		for (int i = 0; i < ncolumns; i++)
			find_quantiles(rel, order, i, &order->axes[i]);
		order->nkeys = 1;
		order->types[0] = INT8OID;
		order->operators[0] = Int8LessOperator;
		order->collations[0] = InvalidOid;
	}
	return order;
}

/* Compute a row's sort keys, which may point into the row. */
void
zm_order_keys(const ZmOrder *order, TupleTableSlot *row, Datum *keys,
			  bool *nulls)
{
	uint32 point[ZM_HILBERT_MAX_AXES];

	for (int i = 0; i < order->ncolumns; i++)
	{
		bool isnull;
		Datum value = slot_getattr(row, order->columns[i], &isnull);

		if (order->axes != NULL)
			point[i] = rank_of(&order->axes[i], value, isnull);
		else
		{
			keys[i] = value;
			nulls[i] = isnull;
		}
	}
	if (order->axes != NULL)
	{
		keys[0] = Int64GetDatum(zm_hilbert_index(point, order->ncolumns));
		nulls[0] = false;
	}
}

/* Do the rows of the active snapshot lie in this order? */
bool
zm_table_is_in_order(Relation rel, const ZmOrder *order)
{
	TableScanDesc scan = begin_scan(rel);
	SortSupport compare = palloc(order->nkeys * sizeof(SortSupportData));
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext,
												  "zonemap order",
												  ALLOCSET_DEFAULT_SIZES);
	TupleTableSlot *rows[2];
	Datum *keys[2];
	bool *nulls[2];
	int sign = 0;

	for (int i = 0; i < order->nkeys; i++)
		prepare_comparison(&compare[i], order, i);
	for (int i = 0; i < 2; i++)
	{
		rows[i] = table_slot_create(rel, NULL);
		keys[i] = palloc(order->nkeys * sizeof(Datum));
		nulls[i] = palloc(order->nkeys * sizeof(bool));
	}

	/* The two slots take turns, each keeping its own page pinned. */
	for (uint64 n = 0;
		 sign <= 0 &&
		 table_scan_getnextslot(scan, ForwardScanDirection, rows[n % 2]);
		 n++)
	{
		MemoryContext caller = MemoryContextSwitchTo(context);
		int now = (int) (n % 2);

		CHECK_FOR_INTERRUPTS();
		zm_order_keys(order, rows[now], keys[now], nulls[now]);
		sign = 0;
		for (int i = 0; i < order->nkeys && sign == 0 && n > 0; i++)
			sign = ApplySortComparator(keys[!now][i],
									   nulls[!now][i],
									   keys[now][i],
									   nulls[now][i],
									   &compare[i]);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(context);
	}

	ExecDropSingleTupleTableSlot(rows[0]);
	ExecDropSingleTupleTableSlot(rows[1]);
	table_endscan(scan);
	MemoryContextDelete(context);
	return sign <= 0;
}
