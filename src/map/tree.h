/*
 * tree.h
 *	  The shape of a group's tree: paths, growth and lost pages.
 */
#ifndef ZM_TREE_H
#define ZM_TREE_H

#include "map/columns.h"

/* The pinned nodes from a group's root down towards one zone */
typedef struct ZmPath
{
	ZmMap *map;
	int group;
	uint32 extent; /* any in the zone */
	int lowest;	   /* level reached; the tree's height if there is no root */
	Buffer nodes[ZM_MAX_HEIGHT];
} ZmPath;

/* A pointer to a node, as zm_tree_walk() reports it */
typedef struct ZmLink
{
	int group;
	ZmZone zone; /* of the node's first entry */
	BlockNumber from;
	BlockNumber to;
	bool broken;
} ZmLink;

typedef void (*ZmLinkVisitor)(const ZmLink *link, void *arg);

extern void zm_path_pin(ZmPath *path, ZmMap *map, int group, ZmZone zone,
						bool create);
extern void zm_path_release(ZmPath *path);
extern void zm_path_load(const ZmPath *path, int level, int position,
						 ZmEntry *entry);
extern void zm_path_store(const ZmPath *path, int level, const ZmEntry *entry);

extern void zm_tree_grow(ZmMap *map, uint32 extent);
extern void zm_tree_walk(Relation rel, const ZmMetaPage *meta,
						 bool check_leaves, ZmLinkVisitor visit, void *arg);
extern void zm_tree_expect_truncation(Relation rel);
extern void zm_tree_drop_broken_links(Relation rel);

/* Where the path's own entry is in its node at this level */
static inline int
zm_path_position(const ZmPath *path, int level)
{
	return (int) (zm_zone_of(path->extent, level).index % ZM_FANOUT);
}

/* The path's entry at this level.  Its summaries may be of other columns. */
static inline const ZmEntry *
zm_path_peek(const ZmPath *path, int level)
{
	return &zm_node_in(path->nodes[level])
				->entries[zm_path_position(path, level)];
}

#endif
