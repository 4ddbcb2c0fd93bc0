/*
 * page.c
 *	  Map pages: creating, checking, locking and logging them.
 *
 * Every change is one generic WAL record on one page.  A new node is logged
 * before the pointer to it, so a crash can only leak it.
 */
#include "postgres.h"

#include "common/pg_prng.h"
#include "storage/lmgr.h"
#include "storage/smgr.h"

#include "compat/compat.h"
#include "map/memo.h"
#include "map/page.h"

/* The size that smgr remembers can be too small, but never too large. */
static bool
block_exists(Relation rel, BlockNumber block)
{
	BlockNumber known = RelationGetSmgr(rel)->smgr_cached_nblocks[MAIN_FORKNUM];

	return (known != InvalidBlockNumber && block < known) ||
		   block < RelationGetNumberOfBlocks(rel);
}

/* Overwrite an exclusively locked page. */
static void
format_page(Relation rel, Buffer buffer, const void *content, Size size)
{
	GenericXLogState *state = GenericXLogStart(rel);
	Page page = GenericXLogRegisterBuffer(state,
										  buffer,
										  GENERIC_XLOG_FULL_IMAGE);
	bool all_visible = PageIsAllVisible(page);

	PageInit(page, BLCKSZ, BLCKSZ - ZM_SPECIAL_OFFSET);
	if (all_visible)
		PageSetAllVisible(page); /* the visibility map's bit is set too */
	memcpy(page + ZM_SPECIAL_OFFSET, content, size);
	GenericXLogFinish(state);
}

/*
 * Start to change an exclusively locked map page.  Returns a copy of its
 * content, which GenericXLogFinish(*state) makes real.
 */
void *
zm_page_edit(Relation rel, Buffer buffer, GenericXLogState **state)
{
	*state = GenericXLogStart(rel);
	return GenericXLogRegisterBuffer(*state, buffer, 0) + ZM_SPECIAL_OFFSET;
}

static ZmMapState
examine_metapage(Page page)
{
	const ZmMetaPage *meta = (const ZmMetaPage *) (page + ZM_SPECIAL_OFFSET);

	if (!zm_page_is_map(page))
		return PageIsNew(page) ? ZM_MAP_EMPTY : ZM_MAP_ABSENT;

	if (meta->id.magic != ZM_MAGIC || meta->id.version != ZM_FORMAT_VERSION ||
		meta->id.kind != ZM_PAGE_META ||
		meta->id.extent_blocks < ZM_MIN_EXTENT_BLOCKS ||
		meta->id.extent_blocks > ZM_MAX_EXTENT_BLOCKS || meta->ngroups < 1 ||
		meta->ngroups > ZM_MAX_GROUPS || meta->height < 1 ||
		meta->height > ZM_MAX_HEIGHT)
		return ZM_MAP_DAMAGED;
	return ZM_MAP_SOUND;
}

uint32
zm_extent_blocks_for(int ncolumns)
{
	int ngroups = (ncolumns + ZM_GROUP_COLUMNS - 1) / ZM_GROUP_COLUMNS;

	return Max(ZM_MIN_EXTENT_BLOCKS, ngroups * ZM_EXTENT_BLOCKS_PER_GROUP);
}

/*
 * Give the table a metapage if block 0 is still to be had.  It can exist and be
 * zero after a crash, or while another backend is on its way through here.
 */
void
zm_map_create(Relation rel, int ncolumns, bool replace_damaged)
{
	Buffer buffer;
	ZmMapState state;

	if (!block_exists(rel, ZM_META_BLOCK))
	{
		LockRelationForExtension(rel, ExclusiveLock);
		if (!block_exists(rel, ZM_META_BLOCK))
			UnlockReleaseBuffer(zm_extend_relation(rel));
		UnlockRelationForExtension(rel, ExclusiveLock);
	}

	buffer = ReadBuffer(rel, ZM_META_BLOCK);
	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	state = examine_metapage(BufferGetPage(buffer));
	if (state == ZM_MAP_EMPTY || (state == ZM_MAP_DAMAGED && replace_damaged))
	{
		/* A random epoch matches none that a writer remembers of an old map. */
		uint64 epoch = pg_prng_uint64(&pg_global_prng_state);
		ZmMetaPage meta = {.id = {.magic = ZM_MAGIC,
								  .version = ZM_FORMAT_VERSION,
								  .kind = ZM_PAGE_META,
								  .extent_blocks = (uint16)
									  zm_extent_blocks_for(ncolumns)},
						   .epoch = epoch,
						   .layout = epoch,
						   .ngroups = 1,
						   .height = 1};

		format_page(rel, buffer, &meta, sizeof(meta));
	}
	UnlockReleaseBuffer(buffer);
}

