/*
 * handler.c
 *	  The zonemap table access method: heap's, with a few callbacks wrapped.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_am.h"
#include "fmgr.h"

#include "am/handler.h"
#include "am/index.h"
#include "am/rewrite.h"
#include "am/seqscan.h"
#include "am/vacuum.h"
#include "am/write.h"

/* What heap assumes of a small table that has never been vacuumed */
#define HEAP_DEFAULT_PAGES 10

TableAmRoutine zm_routine;

/* TOAST is reached only through its index, and needs no map. */
static Oid
toast_am(Relation rel)
{
	return HEAP_TABLE_AM_OID;
}

/* Leave the metapage out, so that a small table gets the plans of a heap. */
static void
estimate_size(Relation rel, int32 *attr_widths, BlockNumber *pages,
			  double *tuples, double *allvisfrac)
{
	Form_pg_class form = rel->rd_rel;

	GetHeapamTableAmRoutine()->relation_estimate_size(rel,
													  attr_widths,
													  pages,
													  tuples,
													  allvisfrac);

	if (*pages <= 1 || (*pages == HEAP_DEFAULT_PAGES && form->reltuples < 0 &&
						!form->relhassubclass))
		return;

	if (form->reltuples >= 0 && form->relpages > 1)
		*tuples = form->reltuples / (form->relpages - 1.0) * (*pages - 1);
	else
		*tuples = *tuples / *pages * (*pages - 1);
	*tuples = rint(*tuples);
	(*pages)--;
	*allvisfrac = Min(Max(form->relallvisible - 1.0, 0) / *pages, 1);
}

void
zm_routine_init(void)
{
	zm_routine = *GetHeapamTableAmRoutine();
	zm_routine.scan_begin = zm_seqscan_begin;
	zm_routine.scan_getnextslot = zm_seqscan_next;
	zm_routine.tuple_insert = zm_tuple_insert;
	zm_routine.tuple_insert_speculative = zm_tuple_insert_speculative;
	zm_routine.multi_insert = zm_multi_insert;
	Assert(zm_routine.finish_bulk_insert == NULL);
	zm_routine.finish_bulk_insert = zm_finish_bulk_insert;
	zm_routine.tuple_delete = zm_tuple_delete;
	zm_routine.tuple_update = zm_tuple_update;
	zm_routine.relation_copy_for_cluster = zm_copy_for_cluster;
	zm_routine.relation_vacuum = zm_vacuum;
	zm_routine.index_build_range_scan = zm_index_build_range_scan;
	zm_routine.index_validate_scan = zm_index_validate_scan;
	zm_routine.relation_toast_am = toast_am;
	zm_routine.relation_estimate_size = estimate_size;
}

PG_FUNCTION_INFO_V1(zonemap_handler);

Datum
zonemap_handler(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(&zm_routine);
}
