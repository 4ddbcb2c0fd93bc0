/*
 * extent.c
 *	  An extent's heap pages, held still for summarizing.
 *
 * See "Sealing" in README.md for why the pages stay pinned.  Nothing here needs
 * a map, so it also serves to predict what one would do for a heap table.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "storage/procarray.h"

#include "map/extent.h"

typedef struct Collector
{
	ZmExtent *extent;
	ZmBatchFiller filler;
	TransactionId horizon;
	TransactionId not_aborted; /* the last inserter found so */
} Collector;

/* With a tiny buffer pool, pinning an extent could fail a user's INSERT. */
bool
zm_extent_fits_in_buffers(Relation rel, uint32 extent_blocks)
{
	int pool = RelationUsesLocalBuffers(rel) ? num_temp_buffers : NBuffers;

	return (int) extent_blocks * 4 <= pool;
}

/*
 * Only these tuples are left out.  They must be, because a rolled-back ADD
 * COLUMN leaves tuples of another shape.  Other dead tuples must not be,
 * because a standby's snapshot may still see them.
 */
static bool
inserter_aborted(Collector *collector, HeapTupleHeader tuple)
{
	TransactionId xmin = HeapTupleHeaderGetRawXmin(tuple);

	if (HeapTupleHeaderXminCommitted(tuple))
		return false;
	if (HeapTupleHeaderXminInvalid(tuple) || !TransactionIdIsValid(xmin))
		return true;
	if (xmin == collector->not_aborted)
		return false;
	if (!TransactionIdIsCurrentTransactionId(xmin) &&
		!TransactionIdIsInProgress(xmin) && !TransactionIdDidCommit(xmin))
		return true;
	collector->not_aborted = xmin;
	return false;
}

static inline bool
never_deleted(HeapTupleHeader tuple)
{
	return (tuple->t_infomask & HEAP_XMAX_INVALID) ||
		   HEAP_XMAX_IS_LOCKED_ONLY(tuple->t_infomask);
}

static bool
visible_to_all(const Collector *collector, Buffer buffer, OffsetNumber offset)
{
	Page page = BufferGetPage(buffer);
	ItemId item = PageGetItemId(page, offset);
	HeapTupleData tuple = {.t_len = ItemIdGetLength(item),
						   .t_tableOid = RelationGetRelid(
							   collector->extent->rel),
						   .t_data = (HeapTupleHeader) PageGetItem(page, item)};

	ItemPointerSet(&tuple.t_self, BufferGetBlockNumber(buffer), offset);
	return HeapTupleSatisfiesVacuum(&tuple, collector->horizon, buffer) ==
			   HEAPTUPLE_LIVE &&
		   TransactionIdPrecedes(HeapTupleHeaderGetXmin(tuple.t_data),
								 collector->horizon);
}

/* Add one share-locked page's tuples to the batch. */
static void
collect_page(Collector *collector, ZmExtentPage *held)
{
	ZmExtent *extent = collector->extent;
	Page page = BufferGetPage(held->buffer);
	OffsetNumber last = Min(PageGetMaxOffsetNumber(page), MaxHeapTuplesPerPage);
	bool all_visible = PageIsAllVisible(page);
	int reserved = RelationGetTargetPageFreeSpace(extent->rel,
												  HEAP_DEFAULT_FILLFACTOR);
	int longest = 0;

	for (OffsetNumber offset = FirstOffsetNumber; offset <= last; offset++)
	{
		ItemId item = PageGetItemId(page, offset);
		HeapTupleHeader tuple;

		if (!ItemIdIsNormal(item))
			continue;
		longest = Max(longest, (int) ItemIdGetLength(item));
		tuple = (HeapTupleHeader) PageGetItem(page, item);
		if (inserter_aborted(collector, tuple))
			continue;
		zm_batch_add(&collector->filler, tuple);
		if (extent->settled && !all_visible)
			extent->settled = visible_to_all(collector, held->buffer, offset);
	}

	held->upper = ((PageHeader) page)->pd_upper;
	held->free_space = PageIsNew(page) ? BLCKSZ - SizeOfPageHeaderData :
										 PageGetHeapFreeSpace(page);
	if (!zm_page_is_map(page) && held->free_space > reserved + 2 * longest)
		extent->filling = true;
}

static int
count_pages(const ZmExtent *extent)
{
	BlockNumber nblocks = RelationGetNumberOfBlocks(extent->rel);

	return nblocks > extent->first ?
			   (int) Min(nblocks - extent->first, (uint32) extent->length) :
			   0;
}

/*
 * Pin an extent and collect its tuples.  It can be found settled only if a
 * horizon is given.  Allocates in the current memory context.
 */
ZmExtent *
zm_extent_open(Relation rel, uint32 index, uint32 extent_blocks,
			   TransactionId horizon, BufferAccessStrategy strategy)
{
	ZmExtent *extent = palloc0(sizeof(ZmExtent));
	Collector collector = {.extent = extent, .horizon = horizon};

	extent->rel = rel;
	extent->first = index * extent_blocks;
	extent->length = (int) extent_blocks;
	extent->npages = count_pages(extent);
	extent->settled = TransactionIdIsValid(horizon);
	extent->filling = extent->npages < extent->length;
	extent->batch = zm_batch_create(RelationGetDescr(rel),
									extent->npages * MaxHeapTuplesPerPage);
	collector.filler = zm_batch_begin(extent->batch);

	for (int i = 0; i < extent->npages; i++)
	{
		ZmExtentPage *held = &extent->pages[i];

		held->buffer = ReadBufferExtended(rel,
										  MAIN_FORKNUM,
										  extent->first + i,
										  RBM_NORMAL,
										  strategy);
		LockBuffer(held->buffer, BUFFER_LOCK_SHARE);
		collect_page(&collector, held);
		LockBuffer(held->buffer, BUFFER_LOCK_UNLOCK);
	}

	zm_batch_finish(extent->batch, collector.filler);
	extent->rows = palloc(extent->batch->nrows * sizeof(ZmRow));
	extent->valued = palloc(extent->batch->nrows * sizeof(ZmRow));
	for (int i = 0; i < extent->batch->nrows; i++)
		extent->rows[i] = (ZmRow) i;
	return extent;
}

/* Fastest when the columns are taken in order. */
void
zm_extent_summarize(ZmExtent *extent, const ZmSlot *column, ZmSummary *summary)
{
	ZmBatch *batch = extent->batch;
	int n = zm_batch_locate_values(batch,
								   (AttrNumber) column->attnum,
								   extent->rows,
								   batch->nrows,
								   extent->valued);

	zm_summary_of_values(summary,
						 column->encoding,
						 batch->stored,
						 n,
						 batch->nrows - n,
						 extent->settled,
						 batch->keys);
}

/*
 * With the map locked exclusively: is the extent still free of new tuples?
 * Also clears "settled" if one has been deleted.  The pages are not locked.
 */
bool
zm_extent_recheck(ZmExtent *extent)
{
	if (extent->npages < extent->length &&
		count_pages(extent) != extent->npages)
		return false;

	for (int i = 0; i < extent->npages; i++)
	{
		Page page = BufferGetPage(extent->pages[i].buffer);

		if (((PageHeader) page)->pd_upper != extent->pages[i].upper)
			return false;
	}
	for (int i = 0; i < extent->batch->nrows && extent->settled; i++)
		extent->settled = never_deleted(extent->batch->tuples[i]);
	return true;
}

void
zm_extent_close(ZmExtent *extent)
{
	for (int i = 0; i < extent->npages; i++)
		ReleaseBuffer(extent->pages[i].buffer);
}
