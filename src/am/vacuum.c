/*
 * vacuum.c
 *	  The callback that vacuums: heap's vacuum, then the map's.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "storage/procarray.h"

#include "am/placement.h"
#include "am/vacuum.h"
#include "map/summarize.h"
#include "map/tree.h"

typedef enum PageFate
{
	PAGE_IS_MAP,
	PAGE_EMPTIES,
	PAGE_STAYS
} PageFate;

static PageFate
predict_page(Relation rel, BlockNumber block, TransactionId horizon,
			 BufferAccessStrategy strategy)
{
	Buffer buffer =
		ReadBufferExtended(rel, MAIN_FORKNUM, block, RBM_NORMAL, strategy);
	Page page = BufferGetPage(buffer);
	PageFate fate;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	fate = zm_page_is_map(page) ? PAGE_IS_MAP : PAGE_EMPTIES;
	for (OffsetNumber offset = PageGetMaxOffsetNumber(page);
		 offset >= FirstOffsetNumber && fate != PAGE_STAYS;
		 offset--)
	{
		ItemId item = PageGetItemId(page, offset);
		HeapTupleData tuple = {.t_tableOid = RelationGetRelid(rel)};

		if (!ItemIdIsNormal(item))
			continue;
		tuple.t_len = ItemIdGetLength(item);
		tuple.t_data = (HeapTupleHeader) PageGetItem(page, item);
		ItemPointerSet(&tuple.t_self, block, offset);
		if (HeapTupleSatisfiesVacuum(&tuple, horizon, buffer) != HEAPTUPLE_DEAD)
			fate = PAGE_STAYS;
	}
	UnlockReleaseBuffer(buffer);
	return fate;
}

/*
 * Heap takes trailing map pages for empty ones, and after a rewrite they are
 * all at the end.  Cutting them off only to make them again would cost every
 * vacuum an exclusive lock and a read of the whole table.  So truncate only if
 * that frees more heap pages than it costs map pages.
 */
static bool
truncation_pays(Relation rel, BufferAccessStrategy strategy)
{
	BlockNumber nblocks = RelationGetNumberOfBlocks(rel);
	TransactionId horizon = GetOldestNonRemovableTransactionId(rel);
	BlockNumber map_pages = 0;
	BlockNumber freed = 0;

	for (BlockNumber block = nblocks; block > ZM_META_BLOCK + 1; block--)
	{
		PageFate fate = predict_page(rel, block - 1, horizon, strategy);

		if (fate == PAGE_STAYS)
			return freed > map_pages;
		map_pages += fate == PAGE_IS_MAP;
		freed += fate == PAGE_EMPTIES;

		/* No more than about 2% of the pages can be the map's. */
		if (freed > map_pages + nblocks / 32)
			break;
		zm_vacuum_delay_point();
	}
	return true;
}

void
zm_vacuum(Relation rel, VacuumParams *params, BufferAccessStrategy strategy)
{
	VacuumParams heap_params = *params;
	uint64 sealed = 0;
	ZmMapState state;

	if (params->truncate == VACOPTVALUE_ENABLED &&
		truncation_pays(rel, strategy))
		zm_tree_expect_truncation(rel);
	else
		heap_params.truncate = VACOPTVALUE_DISABLED;

	GetHeapamTableAmRoutine()->relation_vacuum(rel, &heap_params, strategy);
	if (zm_vacuum_in_failsafe(rel))
		return;

	state = zm_map_summarize(rel,
							 false,
							 GetOldestNonRemovableTransactionId(rel),
							 strategy,
							 &sealed);
	zm_report_map_state(rel, state, WARNING);
	zm_hide_small_holes(rel);

	ereport(params->options & VACOPT_VERBOSE ? INFO : DEBUG2,
			(errmsg("zonemap of \"%s\": summarized %llu extents",
					RelationGetRelationName(rel),
					(unsigned long long) sealed)));
}
