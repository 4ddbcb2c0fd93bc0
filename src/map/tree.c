/*
 * tree.c
 *	  The shape of a group's tree: paths, growth and lost pages.
 *
 * Everything that takes a ZmMap runs under the map lock, which must be
 * exclusive to change anything.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "map/tree.h"

/* Point the path's lowest entry, or else the metapage, at a block. */
static void
set_link(ZmPath *path, BlockNumber block)
{
	if (path->lowest == path->map->meta->height)
	{
		GenericXLogState *state;
		ZmMetaPage *meta = zm_page_edit(path->map->rel,
										path->map->buffer,
										&state);

		meta->roots[path->group] = block;
		GenericXLogFinish(state);
	}
	else
	{
		ZmEntry entry = {.child = block};

		zm_path_store(path, path->lowest, &entry);
	}
}

/* Pin the nodes down to a zone's entry, as far as they exist or are made. */
void
zm_path_pin(ZmPath *path, ZmMap *map, int group, ZmZone zone, bool create)
{
	BlockNumber block = map->meta->roots[group];

	path->map = map;
	path->group = group;
	path->extent = zm_zone_first(zone);
	path->lowest = map->meta->height;
	if (!zm_meta_reaches(map->meta, zone))
		return;

	while (path->lowest > zone.level)
	{
		int level = path->lowest - 1;
		ZmPageId id = zm_node_id(map->meta,
								 group,
								 zm_zone_of(path->extent, level));
		Buffer buffer = zm_node_pin(map->rel, block, id);

		if (!BufferIsValid(buffer))
		{
			if (!create)
				return;
			buffer = zm_node_create(map->rel, id, ZM_NO_PAGE);
			set_link(path, BufferGetBlockNumber(buffer));
		}
		path->nodes[--path->lowest] = buffer;
		block = zm_path_peek(path, level)->child;
	}
}

void
zm_path_release(ZmPath *path)
{
	while (path->lowest < path->map->meta->height)
		ReleaseBuffer(path->nodes[path->lowest++]);
}

/* Copy any entry of one of the path's nodes, less its outdated columns. */
void
zm_path_load(const ZmPath *path, int level, int position, ZmEntry *entry)
{
	const ZmNodePage *node = zm_node_in(path->nodes[level]);
	const ZmSlot *slots = zm_group_slots(path->map->meta, path->group);

	*entry = node->entries[position];
	for (int i = 0; i < ZM_GROUP_COLUMNS; i++)
	{
		if (slots[i].attnum == 0 || !zm_slots_equal(&node->slots[i], &slots[i]))
			memset(&entry->columns[i], 0, sizeof(ZmSummary));
	}
}

/* Replace the path's entry at one level. */
void
zm_path_store(const ZmPath *path, int level, const ZmEntry *entry)
{
	const ZmSlot *slots = zm_group_slots(path->map->meta, path->group);
	Buffer buffer = path->nodes[level];
	int position = zm_path_position(path, level);
	GenericXLogState *state;
	ZmNodePage *node;
	ZmEntry old;

	zm_path_load(path, level, position, &old);
	if (memcmp((const char *) &old, (const char *) entry, sizeof(ZmEntry)) == 0)
		return;

	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	node = zm_page_edit(path->map->rel, buffer, &state);
	for (int i = 0; i < ZM_GROUP_COLUMNS; i++)
	{
		if (zm_slots_equal(&node->slots[i], &slots[i]))
			continue;
		node->slots[i] = slots[i];
		for (int j = 0; j < ZM_FANOUT; j++)
			memset(&node->entries[j].columns[i], 0, sizeof(ZmSummary));
	}
	node->entries[position] = *entry;
	GenericXLogFinish(state);
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
}

