/*
 * placement.c
 *	  Keeping new rows out of the small holes in old extents.
 *
 * After a vacuum, heap would put today's rows into every gap that a deleted row
 * has left, and a query for today would have to read all of those extents.  So
 * an extent's free space is hidden from the free space map while it is a small
 * share of the extent, which also caps what is wasted.
 *
 * Nothing is remembered.  An extent gains free space only by being written to,
 * and the vacuum that follows seals it and records its true free space again.
 */
#include "postgres.h"

#include "storage/freespace.h"

#include "am/placement.h"
#include "map/page.h"

/* Free space is hidden while it is less than one part in this many. */
#define HIDDEN_SHARE 10

static void
hide_if_small(Relation rel, BlockNumber first, uint32 extent_blocks)
{
	Size reserved = RelationGetTargetPageFreeSpace(rel,
												   HEAP_DEFAULT_FILLFACTOR);
	Size spaces[ZM_MAX_EXTENT_BLOCKS];
	Size usable = 0;

	for (uint32 i = 0; i < extent_blocks; i++)
	{
		spaces[i] = GetRecordedFreeSpace(rel, first + i);
		usable += spaces[i] - Min(spaces[i], reserved);
	}
	if (usable * HIDDEN_SHARE >= extent_blocks * (BLCKSZ - reserved))
		return;

	for (uint32 i = 0; i < extent_blocks; i++)
	{
		if (spaces[i] > reserved)
			RecordPageWithFreeSpace(rel, first + i, 0);
	}
}

/*
 * Visits every extent, because heap's vacuum also records the free space of
 * unchanged pages that it happens to read.
 */
void
zm_hide_small_holes(Relation rel)
{
	ZmMetaPage meta;
	uint32 extent_blocks;
	uint32 nextents;

	if (zm_map_copy(rel, &meta) != ZM_MAP_SOUND)
		return;
	extent_blocks = meta.id.extent_blocks;
	nextents = zm_extents_in(RelationGetNumberOfBlocks(rel), extent_blocks);

	/* The last extent is where new rows belong. */
	for (uint32 extent = 0; extent + 1 < nextents; extent++)
	{
		zm_vacuum_delay_point();
		hide_if_small(rel, extent * extent_blocks, extent_blocks);
	}
	FreeSpaceMapVacuum(rel);
}
