/*
 * memo.h
 *	  What a backend remembers about a table's map.
 */
#ifndef ZM_MEMO_H
#define ZM_MEMO_H

#include "utils/memutils.h"
#include "utils/rel.h"

#include "map/columns.h"

/* Kept in rd_amcache, which any heap or catalog call can free */
typedef struct ZmMemo
{
	bool has_metapage; /* see zm_has_metapage() */

	/* A writer's hints, which the metapage can vouch for */
	uint64 layout; /* the metapage's, when its slots matched "columns" */
	uint64 epoch;  /* the metapage's, when the next two were found */
	uint32 unknown_extent; /* all entries above it are unknown */
	uint32 inexact_extent; /* none of the entries above it is exact */
	Buffer meta_buffer;	   /* where the metapage was then */
	uint32 extent_blocks;  /* zero if there is no map */
	uint32 target_extent;  /* where heap last placed a tuple for us */
	uint32 extents_left;   /* by this backend, since its last load ended */
	ZmColumns columns;
} ZmMemo;

/* May read the catalogs. */
static inline ZmMemo *
zm_memo_of(Relation rel)
{
	if (unlikely(rel->rd_amcache == NULL))
	{
		ZmMemo memo = {.unknown_extent = ZM_NO_EXTENT,
					   .inexact_extent = ZM_NO_EXTENT,
					   .target_extent = ZM_NO_EXTENT};
		Size size;

		zm_columns_describe(RelationGetDescr(rel), &memo.columns);
		size = offsetof(ZmMemo, columns.slots) +
			   memo.columns.count * sizeof(ZmSlot);
		rel->rd_amcache = MemoryContextAlloc(CacheMemoryContext, size);
		memcpy(rel->rd_amcache, &memo, size);
	}
	return rel->rd_amcache;
}

#endif
