/*
 * page.c
 *	  Finding a page's visible tuples, as heap_prepare_pagescan() does.
 *
 * The scan is bound by memory latency, so while this page's tuples are
 * visited, the same places in the next page are prefetched.  Pages of one
 * table are laid out much alike.  Only the tuple headers are prefetched here;
 * batch.c does the rest as it reads columns, which spreads the misses among
 * the work.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "pgstat.h"
#include "storage/predicate.h"

#include "scan/run.h"

#define CACHE_LINE 64
#define TLB_PAGE 4096
#define PREFETCHED_HEADER_LINES 6

static bool
is_visible(ZmRun *run, HeapTupleHeader header, ItemIdData item,
		   OffsetNumber offset, bool all_visible, bool serializable)
{
	HeapTupleData tuple = {.t_len = ItemIdGetLength(&item),
						   .t_tableOid = run->tuple.t_tableOid,
						   .t_data = header};
	bool visible;

	ItemPointerSet(&tuple.t_self, run->block, offset);
	visible = all_visible ||
			  HeapTupleSatisfiesVisibility(&tuple, run->snapshot, run->buffer);
	if (serializable)
		HeapCheckForSerializableConflictOut(visible,
											run->rel,
											&tuple,
											run->buffer,
											run->snapshot);
	else if (visible &&
			 (header->t_infomask & HEAP_XMIN_FROZEN) == HEAP_XMIN_COMMITTED)
		run->visible_xmin = HeapTupleHeaderGetRawXmin(header);
	return visible;
}

/* Neighbours tend to come from one transaction, and one verdict serves them. */
static inline bool
is_like_last_visible(const ZmRun *run, HeapTupleHeader header)
{
	const uint16 settled = HEAP_XMIN_COMMITTED | HEAP_XMAX_INVALID;

	return (header->t_infomask & settled) == settled &&
		   HeapTupleHeaderGetRawXmin(header) == run->visible_xmin;
}

static pg_attribute_always_inline void
collect(ZmRun *run, Page page, const char *ahead, bool all_visible,
		bool serializable)
{
	Size last = Min(PageGetMaxOffsetNumber(page), MaxHeapTuplesPerPage);
	ZmBatchFiller filler = zm_batch_begin(run->batch);

	for (Size offset = FirstOffsetNumber; offset <= last; offset++)
	{
		ItemIdData item = *PageGetItemId(page, offset);
		HeapTupleHeader header;

		if (unlikely(!ItemIdIsNormal(&item)))
			continue;
		header = (HeapTupleHeader) (page + ItemIdGetOffset(&item));
		__builtin_prefetch(ahead + ItemIdGetOffset(&item) + ZM_SHAPE_OFFSET);

		if ((!serializable &&
			 (all_visible || is_like_last_visible(run, header))) ||
			is_visible(run, header, item, offset, all_visible, serializable))
		{
			run->offsets[filler.nrows] = offset;
			zm_batch_add(&filler, header);
		}
	}
	zm_batch_finish(run->batch, filler);
}

/*
 * Get the next page ready to be prefetched.  A process maps shared buffers as
 * it first uses them, which a prefetch does not do.  It is dropped, and slowly:
 * without these loads, a new process takes twice as long over its first scan.
 */
static inline void
prepare_ahead(const char *ahead)
{
	for (const char *at = ahead; at < ahead + BLCKSZ;
		 at += TLB_PAGE - (uintptr_t) at % TLB_PAGE)
	{
		(void) *(const volatile char *) at;

		/* The page after is likely to be the next in memory. */
		__builtin_prefetch(at + BLCKSZ);
	}
	for (int i = 1; i < PREFETCHED_HEADER_LINES; i++)
		__builtin_prefetch(ahead + (Size) i * CACHE_LINE);
}

/* Fill the batch from run->buffer.  The pin keeps its tuples in place. */
void
zm_page_collect(ZmRun *run)
{
	Page page = run->page = BufferGetPage(run->buffer);
	const char *ahead = BufferIsValid(run->ahead) ? BufferGetPage(run->ahead) :
													page;
	bool all_visible;

	prepare_ahead(ahead);
	run->batch->ahead = ahead - page;
	heap_page_prune_opt(run->rel, run->buffer);
	LockBuffer(run->buffer, BUFFER_LOCK_SHARE);

	/* On a standby the flag can be ahead of the snapshot. */
	all_visible = PageIsAllVisible(page) && !run->snapshot->takenDuringRecovery;
	if (CheckForSerializableConflictOutNeeded(run->rel, run->snapshot))
		collect(run, page, ahead, all_visible, true);
	else if (all_visible)
		collect(run, page, ahead, true, false);
	else
		collect(run, page, ahead, false, false);
	LockBuffer(run->buffer, BUFFER_LOCK_UNLOCK);

	if (pgstat_should_count_relation(run->rel))
		zm_pgstat_returned(run->rel) += run->batch->nrows;
}