/* Add levels until the trees have room for this extent. */
void
zm_tree_grow(ZmMap *map, uint32 extent)
{
	while (extent >= zm_zone_span(map->meta->height) &&
		   map->meta->height < ZM_MAX_HEIGHT)
	{
		ZmZone top = {map->meta->height, 0};
		BlockNumber roots[ZM_MAX_GROUPS] = {0};
		GenericXLogState *state;
		ZmMetaPage *meta;

		for (int group = 0; group < map->meta->ngroups; group++)
		{
			Buffer buffer;

			if (map->meta->roots[group] == ZM_NO_PAGE)
				continue;
			buffer = zm_node_create(map->rel,
									zm_node_id(map->meta, group, top),
									map->meta->roots[group]);
			roots[group] = BufferGetBlockNumber(buffer);
			ReleaseBuffer(buffer);
		}

		meta = zm_page_edit(map->rel, map->buffer, &state);
		memcpy(meta->roots, roots, sizeof(roots));
		meta->height++;
		GenericXLogFinish(state);
	}
}

typedef struct Walk
{
	Relation rel;
	const ZmMetaPage *meta;
	bool check_leaves;
	ZmLinkVisitor visit;
	void *arg;
} Walk;

static void
walk_link(const Walk *walk, ZmLink link)
{
	BlockNumber children[ZM_FANOUT] = {0};

	if (link.to == ZM_NO_PAGE)
		return;
	CHECK_FOR_INTERRUPTS();

	if (link.zone.level > 0 || walk->check_leaves)
	{
		Buffer buffer =
			zm_node_pin(walk->rel,
						link.to,
						zm_node_id(walk->meta, link.group, link.zone));

		link.broken = !BufferIsValid(buffer);
		if (!link.broken)
		{
			LockBuffer(buffer, BUFFER_LOCK_SHARE);
			for (int i = 0; i < ZM_FANOUT; i++)
				children[i] = zm_node_in(buffer)->entries[i].child;
			UnlockReleaseBuffer(buffer);
		}
	}
	walk->visit(&link, walk->arg);

	for (int i = 0; i < ZM_FANOUT && link.zone.level > 0; i++)
	{
		ZmZone zone = {link.zone.level, link.zone.index + i};

		walk_link(walk,
				  (ZmLink){.group = link.group,
						   .zone = zm_zone_child(zone, 0),
						   .from = link.to,
						   .to = children[i]});
	}
}

/* Visit every pointer, from a copy of the metapage and with no lock held. */
void
zm_tree_walk(Relation rel, const ZmMetaPage *meta, bool check_leaves,
			 ZmLinkVisitor visit, void *arg)
{
	Walk walk = {rel, meta, check_leaves, visit, arg};

	for (int group = 0; group < meta->ngroups; group++)
		walk_link(&walk,
				  (ZmLink){.group = group,
						   .zone = {meta->height - 1, 0},
						   .from = ZM_META_BLOCK,
						   .to = meta->roots[group]});
}

static void
set_truncating(Relation rel, bool truncating)
{
	ZmMap map;

	if (zm_map_lock(&map, rel, BUFFER_LOCK_EXCLUSIVE) != ZM_MAP_SOUND)
		return;
	if (map.meta->truncating != truncating)
	{
		GenericXLogState *state;
		ZmMetaPage *meta = zm_page_edit(rel, map.buffer, &state);

		meta->truncating = truncating;
		GenericXLogFinish(state);
	}
	zm_map_unlock(&map);
}

/*
 * Record that broken links are no sign of damage until they are next dropped.
 */
void
zm_tree_expect_truncation(Relation rel)
{
	set_truncating(rel, true);
}

/* Clear a pointer, and make the entries above unknown so vacuum goes there. */
static void
drop_if_broken(const ZmLink *link, void *arg)
{
	ZmMap map;
	ZmPath path;

	if (!link->broken ||
		zm_map_lock(&map, arg, BUFFER_LOCK_EXCLUSIVE) != ZM_MAP_SOUND)
		return;

	zm_path_pin(&path, &map, link->group, link->zone, false);
	if (path.lowest > link->zone.level)
	{
		for (int level = map.meta->height - 1; level > path.lowest; level--)
		{
			ZmEntry entry = {.child = zm_path_peek(&path, level)->child};

			zm_path_store(&path, level, &entry);
		}
		set_link(&path, ZM_NO_PAGE);
	}
	zm_path_release(&path);
	zm_map_unlock(&map);
}

void
zm_tree_drop_broken_links(Relation rel)
{
	ZmMetaPage meta;

	zm_map_copy(rel, &meta);
	zm_tree_walk(rel, &meta, true, drop_if_broken, rel);
	set_truncating(rel, false);
}
