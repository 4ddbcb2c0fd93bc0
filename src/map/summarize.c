/*
 * summarize.c
 *	  Bringing the whole map up to date.
 *
 * Any write clears the exact flag all the way up, so the zones that are still
 * exact are the ones that need no visit.  Every step replaces a true entry with
 * a true entry, so the pass can stop anywhere.
 */
#include "postgres.h"

#include "compat/compat.h"
#include "map/seal.h"
#include "map/summarize.h"
#include "map/tree.h"

typedef struct Pass
{
	ZmSealer sealer;
	bool rebuild;
	uint32 nextents;
	uint64 sealed;
} Pass;

/* Give a table that is about to get its first tuples a metapage. */
void
zm_map_start(Relation rel)
{
	ZmColumns columns;

	zm_columns_describe(RelationGetDescr(rel), &columns);
	zm_map_create(rel, columns.count, false);
}

static bool
entry_is_finished(const ZmPath *path, int level)
{
	const ZmSlot *slots = zm_group_slots(path->map->meta, path->group);
	ZmEntry entry;

	if (path->lowest > level)
		return false;
	zm_path_load(path, level, zm_path_position(path, level), &entry);
	for (int i = 0; i < ZM_GROUP_COLUMNS; i++)
	{
		if (slots[i].attnum != 0 &&
			!zm_summary_has(&entry.columns[i], ZM_SUMMARY_KNOWN))
			return false;
	}
	return entry.flags & ZM_ENTRY_EXACT;
}

static bool
zone_is_finished(const Pass *pass, ZmZone zone)
{
	ZmMap map;
	bool finished;

	if (zm_map_lock(&map, pass->sealer.rel, BUFFER_LOCK_SHARE) != ZM_MAP_SOUND)
		return true;

	finished = zm_meta_reaches(map.meta, zone) &&
			   zm_meta_has_columns(map.meta, pass->sealer.columns);
	for (int group = 0; group < map.meta->ngroups && finished; group++)
	{
		ZmPath path;

		zm_path_pin(&path, &map, group, zone, false);
		finished = entry_is_finished(&path, zone.level);
		zm_path_release(&path);
	}
	zm_map_unlock(&map);
	return finished;
}

/* The map's own new pages add extents as the pass goes. */
static bool
zone_is_in_table(Pass *pass, ZmZone zone)
{
	if (zm_zone_first(zone) >= pass->nextents)
		pass->nextents = zm_extents_in(RelationGetNumberOfBlocks(
										   pass->sealer.rel),
									   pass->sealer.extent_blocks);
	return zm_zone_first(zone) < pass->nextents;
}

static void
summarize_zone(Pass *pass, ZmZone zone)
{
	zm_vacuum_delay_point();
	if (!pass->rebuild && zone_is_finished(pass, zone))
		return;

	if (zone.level == 0)
	{
		zm_seal_extent(&pass->sealer, zone.index);
		pass->sealed++;
		return;
	}

	for (int i = 0;
		 i < ZM_FANOUT && zone_is_in_table(pass, zm_zone_child(zone, i));
		 i++)
		summarize_zone(pass, zm_zone_child(zone, i));
	zm_seal_zone(&pass->sealer, zone);
}

/*
 * Seal every zone that is not exact, or with "rebuild" every zone, replacing
 * damaged pages.  Adds the number of extents read to *sealed.
 *
 * The caller holds at least ShareUpdateExclusiveLock.  Every snapshot must see
 * the transactions before "horizon".  For a rewrite that is the old table's:
 * core takes the new one to be visible to no other backend.
 */
ZmMapState
zm_map_summarize(Relation rel, bool rebuild, TransactionId horizon,
				 BufferAccessStrategy strategy, uint64 *sealed)
{
	ZmColumns columns;
	ZmMetaPage meta;
	ZmMapState state;
	Pass pass = {.rebuild = rebuild};

	zm_columns_describe(RelationGetDescr(rel), &columns);
	if (RelationGetNumberOfBlocks(rel) > 0)
		zm_map_create(rel, columns.count, rebuild);
	state = zm_map_copy(rel, &meta);
	if (state != ZM_MAP_SOUND)
		return state;

	if (meta.truncating || rebuild)
		zm_tree_drop_broken_links(rel);

	pass.sealer = (ZmSealer){.rel = rel,
							 .columns = &columns,
							 .extent_blocks = meta.id.extent_blocks,
							 .mode = ZM_SEAL_EXACT,
							 .horizon = horizon,
							 .strategy = strategy};

	/* A table of one extent is not worth more than the metapage. */
	if (zone_is_in_table(&pass, (ZmZone){0, 1}) || meta.roots[0] != ZM_NO_PAGE)
	{
		/* The tree can be taller than a table that has shrunk needs. */
		int level = Max(zm_zone_over(pass.nextents + 1).level, meta.height);

		summarize_zone(&pass, (ZmZone){level, 0});
	}
	*sealed += pass.sealed;
	return state;
}

/* What is wrong with a table in this state, or NULL if nothing is */
const char *
zm_map_state_problem(ZmMapState state)
{
	if (state == ZM_MAP_ABSENT)
		return "the table has no map, because block 0 is a heap page";
	return state == ZM_MAP_DAMAGED ? "the map's metapage is damaged" : NULL;
}

const char *
zm_map_state_remedy(ZmMapState state)
{
	if (state == ZM_MAP_ABSENT)
		return "Rewrite the table with VACUUM FULL or zonemap_groom() to get the map back.";
	return "Run zonemap_summarize() with rebuild => true.";
}

void
zm_report_map_state(Relation rel, ZmMapState state, int elevel)
{
	if (zm_map_state_problem(state) != NULL)
		ereport(elevel,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("cannot summarize \"%s\": %s",
						RelationGetRelationName(rel),
						zm_map_state_problem(state)),
				 errhint("%s", zm_map_state_remedy(state))));
}
