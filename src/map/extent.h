/*
 * extent.h
 *	  An extent's heap pages, held still for summarizing.
 */
#ifndef ZM_EXTENT_H
#define ZM_EXTENT_H

#include "key/batch.h"
#include "map/page.h"

typedef struct ZmExtentPage
{
	Buffer buffer;
	LocationIndex upper; /* pd_upper when the page was read */
	uint16 free_space;
} ZmExtentPage;

typedef struct ZmExtent
{
	Relation rel;
	BlockNumber first;
	int length;		/* blocks in a whole extent */
	int npages;		/* how many of them exist */
	bool settled;	/* every tuple is visible to everyone */
	bool filling;	/* some page looks like an inserter's target */
	ZmBatch *batch; /* all tuples that any snapshot might see */
	ZmRow *rows;	/* selects them all */
	ZmRow *valued;
	ZmExtentPage pages[ZM_MAX_EXTENT_BLOCKS];
} ZmExtent;

extern bool zm_extent_fits_in_buffers(Relation rel, uint32 extent_blocks);
extern ZmExtent *zm_extent_open(Relation rel, uint32 index,
								uint32 extent_blocks, TransactionId horizon,
								BufferAccessStrategy strategy);
extern void zm_extent_summarize(ZmExtent *extent, const ZmSlot *column,
								ZmSummary *summary);
extern bool zm_extent_recheck(ZmExtent *extent);
extern void zm_extent_close(ZmExtent *extent);

#endif
