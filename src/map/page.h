/*
 * page.h
 *	  Map pages: creating, checking, locking and logging them.
 */
#ifndef ZM_PAGE_H
#define ZM_PAGE_H

#include "access/generic_xlog.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "map/format.h"

/* A table's map, with the metapage locked */
typedef struct ZmMap
{
	Relation rel;
	Buffer buffer;
	const ZmMetaPage *meta;
} ZmMap;

typedef enum ZmMapState
{
	ZM_MAP_SOUND,
	ZM_MAP_EMPTY,  /* the table has no pages yet */
	ZM_MAP_ABSENT, /* block 0 is a heap page */
	ZM_MAP_DAMAGED /* block 0 is a map page, but not a metapage we can read */
} ZmMapState;

extern void zm_map_create(Relation rel, int ncolumns, bool replace_damaged);
extern ZmMapState zm_map_lock(ZmMap *map, Relation rel, int mode);
extern bool zm_has_metapage(Relation rel);
extern void zm_map_unlock(ZmMap *map);
extern bool zm_map_is_at_epoch(Relation rel, Buffer recent, uint64 epoch);
extern ZmMapState zm_map_copy(Relation rel, ZmMetaPage *copy);
extern uint32 zm_extent_blocks_for(int ncolumns);

extern Buffer zm_node_pin(Relation rel, BlockNumber block, ZmPageId id);
extern Buffer zm_node_create(Relation rel, ZmPageId id,
							 BlockNumber first_child);
extern void *zm_page_edit(Relation rel, Buffer buffer,
						  GenericXLogState **state);

static inline bool
zm_page_is_map(Page page)
{
	return ((PageHeader) page)->pd_special == ZM_SPECIAL_OFFSET;
}

static inline const ZmNodePage *
zm_node_in(Buffer buffer)
{
	return (const ZmNodePage *) (BufferGetPage(buffer) + ZM_SPECIAL_OFFSET);
}

/* The identity of the node that holds a zone's entry */
static inline ZmPageId
zm_node_id(const ZmMetaPage *meta, int group, ZmZone zone)
{
	return (ZmPageId){ZM_MAGIC,
					  ZM_FORMAT_VERSION,
					  ZM_PAGE_NODE,
					  meta->id.extent_blocks,
					  (uint8) group,
					  (uint8) zone.level,
					  zone.index / ZM_FANOUT};
}

/* Is the tree tall enough to have an entry for this zone? */
static inline bool
zm_meta_reaches(const ZmMetaPage *meta, ZmZone zone)
{
	return zone.level < meta->height &&
		   zm_zone_first(zone) < zm_zone_span(meta->height);
}

#endif