/* Take the map lock.  It is held on return only if the map is sound. */
ZmMapState
zm_map_lock(ZmMap *map, Relation rel, int mode)
{
	ZmMapState state;

	if (!block_exists(rel, ZM_META_BLOCK))
		return ZM_MAP_EMPTY;

	map->rel = rel;
	map->buffer = ReadBuffer(rel, ZM_META_BLOCK);
	map->meta = (ZmMetaPage *) (BufferGetPage(map->buffer) + ZM_SPECIAL_OFFSET);
	LockBuffer(map->buffer, mode);
	state = examine_metapage(BufferGetPage(map->buffer));
	if (state != ZM_MAP_SOUND)
		zm_map_unlock(map);
	return state;
}

void
zm_map_unlock(ZmMap *map)
{
	UnlockReleaseBuffer(map->buffer);
	map->meta = NULL;
}

/*
 * Is the metapage still in this buffer, and at this epoch?  Takes no lock; see
 * "Writers" in README.md.
 */
bool
zm_map_is_at_epoch(Relation rel, Buffer recent, uint64 epoch)
{
	const volatile ZmMetaPage *meta;
	bool same;

	/* Pinning is a memory barrier, as was unlocking the heap page. */
	if (!ReadRecentBuffer(zm_relation_locator(rel),
						  MAIN_FORKNUM,
						  ZM_META_BLOCK,
						  recent))
		return false;
	meta = (ZmMetaPage *) (BufferGetPage(recent) + ZM_SPECIAL_OFFSET);
	same = meta->epoch == epoch;
	ReleaseBuffer(recent);
	return same;
}

/*
 * Is block 0, which exists, a map page and so free of tuples?  Takes no lock.
 *
 * A yes is remembered.  Only truncation can take the metapage away, and then
 * each backend calls zm_map_create() before its next insert.
 */
bool
zm_has_metapage(Relation rel)
{
	ZmMemo *memo = zm_memo_of(rel);

	if (!memo->has_metapage)
	{
		Buffer buffer = ReadBuffer(rel, ZM_META_BLOCK);

		memo->has_metapage = zm_page_is_map(BufferGetPage(buffer));
		ReleaseBuffer(buffer);
	}
	return memo->has_metapage;
}

/* Copy the metapage.  With no sound map, make up one that knows nothing. */
ZmMapState
zm_map_copy(Relation rel, ZmMetaPage *copy)
{
	ZmMap map;
	ZmMapState state = zm_map_lock(&map, rel, BUFFER_LOCK_SHARE);

	if (state == ZM_MAP_SOUND)
	{
		memcpy(copy,
			   map.meta,
			   offsetof(ZmMetaPage, slots) +
				   sizeof(ZmSlot) * ZM_GROUP_COLUMNS * map.meta->ngroups);
		zm_map_unlock(&map);
	}
	else
	{
		memset(copy, 0, offsetof(ZmMetaPage, slots));
		copy->id.extent_blocks = ZM_MIN_EXTENT_BLOCKS;
	}
	return state;
}

/*
 * Pin the node that a pointer names, or return InvalidBuffer if the block is
 * something else.  A node's identity never changes, so this takes no lock,
 * which matters because the block may be a heap page.
 */
Buffer
zm_node_pin(Relation rel, BlockNumber block, ZmPageId id)
{
	Buffer buffer;

	if (block == ZM_NO_PAGE || !block_exists(rel, block))
		return InvalidBuffer;

	buffer = ReadBuffer(rel, block);
	if (zm_page_is_map(BufferGetPage(buffer)) &&
		memcmp(&zm_node_in(buffer)->id, &id, sizeof(id)) == 0)
		return buffer;
	ReleaseBuffer(buffer);
	return InvalidBuffer;
}

/*
 * Add a node whose entries are all unknown, and return it pinned.  Heap takes
 * any zeroed page, so it stays locked until it is formatted.
 */
Buffer
zm_node_create(Relation rel, ZmPageId id, BlockNumber first_child)
{
	ZmNodePage *node = palloc0(sizeof(ZmNodePage));
	Buffer buffer;

	node->id = id;
	node->entries[0].child = first_child;

	LockRelationForExtension(rel, ExclusiveLock);
	buffer = zm_extend_relation(rel);
	UnlockRelationForExtension(rel, ExclusiveLock);

	if (!PageIsNew(BufferGetPage(buffer)))
		ereport(ERROR,
				(errcode(ERRCODE_DATA_CORRUPTED),
				 errmsg("page %u of relation \"%s\" should be empty but is not",
						BufferGetBlockNumber(buffer),
						RelationGetRelationName(rel))));
	format_page(rel, buffer, node, sizeof(ZmNodePage));
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	pfree(node);
	return buffer;
}
