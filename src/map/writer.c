/*
 * writer.c
 *	  Keeping the map true as rows are written.
 *
 * See "Writers" in README.md.  Each function here is called after heap has
 * finished with the tuple, with no buffer locked.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "map/memo.h"
#include "map/seal.h"
#include "map/tree.h"
#include "map/writer.h"

/*
 * After this many widenings an entry gives up the bound that is in the way.
 * That caps the WAL for a column like updated_at, until the next seal.
 */
#define MAX_WIDENINGS 8

/*
 * An idle connection can keep a page half full; wait for it this many extents.
 */
#define PATIENCE 4

/* A load that has filled this many extents can afford to seal its last too. */
#define LARGE_LOAD 4

/* Heap extends a table by up to this many blocks ahead of a load. */
#define MAX_BLOCKS_AHEAD 64

/* One row's passage through the map */
typedef struct Visit
{
	uint32 extent;
	TupleTableSlot *row; /* NULL for a deletion */
	bool may_change;	 /* the map lock is exclusive */
	bool any_known;
} Visit;

/* Holds values that had to be decompressed. */
static MemoryContext scratch;

static void
read_values(TupleTableSlot *row, const ZmSlot *slots, ZmValue *values)
{
	for (int i = 0; i < ZM_GROUP_COLUMNS; i++)
	{
		ZmEncoding encoding = slots[i].encoding;
		bool isnull = true;
		Datum datum = 0;

		if (slots[i].attnum != 0)
			datum = slot_getattr(row, slots[i].attnum, &isnull);

		if (isnull)
			values[i] = (ZmValue){.isnull = true};
		else if (zm_encoding_is_varlena(encoding) &&
				 VARATT_IS_EXTERNAL(DatumGetPointer(datum)))
			values[i] = (ZmValue){.opaque = true};
		else
			values[i] = zm_value_of_datum(encoding, datum);
	}
}

/* Make a known entry true after this write.  Returns false if it is already. */
static bool
adjust_entry(ZmEntry *entry, const ZmSlot *slots, const ZmValue *values)
{
	bool was_exact = entry->flags & ZM_ENTRY_EXACT;
	bool widened = false;

	entry->flags &= ~ZM_ENTRY_EXACT;
	for (int i = 0; i < ZM_GROUP_COLUMNS && values != NULL; i++)
	{
		if (zm_summary_admits(&entry->columns[i], slots[i].encoding, &values[i]))
			continue;
		zm_summary_widen(&entry->columns[i],
						 slots[i].encoding,
						 &values[i],
						 entry->widenings >= MAX_WIDENINGS);
		widened = true;
	}
	if (widened && entry->widenings <= MAX_WIDENINGS)
		entry->widenings++;
	return was_exact || widened;
}

/* Is a new row the first of many, so that widening would be a waste? */
static bool
should_reopen(const ZmPath *path, const Visit *visit)
{
	const ZmEntry *leaf = path->lowest == 0 ? zm_path_peek(path, 0) : NULL;

	if (visit->row == NULL)
		return false;
	if (leaf == NULL || !(leaf->flags & ZM_ENTRY_KNOWN) || leaf->rows == 0)
		return true;
	return visit->may_change &&
		   visit->extent + 1 >=
			   zm_extents_in(RelationGetNumberOfBlocks(path->map->rel),
							 path->map->meta->id.extent_blocks);
}

/* Returns false if something has to change and may not. */
static bool
visit_path(const ZmPath *path, Visit *visit)
{
	const ZmSlot *slots = zm_group_slots(path->map->meta, path->group);
	bool reopen = should_reopen(path, visit);
	ZmValue values[ZM_GROUP_COLUMNS];

	if (visit->row != NULL && !reopen)
		read_values(visit->row, slots, values);

	/* Top down, so that after an error no exact entry has an inexact child. */
	for (int level = path->map->meta->height - 1; level >= path->lowest;
		 level--)
	{
		ZmEntry entry;

		if (!(zm_path_peek(path, level)->flags & ZM_ENTRY_KNOWN))
			continue;
		visit->any_known |= !reopen;

		zm_path_load(path, level, zm_path_position(path, level), &entry);
		if (reopen)
			entry = (ZmEntry){.child = entry.child};
		else if (!adjust_entry(&entry, slots, visit->row ? values : NULL))
			continue;

		if (!visit->may_change)
			return false;
		zm_path_store(path, level, &entry);
	}
	return true;
}

