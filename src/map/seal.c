/*
 * seal.c
 *	  Making entries: for an extent from its tuples, for a zone from its parts.
 *
 * See "Sealing" in README.md.
 */
#include "postgres.h"

#include "storage/freespace.h"
#include "utils/memutils.h"

#include "map/extent.h"
#include "map/seal.h"
#include "map/tree.h"

/* An extent that keeps gaining tuples is left for its writers to seal. */
#define MAX_ATTEMPTS 3

/*
 * Holds an extent's arrays.  It is kept, because malloc() would give that much
 * back to the kernel after every extent, at a tenth of the cost of a load.
 */
#define ARENA_SIZE ((Size) 256 * 1024)
static MemoryContext arena;

/* Take the map lock, and make writers forget which entries were unknown. */
static bool
begin_sealing(const ZmSealer *sealer, ZmMap *map)
{
	GenericXLogState *state;
	ZmMetaPage *meta;

	if (zm_map_lock(map, sealer->rel, BUFFER_LOCK_EXCLUSIVE) != ZM_MAP_SOUND)
		return false;
	if (map->meta->id.extent_blocks != sealer->extent_blocks)
	{
		zm_map_unlock(map); /* a damaged map was replaced meanwhile */
		return false;
	}
	zm_map_set_columns(map, sealer->columns);

	meta = zm_page_edit(map->rel, map->buffer, &state);
	meta->epoch++;
	GenericXLogFinish(state);
	pg_memory_barrier();
	return true;
}

/*
 * Remake the path's entry at "level" from the first n entries of the node
 * below.  Returns false, and makes it unknown, if one of those is unknown.
 */
static bool
merge_into_parent(const ZmPath *path, int level, int n)
{
	const ZmSlot *slots = zm_group_slots(path->map->meta, path->group);
	ZmEntry parent = {.child = zm_path_peek(path, level)->child,
					  .flags = ZM_ENTRY_KNOWN | ZM_ENTRY_EXACT};
	ZmEntry children[ZM_FANOUT];

	for (int i = 0; i < n; i++)
	{
		zm_path_load(path, level - 1, i, &children[i]);
		parent.flags &= children[i].flags;
		parent.rows += children[i].rows;
	}
	if (!(parent.flags & ZM_ENTRY_KNOWN))
		parent = (ZmEntry){.child = parent.child};

	for (int column = 0; column < ZM_GROUP_COLUMNS && parent.flags; column++)
	{
		const ZmSummary *parts[ZM_FANOUT];

		for (int i = 0; i < n; i++)
			parts[i] = &children[i].columns[column];
		zm_summary_merge(&parent.columns[column],
						 slots[column].encoding,
						 parts,
						 n);
	}
	zm_path_store(path, level, &parent);
	return parent.flags != 0;
}

/* Store an extent's entry in one group, or with no extent an unknown one. */
static void
store_leaf(const ZmSealer *sealer, const ZmPath *path, const ZmExtent *extent,
		   const ZmSummary *summaries)
{
	const ZmSlot *slots = zm_group_slots(path->map->meta, path->group);
	ZmEntry entry = {0};

	if (extent != NULL)
	{
		entry.flags = ZM_ENTRY_KNOWN | (extent->settled ? ZM_ENTRY_EXACT : 0);
		entry.rows = extent->batch->nrows;
		for (int i = 0; i < ZM_GROUP_COLUMNS; i++)
		{
			int column = zm_columns_find(sealer->columns, &slots[i]);

			if (column >= 0)
				entry.columns[i] = summaries[column];
		}
	}
	zm_path_store(path, 0, &entry);

	/* Maintenance remakes each parent once, after all of its children. */
	for (int level = 1;
		 level < path->map->meta->height && sealer->mode != ZM_SEAL_EXACT;
		 level++)
	{
		if (!merge_into_parent(path, level, ZM_FANOUT))
			break;
	}
}

