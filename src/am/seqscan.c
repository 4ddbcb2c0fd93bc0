/*
 * seqscan.c
 *	  Core's sequential scans, spared the metapage.
 *
 * To heap it is one more empty page, but that adds a tenth to a query over many
 * partitions of one page each.
 */
#include "postgres.h"

#include "access/heapam.h"

#include "am/seqscan.h"
#include "map/page.h"

TableScanDesc
zm_seqscan_begin(Relation rel, Snapshot snapshot, int nkeys, ScanKey keys,
				 ParallelTableScanDesc parallel, uint32 flags)
{
	TableScanDesc scan =
		heap_beginscan(rel, snapshot, nkeys, keys, parallel, flags);
	BlockNumber nblocks = ((HeapScanDesc) scan)->rs_nblocks;

	if (flags & SO_TYPE_SEQSCAN && parallel == NULL &&
		!(scan->rs_flags & SO_ALLOW_SYNC) && nblocks > 1 &&
		nblocks <= ZM_MIN_EXTENT_BLOCKS && zm_has_metapage(rel))
		heap_setscanlimits(scan, ZM_META_BLOCK + 1, nblocks - 1);
	return scan;
}

/*
 * Heap counts a scan's limit down whichever way it goes, so drop it at a turn.
 */
bool
zm_seqscan_next(TableScanDesc scan, ScanDirection direction,
				TupleTableSlot *slot)
{
	if (unlikely(ScanDirectionIsBackward(direction)))
	{
		((HeapScanDesc) scan)->rs_startblock = 0;
		((HeapScanDesc) scan)->rs_numblocks = InvalidBlockNumber;
	}
	return heap_getnextslot(scan, direction, slot);
}