static bool
visit_map(ZmMap *map, ZmMemo *memo, Visit *visit)
{
	MemoryContext caller;
	bool done = true;

	if (map->meta->layout != memo->layout)
	{
		if (visit->may_change)
			zm_map_set_columns(map, &memo->columns);
		else if (!zm_meta_has_columns(map->meta, &memo->columns))
			return false;
		memo->layout = map->meta->layout;
	}

	if (unlikely(scratch == NULL))
		scratch = AllocSetContextCreate(TopMemoryContext,
										"zonemap writer",
										ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	for (int group = 0; group < map->meta->ngroups && done; group++)
	{
		ZmPath path;

		zm_path_pin(&path, map, group, (ZmZone){0, visit->extent}, false);
		done = visit_path(&path, visit);
		zm_path_release(&path);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scratch);
	return done;
}

/* With no division, since this runs for every row */
static inline bool
is_in_extent(const ZmMemo *memo, BlockNumber block, uint32 extent)
{
	return block - (uint64) extent * memo->extent_blocks < memo->extent_blocks;
}

/* True only as long as the epoch stands */
static inline bool
needs_no_visit(const ZmMemo *memo, BlockNumber block, const TupleTableSlot *row)
{
	return is_in_extent(memo, block, memo->unknown_extent) ||
		   (row == NULL && is_in_extent(memo, block, memo->inexact_extent));
}

/* Returns false if it takes an exclusive lock. */
static bool
try_to_record(Relation rel, ZmMemo *memo, BlockNumber block,
			  TupleTableSlot *row, int mode)
{
	Visit visit = {.row = row, .may_change = mode == BUFFER_LOCK_EXCLUSIVE};
	ZmMap map;
	bool done = true;

	if (zm_map_lock(&map, rel, mode) != ZM_MAP_SOUND)
	{
		memo->extent_blocks = 0;
		return true;
	}

	if (memo->epoch != map.meta->epoch)
	{
		memo->epoch = map.meta->epoch;
		memo->unknown_extent = memo->inexact_extent = ZM_NO_EXTENT;
	}
	memo->extent_blocks = map.meta->id.extent_blocks;
	visit.extent = block / memo->extent_blocks;

	memo->meta_buffer = map.buffer;

	if (!needs_no_visit(memo, block, row))
	{
		done = visit_map(&map, memo, &visit);
		if (done && !visit.any_known)
			memo->unknown_extent = visit.extent;
		else if (done && row == NULL)
			memo->inexact_extent = visit.extent;
	}
	zm_map_unlock(&map);
	return done;
}

static void
record(Relation rel, ZmMemo *memo, BlockNumber block, TupleTableSlot *row)
{
	if (needs_no_visit(memo, block, row) &&
		zm_map_is_at_epoch(rel, memo->meta_buffer, memo->epoch))
		return;
	if (!try_to_record(rel, memo, block, row, BUFFER_LOCK_SHARE))
		try_to_record(rel, memo, block, row, BUFFER_LOCK_EXCLUSIVE);
}

/* Make the map admit rows that heap has placed, at their tts_tid. */
void
zm_writer_add(Relation rel, TupleTableSlot **rows, int n)
{
	ZmMemo *memo = zm_memo_of(rel);

	for (int i = 0; i < n; i++)
	{
		BlockNumber block = ItemPointerGetBlockNumber(&rows[i]->tts_tid);

		/* All were placed before the first was recorded; one look serves. */
		if (i == 0 || (memo->extent_blocks != 0 &&
					   !is_in_extent(memo, block, memo->unknown_extent)))
			record(rel, memo, block, rows[i]);
	}
}

/* Clear the exact flags above a tuple that has been deleted or updated. */
void
zm_writer_remove(Relation rel, ItemPointer tid)
{
	record(rel, zm_memo_of(rel), ItemPointerGetBlockNumber(tid), NULL);
}

/* Is an extent's entry unknown, or has it given up a bound? */
static bool
needs_sealing(Relation rel, uint32 extent)
{
	ZmMap map;
	bool needed = false;

	if (zm_map_lock(&map, rel, BUFFER_LOCK_SHARE) != ZM_MAP_SOUND)
		return false;
	for (int group = 0; group < map.meta->ngroups && !needed; group++)
	{
		ZmPath path;

		zm_path_pin(&path, &map, group, (ZmZone){0, extent}, false);
		needed = path.lowest > 0 ||
				 !(zm_path_peek(&path, 0)->flags & ZM_ENTRY_KNOWN) ||
				 zm_path_peek(&path, 0)->widenings > MAX_WIDENINGS;
		zm_path_release(&path);
	}
	zm_map_unlock(&map);
	return needed;
}

static void
seal_if_needed(Relation rel, const ZmMemo *memo, uint32 extent, ZmSealMode mode)
{
	ZmSealer sealer = {.rel = rel,
					   .columns = &memo->columns,
					   .extent_blocks = memo->extent_blocks,
					   .mode = mode};

	if (needs_sealing(rel, extent))
		zm_seal_extent(&sealer, extent);
}

/*
 * Heap has chosen this place for a new tuple.  Seal what inserters have left
 * behind: the extent that this one was in, and, for the sake of connections
 * that insert only once, those before an extent in which a page has been
 * started.
 */
void
zm_writer_advance(Relation rel, ItemPointer tid)
{
	ZmMemo *memo = zm_memo_of(rel);
	uint32 previous = memo->target_extent;
	uint32 extent;

	if (memo->extent_blocks == 0 ||
		is_in_extent(memo, ItemPointerGetBlockNumber(tid), previous))
		return;
	extent = ItemPointerGetBlockNumber(tid) / memo->extent_blocks;
	memo->target_extent = extent;
	memo->extents_left++;

	if (previous != ZM_NO_EXTENT)
		seal_if_needed(rel, memo, previous, ZM_SEAL_IF_FULL);
	if (ItemPointerGetOffsetNumber(tid) != FirstOffsetNumber)
		return;
	if (extent >= 1 && extent - 1 != previous)
		seal_if_needed(rel, memo, extent - 1, ZM_SEAL_IF_FULL);
	if (extent >= PATIENCE)
		seal_if_needed(rel, memo, extent - PATIENCE, ZM_SEAL_ANYWAY);
}

/*
 * A load has ended.  Seal its last extent, and the empty ones made ahead of
 * it.
 */
void
zm_writer_finish_load(Relation rel)
{
	ZmMemo *memo = rel->rd_amcache;
	uint32 end;

	if (memo == NULL || memo->extent_blocks == 0)
		return;

	end = memo->target_extent + MAX_BLOCKS_AHEAD / memo->extent_blocks + 2;
	if (memo->extents_left > LARGE_LOAD)
	{
		for (uint32 extent = memo->target_extent; extent < end; extent++)
			seal_if_needed(rel, memo, extent, ZM_SEAL_ANYWAY);
	}
	memo->extents_left = 0;
}

/* Make every entry unknown, after writes that may have bypassed the map. */
void
zm_writer_distrust_map(Relation rel)
{
	GenericXLogState *state;
	ZmMetaPage *meta;
	ZmMap map;

	if (zm_map_lock(&map, rel, BUFFER_LOCK_EXCLUSIVE) != ZM_MAP_SOUND)
		return;
	meta = zm_page_edit(rel, map.buffer, &state);
	memset(meta->roots, 0, sizeof(meta->roots));
	GenericXLogFinish(state);
	zm_map_unlock(&map);
}