/* Returns false if the extent has gained a tuple, and it is worth a new try. */
static bool
store_summaries(const ZmSealer *sealer, uint32 index, ZmExtent *extent,
				const ZmSummary *summaries, bool last_attempt)
{
	ZmMap map;
	bool unchanged = true;

	if (!begin_sealing(sealer, &map))
		return true;

	/* One more than needed, so that a full tree's root gets a parent */
	zm_tree_grow(&map, index + 1);

	for (int group = 0; group < map.meta->ngroups; group++)
	{
		ZmPath path;

		/* This can add pages to the extent, so recheck afterwards. */
		zm_path_pin(&path, &map, group, (ZmZone){0, index}, true);
		if (group == 0)
			unchanged = zm_extent_recheck(extent);
		if (unchanged || last_attempt)
			store_leaf(sealer, &path, unchanged ? extent : NULL, summaries);
		zm_path_release(&path);
	}
	zm_map_unlock(&map);
	return unchanged;
}

/* Show all of an extent's free space again; see am/placement.c. */
static void
record_free_space(const ZmExtent *extent)
{
	for (int i = 0; i < extent->npages; i++)
		RecordPageWithFreeSpace(extent->rel,
								extent->first + i,
								extent->pages[i].free_space);
}

static bool
try_to_seal(const ZmSealer *sealer, uint32 index, bool last_attempt)
{
	MemoryContext caller = MemoryContextSwitchTo(arena);
	ZmExtent *extent = zm_extent_open(sealer->rel,
									  index,
									  sealer->extent_blocks,
									  sealer->horizon,
									  sealer->strategy);
	bool wanted = extent->npages > 0 &&
				  !(extent->filling && sealer->mode == ZM_SEAL_IF_FULL);
	ZmSummary *summaries = palloc(sealer->columns->count * sizeof(ZmSummary));
	bool done;

	for (int i = 0; i < sealer->columns->count && wanted; i++)
		zm_extent_summarize(extent, &sealer->columns->slots[i], &summaries[i]);
	MemoryContextSwitchTo(caller);

	done = !wanted ||
		   store_summaries(sealer, index, extent, summaries, last_attempt);
	zm_extent_close(extent);
	if (sealer->mode == ZM_SEAL_EXACT && extent->filling)
		record_free_space(extent);
	MemoryContextReset(arena);
	return done;
}

void
zm_seal_extent(const ZmSealer *sealer, uint32 index)
{
	if (!zm_extent_fits_in_buffers(sealer->rel, sealer->extent_blocks))
		return;
	if (arena == NULL)
		arena = GenerationContextCreate(TopMemoryContext,
										"zonemap seal",
										ARENA_SIZE,
										ARENA_SIZE,
										ALLOCSET_DEFAULT_MAXSIZE);

	for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++)
	{
		if (try_to_seal(sealer, index, attempt == MAX_ATTEMPTS))
			break;
	}
}

/* Remake the entry of a zone above level 0, even one that the table ends in. */
void
zm_seal_zone(const ZmSealer *sealer, ZmZone zone)
{
	ZmMap map;
	uint32 nextents;
	int n = 1;

	if (!begin_sealing(sealer, &map))
		return;

	/* Whoever has put a tuple beyond this has yet to come to the map. */
	nextents = zm_extents_in(RelationGetNumberOfBlocks(map.rel),
							 sealer->extent_blocks);
	while (n < ZM_FANOUT && zm_zone_first(zm_zone_child(zone, n)) < nextents)
		n++;

	for (int group = 0;
		 group < map.meta->ngroups && zm_meta_reaches(map.meta, zone);
		 group++)
	{
		ZmPath path;

		zm_path_pin(&path, &map, group, zm_zone_child(zone, 0), false);
		if (path.lowest < zone.level)
			merge_into_parent(&path, zone.level, n);
		zm_path_release(&path);
	}
	zm_map_unlock(&map);
}
